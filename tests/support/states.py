"""Goal states built from events, for the tests of the pure rules."""

from gitgoal.model.event import Evidence
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.record import replace
from gitgoal.model.state import project

CHECK = KeyResult("suite", "The suite passes", check="make test")


def audited(exit_code, kind=Evidence, **fields):
    state = "unsatisfied" if exit_code else "satisfied"
    return kind(results={"suite": {"state": state, "exit": exit_code, "hash": CHECK.fingerprint()}}, **fields)


def state_of(*events, key_results=(CHECK,), errors=(), **fields):
    log = [replace(event, name=f"{number:04}") for number, event in enumerate(events)]
    return project(Goal("g", "Goal", key_results=key_results, **fields), log, errors=errors)
