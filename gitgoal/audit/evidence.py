"""A fresh audit of one goal, and the event that records it."""

from typing import Any, NamedTuple

from gitgoal.git.snapshot import Snapshot, take_snapshot
from gitgoal.guard.pinning import load_pin
from gitgoal.measure.auditor import Auditor, Measurement
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Event
from gitgoal.model.goal import Goal
from gitgoal.model.state import GoalState, project
from gitgoal.workspace.change import Change
from gitgoal.workspace.leftovers import code_identity, load_leftovers, new_leftovers, save_leftovers
from gitgoal.workspace.outputs import save_outputs
from gitgoal.workspace.workspace import Workspace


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


def audit_as_caller(ws: Workspace, state: GoalState, auditor: Auditor) -> Audit:
    """An agent may not have us run a command that it wrote into a pinned goal."""
    if ws.caller.agent and (pin := load_pin(ws, state.id)):
        if [kr.command for kr in pin.goal.key_results] != [kr.command for kr in state.goal.key_results]:
            raise GoalError(f"the commands of {state.id} changed after it was pinned", "Undo that edit.")
    elif ws.caller.run and state.id != ws.caller.goal:
        raise GoalError("an agent in a run can only audit that run's goal", "Run: git goal assess .")
    return run_audit(ws, state.goal, auditor)
