"""A goal's past as JSON: its evidence, its timeline, and measurements of old commits."""

from collections.abc import Container

from gitgoal.git.commits import Commit
from gitgoal.history.bisect import Bisection
from gitgoal.history.sampler import Sample
from gitgoal.history.timeline import Entry
from gitgoal.model.state import GoalState
from gitgoal.model.values import format_time
from gitgoal.views.json.goal import Json, event_json, key_result_json
from gitgoal.views.words import references


def evidence_json(state: GoalState, outdated: Container[str]) -> Json:
    criteria = [
        key_result_json(each) | {"references": references(state, each), "outdated": each.kr.id in outdated}
        for each in state.key_results
    ]
    turns = [event_json(turn) | {"number": number} for number, turn in enumerate(state.turns, 1)]
    ending = event_json(state.ending) if state.ending else None
    return {
        "goal": state.id,
        "status": state.status,
        "key_results": criteria,
        "turns": turns,
        "ending": ending,
    }


def entry_json(entry: Entry) -> Json:
    if entry.event:
        return event_json(entry.event) | {"retracted": entry.retracted}
    header = {"at": format_time(entry.at), "kind": entry.kind, "by": entry.by, "note": entry.note}
    changes = {"changes": [shift._asdict() for shift in entry.shifts]} if entry.kind == "definition" else {}
    return {**header, "commit": entry.commit, **changes}


def _commit_json(commit: Commit) -> Json:
    return {
        "commit": commit.id,
        "at": format_time(commit.at),
        "author": commit.author,
        "subject": commit.subject,
    }


def sample_json(sample: Sample) -> Json:
    return _commit_json(sample.commit) | {"results": sample.results, "skipped": sample.skipped}


def bisection_json(found: Bisection) -> Json:
    return {
        "goal": found.state.id,
        "kr": found.kr.id,
        "culprit": _commit_json(found.suspects[0]) if len(found.suspects) == 1 else None,
        "suspects": [_commit_json(commit) for commit in found.suspects],
        "good": found.good.commit.id,
        "bad": found.bad.commit.id,
        "threshold": found.threshold,
        "samples": [sample_json(sample) for sample in found.samples.values()],
    }
