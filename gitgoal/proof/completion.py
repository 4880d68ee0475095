"""The proof of a goal that is about to complete."""

from collections.abc import Mapping, Sequence

from gitgoal.git.snapshot import Snapshot
from gitgoal.guard.start import start_of
from gitgoal.measure.auditor import Measurement
from gitgoal.model.event import Evidence
from gitgoal.model.goal import KeyResult
from gitgoal.model.proof import Step, failed, not_done
from gitgoal.model.state import GoalState
from gitgoal.model.status import SATISFIED, UNSATISFIED
from gitgoal.model.suite import Counts, Suite
from gitgoal.model.text import some
from gitgoal.proof.dependencies import edited_packages
from gitgoal.proof.fresh import Measuring
from gitgoal.proof.steps import Gain, prove
from gitgoal.workspace.leftovers import load_leftovers
from gitgoal.workspace.outputs import load_tests
from gitgoal.workspace.workspace import Workspace

_PASSES_OF_A_FLAKY_CHECK = 4


def prove_completion(
    ws: Workspace,
    state: GoalState,
    measurements: Mapping[str, Measurement],
    now: Snapshot,
    clean: Step | None,
    measure: Measuring,
) -> list[Step]:
    """`clean` is what a run has found in a fresh checkout."""
    start = start_of(ws, state, now)
    audits = [event for event in state.events if isinstance(event, Evidence) and not event.backfill]
    since = [event for event in audits if start and event.name > start.after]
    key_results = [kr for kr in state.goal.key_results if kr.id in measurements]
    clean = clean or not_done("clean", "only a run measures in a fresh checkout")
    by_agent = since and ws.own_run
    if by_agent and (edited := edited_packages(ws.home, since[0].at)):
        clean = failed("clean", f"the installed {some(edited)} was edited by hand, and no commit holds that")
    elif lucky := _lucky(ws, key_results, audits, now, measure):
        clean = failed("clean", f"{some(lucky)} passes and fails on the same code")
    if clean["state"] == "failed":
        return [clean]
    if not start:
        why = "nothing records where the work began"
        return [not_done("tests", why), clean, not_done("replay", why), not_done("silenced", why)]
    gains = [Gain(kr, measurements[kr.id], suites=_suites(ws, state.id, kr, since)) for kr in key_results]
    tests, *others = prove(ws, state.goal, start, now, gains, measure)
    return [tests, clean, *others]


def _suites(ws: Workspace, goal_id: str, kr: KeyResult, audits: Sequence[Evidence]) -> list[Suite]:
    """Another clone's audits have only counts."""
    suites = []
    for event in audits:
        result = event.results.get(kr.id, {})
        if result.get("hash") == kr.fingerprint() and (counts := Counts.of(result)):
            suites.append(load_tests(ws, goal_id, event, kr.id) or Suite(counts, {}))
    return suites


def _lucky(
    ws: Workspace,
    key_results: Sequence[KeyResult],
    audits: Sequence[Evidence],
    now: Snapshot,
    measure: Measuring,
) -> list[str]:
    """The checks that were seen to flip with no change to the code, and do not pass several times running."""
    tree, lucky = now.tree(load_leftovers(ws)), []
    for kr in (kr for kr in key_results if kr.check and not kr.streak):
        seen = {(event.tree, event.results.get(kr.id, {}).get("state")) for event in audits} | {
            (tree, SATISFIED)
        }
        if any((code, UNSATISFIED) in seen for code, outcome in seen if outcome == SATISFIED):
            again = measure.auditor(ws.repo).measure(kr._replace(repeat=_PASSES_OF_A_FLAKY_CHECK))
            lucky += [kr.id] if again.result["state"] != SATISFIED else []
    return lucky
