"""A fresh audit of one goal, as an event, and whether it completes the goal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitgoal.audit.measure import Auditor, Measurement
from gitgoal.git.snapshot import Snapshot, take_snapshot
from gitgoal.model.completion import Verdict, completion
from gitgoal.model.event import Event
from gitgoal.model.goal import Goal
from gitgoal.model.state import GoalState, project
from gitgoal.tracker import queue, references
from gitgoal.tracker.change import Change
from gitgoal.tracker.leftovers import code_identity, load_leftovers, new_leftovers, save_leftovers
from gitgoal.tracker.lifecycle import end
from gitgoal.tracker.outputs import save_outputs
from gitgoal.tracker.pins import load_pin
from gitgoal.tracker.workspace import Workspace


class Audit(NamedTuple):
    goal: Goal
    measurements: dict[str, Measurement]
    snapshot: Snapshot
    """The code once the commands had run."""
    leftovers: dict[str, str]


def run_audit(ws: Workspace, goal: Goal, auditor: Auditor, before: Snapshot | None = None) -> Audit:
    """Run the goal's commands. Writes nothing. Do not hold the lock: they may take minutes."""
    before = before or take_snapshot(ws.repo)
    measurements = auditor.audit(goal)
    after = take_snapshot(ws.repo) if measurements else before
    return Audit(goal, measurements, after, new_leftovers(load_leftovers(ws), before, after))


def add_audit(
    ws: Workspace, change: Change, state: GoalState, audit: Audit, kind: str = "evidence", **data: Any
) -> tuple[Event, GoalState]:
    """Put the audit into `change` as an event. Returns it, and how the goal stands with it."""
    results = {kr_id: measurement.result for kr_id, measurement in audit.measurements.items()}
    identity = code_identity(audit.snapshot, audit.leftovers) | {"definition": audit.goal.fingerprint()}
    event = change.event(state.id, kind, **data)
    draft = event._replace(data=event.data | {"results": results})
    # A claim or a streak has no command to say that it was unsatisfied, so the projection says it.
    states = {each.kr.id: each.state for each in project(state.goal, [*state.log, draft]).key_results}
    results = {
        kr.id: results.get(kr.id, {}) | {"state": states[kr.id]}
        for kr in state.goal.key_results
        if kr.id in results or not kr.command
    }
    event = change.put(state.id, event, **identity, results=results)
    return event, ws.with_events(state, event)


def keep_locally(ws: Workspace, audit: Audit, event: Event) -> None:
    """Keep the part of a recorded audit that must stay out of commits."""
    save_leftovers(ws, audit.leftovers)
    save_outputs(ws, audit.goal.id, event.name, {kr: each.output for kr, each in audit.measurements.items()})


def judge_completion(
    ws: Workspace,
    state: GoalState,
    snapshot: Snapshot,
    *,
    by_person: bool = False,
    evidence: Sequence[str] = (),
) -> Verdict:
    """The completion rule, with all that it needs from outside the log. `state` must be freshly audited."""
    verdict = completion(state, by_person=by_person, evidence=evidence)
    if state.unmet:
        return verdict
    pin = load_pin(ws, state.id)
    claimed = [
        *evidence,
        *(ref for each in state.key_results if each.claimed_by_agent for ref in each.references),
    ]
    doubts = [
        f"the evidence {ref} no longer exists" for ref in claimed if not references.exists(ws.repo, ref)
    ]
    doubts += [f"the pin is broken: {each}" for each in pin.breaks(state.log, snapshot)] if pin else []
    weakened = pin.weakened_tests(snapshot) if pin and verdict.met else []
    if (
        verdict.met
        and claimed
        and ws.judge
        and not (doubts or weakened or (by_person and evidence == claimed))
    ):
        objection = ws.judge(state, claimed)
        doubts += [f"the judge disagrees: {objection}"] if objection else []
    return completion(state, by_person=by_person, evidence=evidence, doubts=doubts, weakened_tests=weakened)


def add_completion(
    ws: Workspace, change: Change, state: GoalState, how: str, *, verified: bool = True, **data: Any
) -> None:
    """Put the goal's completion into `change`. Every path to `completed` comes through here."""
    following = queue.successor(ws, state)
    end(ws, change, state, "complete", how, verified=verified, next=following and following.id, **data)
    if following:
        queue.promote(ws, change, following, state.id)
