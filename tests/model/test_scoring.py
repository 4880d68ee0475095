"""Progress, streaks and usage, folded from a log."""

import pytest

from gitgoal.model.event import KINDS
from gitgoal.model.goal import Goal, KeyResult, Usage, parse_target
from gitgoal.model.state import project


def log(*entries):
    return [KINDS[kind](name=f"{n:04}", at=1e9 + n, **data) for n, (kind, data) in enumerate(entries)]


def counted(target, start=None, **more):
    return KeyResult(more.pop("id", "kr"), "Text", parse_target(target, start), start, **more)


def after(kr, *values):
    events = log(*(("progress", {"values": {"kr": value}}) for value in values))
    return project(Goal("g", "G", key_results=(kr,)), events).key_results[0]


@pytest.mark.parametrize(
    ("target", "start", "values", "progress", "state"),
    [
        (">= 95", 71, [83], 50, "unsatisfied"),
        (">= 10", None, [4], 40, "unsatisfied"),
        (">= 10", 5, [2], 0, "unsatisfied"),
        (">= 10", None, [30], 100, "satisfied"),
        ("<= 0", None, [8, 2], 75, "unsatisfied"),
        ("<= 0", 6, [], 0, "unsatisfied"),
        ("> 10", None, [10], 99, "unsatisfied"),
        ("< 0", 0, [0], 0, "unsatisfied"),
        ("= 10", None, [20, 15], 50, "unsatisfied"),
        ("= 10", 0, [15], 50, "unsatisfied"),
        (">= 10", 12, [9.9], 0, "unsatisfied"),
        (">= 10", 12, [10], 100, "satisfied"),
        (">= 1000000", 0, [999999], 99, "unsatisfied"),
    ],
)
def test_progress_runs_from_the_start_to_the_target(target, start, values, progress, state):
    scored = after(counted(target, start), *values)
    assert (scored.progress, scored.state) == (pytest.approx(progress), state)


def test_increments_sum_from_the_start_without_float_noise():
    events = log(*[("progress", {"add": {"kr": 0.1}})] * 2)
    assert project(Goal("g", "G", key_results=(counted("= 0.3", 0.1),)), events).progress == 100


@pytest.mark.parametrize(("weight", "progress"), [(1, 75), (0, 99)])
def test_a_goal_is_the_weighted_mean_and_never_100_with_something_unsatisfied(weight, progress):
    key_results = (KeyResult("a", "A", weight=3, box=True), KeyResult("b", "B", weight=weight))
    assert project(Goal("g", "G", key_results=key_results), []).progress == progress


@pytest.mark.parametrize(
    ("per", "runs", "streak"),
    [
        ("turn", "turn:1:0 turn:1:0 evidence:1:0", 2),
        ("turn", "turn:1:0 turn:1:1 turn:1:0", 1),
        ("day", "turn:1:0 turn:1:0 turn:2:0", 2),
        ("day", "turn:1:0 turn:2:1 turn:2:0 turn:3:0", 3),
        ("day", "turn:1:0 turn:2:1 turn:3:0", 1),
    ],
)
def test_a_streak_counts_turns_or_their_days(per, runs, streak):
    kr = KeyResult("kr", "Text", check="x", streak=7, per=per)
    entries = [
        (kind, {"day": day, "results": {"kr": {"exit": int(code), "hash": kr.fingerprint()}}})
        for kind, day, code in (run.split(":") for run in runs.split())
    ]
    assert project(Goal("g", "G", key_results=(kr,)), log(*entries)).key_results[0].current == streak


def test_usage_counts_each_turn_once_across_the_log_and_the_ledger():
    events = log(("turn", {"id": "a", "usage": {"seconds": 5, "output_tokens": 7}}))
    ledger = {"a": {"seconds": 4}, "crashed": {"seconds": 2}}
    assert project(Goal("g", "G"), events, ledger).usage == Usage(2, 7, 7, None)
