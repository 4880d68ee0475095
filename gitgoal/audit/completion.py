"""Whether a fresh audit completes a goal, and recording that it does. Every path comes through here."""

import time
from collections.abc import Sequence

from gitgoal.audit.evidence import Audit
from gitgoal.goals import queue
from gitgoal.goals.status import end
from gitgoal.guard.pinning import load_pin
from gitgoal.judge.agreement import objection
from gitgoal.model.completion import Verdict, completion, pending_request
from gitgoal.model.event import Complete, Turn
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.workspace import references
from gitgoal.workspace.change import Change
from gitgoal.workspace.sessions import callers_session
from gitgoal.workspace.workspace import Workspace


def completion_verdict(
    ws: Workspace,
    state: GoalState,
    audit: Audit,
    *,
    by_person: bool = False,
    evidence: Sequence[str] = (),
    ask_judge: bool = True,
) -> Verdict:
    """The completion rule, with all that it needs from outside the log. `state` must be freshly audited."""
    verdict = completion(state, by_person=by_person, evidence=evidence)
    if state.unmet:
        return verdict
    pin, snapshot = load_pin(ws, state.id), audit.snapshot
    claimed = [
        *evidence,
        *(ref for each in state.key_results if each.claimed_by_agent for ref in each.references),
    ]
    doubts = [
        f"the evidence {ref} no longer exists" for ref in claimed if not references.exists(ws.repo, ref)
    ]
    doubts += [f"the pin is broken: {each}" for each in pin.breaks(state.log, snapshot)] if pin else []
    weakened = pin.weakened_tests(snapshot) if pin and verdict.met else []
    own_word = by_person and evidence == claimed
    if ask_judge and verdict.met and claimed and not (doubts or weakened or audit.disproof or own_word):
        disagreement = objection(ws, state, claimed)
        doubts += [f"the judge disagrees: {disagreement}"] if disagreement else []
    return completion(
        state,
        by_person=by_person,
        evidence=evidence,
        doubts=doubts,
        weakened_tests=weakened,
        disproof=audit.disproof,
    )


def add_completion(ws: Workspace, change: Change, state: GoalState, event: Complete) -> None:
    """Put the goal's completion into `change`. Every path to `completed` comes through here."""
    following = queue.successor(ws, state)
    ticked = [kr.id for kr in state.goal.key_results if kr.box is False]
    end(ws, change, state, replace(event, ticked=ticked, next=following.id if following else None))
    if following and not change.is_deferred(state.id):
        queue.promote(ws, change, following, state.id)


def turn_will_decide(ws: Workspace, state: GoalState) -> bool:
    """Whether the caller is an agent in mid-turn, who could still change the code after asking."""
    if ws.caller.run:
        return True
    pin = load_pin(ws, state.id) if ws.caller.agent else None
    session = callers_session(ws) if pin else None
    return bool(pin and session and session.holder in pin.holders)


def would_complete(ws: Workspace, state: GoalState, audit: Audit) -> bool:
    """Whether this audit, as a turn's, leaves only the checks from outside the log."""
    request = pending_request(state)
    results = {kr_id: each.result for kr_id, each in audit.measurements.items()}
    audited = ws.with_events(state, Turn(name="~", at=time.time(), results=results))
    return completion(audited, evidence=request.evidence if request else ()).met
