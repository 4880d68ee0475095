"""The proof of some key results, against the code from which the work began."""

from collections.abc import Sequence
from typing import NamedTuple

from gitgoal.checkout.checkout import SetupFailed, names_checkout
from gitgoal.checkout.copies import Copies
from gitgoal.git.repo import GitError
from gitgoal.git.snapshot import Snapshot
from gitgoal.guard.start import changes_since
from gitgoal.measure.auditor import Measurement
from gitgoal.model.comparison import Reading, compare
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.proof import Step, StepName, failed, not_done, passed
from gitgoal.model.status import SATISFIED
from gitgoal.model.suite import Suite
from gitgoal.model.text import some
from gitgoal.proof.fresh import Measuring, measure_afresh
from gitgoal.proof.lost_tests import lost_tests
from gitgoal.proof.replay import Changes, Overlay
from gitgoal.store.local import Start
from gitgoal.workspace.leftovers import load_leftovers, uncommitted
from gitgoal.workspace.workspace import Workspace

_FREE = "the goal's empty `protect` lets tests change"


class Gain(NamedTuple):
    kr: KeyResult
    now: Measurement
    before: Reading | None = None
    """What it must still beat, if it is not met."""
    suites: Sequence[Suite] = ()
    """Its tests at the start, and in each audit since."""


def prove(
    ws: Workspace, goal: Goal, start: Start, now: Snapshot, gains: Sequence[Gain], measure: Measuring
) -> list[Step]:
    """The steps `tests`, `replay` and `silenced`."""
    free = goal.protect == ()
    tests = not_done("tests", _FREE) if free else _tests(gains)
    if tests["state"] == "failed":
        return [tests]
    leftovers = load_leftovers(ws)
    changed = {path: blob for path, blob in changes_since(ws, start, now).items() if path not in leftovers}
    changes = Changes(ws.repo, changed)
    replay = not_done("replay", _FREE) if free else passed("replay", "the yardstick did not change")
    steps: dict[StepName, Step] = {
        "replay": replay,
        "silenced": passed("silenced", "no suppression was added"),
    }
    # Key results that share a command share its run.
    for command in dict.fromkeys(gain.kr.command for gain in gains):
        group = [gain for gain in gains if gain.kr.command == command]
        ran_tests = any(gain.suites or gain.now.tests for gain in group)
        overlay = changes.overlay(group[0].kr, ran_tests=ran_tests, replay=not free)
        for step in _replayed(ws, now, group, changes, overlay, measure) if overlay.files else ():
            if steps[step["step"]]["state"] == "passed" or step["state"] == "failed":
                steps[step["step"]] = step
    return [tests, *steps.values()]


def _tests(gains: Sequence[Gain]) -> Step:
    read = [gain for gain in gains if gain.suites]
    for gain in read:
        if loss := lost_tests(gain.suites, gain.now.tests):
            return failed("tests", f"{gain.kr.id}: {loss}")
    if not read:
        return not_done("tests", "no check was read test by test at the start")
    return passed("tests", "each test that ran before still runs")


def _replayed(
    ws: Workspace,
    now: Snapshot,
    gains: Sequence[Gain],
    changes: Changes,
    overlay: Overlay,
    measure: Measuring,
) -> list[Step]:
    what: dict[StepName, str] = {}
    if overlay.yardstick:
        what["replay"] = f"with the start's {some(overlay.yardstick, 4)}"
    if overlay.silenced:
        what["silenced"] = f"without the suppressions added to {some(overlay.silenced, 4)}"
    key_results = [gain.kr for gain in gains]
    if not now.commit or names_checkout(ws.home, key_results[0].command or ""):
        return [not_done(name, "the command cannot run in another checkout") for name in what]
    modified, untracked = uncommitted(now, load_leftovers(ws))
    code = Copies(ws.local).capture(ws.repo, now.commit, {*modified, *untracked, *now.overlooked})

    def lost(files: dict[str, bytes | None]) -> list[str]:
        measured = measure_afresh(ws, key_results, code, measure, files)
        return [gain.kr.id for gain in gains if not _holds(gain, measured[gain.kr], changes)]

    try:
        unmet = lost(overlay.files)
        unfit = bool(unmet and lost({}))
    except (GitError, SetupFailed):
        unfit = True
    if unfit:
        return [not_done(name, "the command does not work in a fresh checkout") for name in what]
    if unmet:
        return [failed(name, f"{some(unmet)} does not hold {how}") for name, how in what.items()]
    return [passed(name, f"it also holds {how}") for name, how in what.items()]


def _holds(gain: Gain, replayed: Measurement, changes: Changes) -> bool:
    if replayed.result["state"] == SATISFIED:
        return True
    # A new test may need new fixtures or settings, and is not the start's to judge.
    suite, added = replayed.tests, tuple(changes.added)
    named = suite and suite.counts.passed and len(suite.failed) == suite.counts.failed > 0
    if suite and named and all(name.startswith(added) for name in suite.failed):
        return True
    if gain.now.result["state"] == SATISFIED or not gain.before:
        return False
    return compare(gain.kr, gain.before, Reading.of(replayed.result)) == "better"
