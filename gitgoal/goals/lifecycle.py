"""Pausing, blocking, resuming, abandoning and reopening."""

from collections.abc import Callable, Sequence
from typing import Literal

from gitgoal.git.snapshot import take_snapshot
from gitgoal.goals.status import end, require_open, set_status
from gitgoal.guard.pinning import RUN, load_pin
from gitgoal.model.errors import BadValue, GoalError, NoGoal
from gitgoal.model.event import Abandon, Block, Pause, Reopen, Resume
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState, spent_budget
from gitgoal.model.status import ENDED
from gitgoal.store.files import Batch
from gitgoal.workspace.change import Change, record
from gitgoal.workspace.resolve import by_id, current, current_or_latest
from gitgoal.workspace.workspace import Workspace
from gitgoal.workspace.worktrees import catch_up, own_worktree, places


def _everywhere(
    ws: Workspace, name: str | None, stop: Callable[[Workspace, str | None], GoalState]
) -> GoalState:
    """Stop a goal here and, for a person, in each other worktree where a run works on it."""
    try:
        state = stop(ws, name)
    except NoGoal:
        runs = [run for run in ws.runs.live() if name in (None, ".") or run.goal == name]
        if len(runs) != 1 or ws.caller.agent:
            raise
        ws = ws if runs[0].goal in ws.index().headers else ws.at(runs[0].root)
        state = stop(ws, runs[0].goal)
    for place in () if ws.caller.agent else places(ws, state.id):
        if place.run and place.state.open and place.ws.repo.root != ws.repo.root:
            stop(place.ws, state.id)
    return state


def pause(ws: Workspace, name: str | None, reason: str = "") -> GoalState:
    return _everywhere(ws, name, lambda where, goal: _pause(where, goal, reason))


def _pause(ws: Workspace, name: str | None, reason: str) -> GoalState:
    with ws.lock():
        state = current(ws, name)
        require_open(state)
        if state.status == "paused":
            return state
        return record(ws, state, f"pause {state.id}", Pause(note=reason))


def block(
    ws: Workspace, name: str | None, reason: str, *, needs_input: bool = False, impossible: bool = False
) -> GoalState:
    """An agent's plain blocker is only noted; the loop stops when it keeps coming back."""
    if not reason.strip():
        raise BadValue("the reason is empty", "Say what is in the way.")
    status: Literal["noted", "blocked", "needs_input"] = (
        "needs_input" if needs_input else "blocked" if impossible or not ws.caller.agent else "noted"
    )

    def block_in(where: Workspace, goal: str | None) -> GoalState:
        with where.lock():
            state = current(where, goal)
            require_open(state)
            subject = f"{'note a blocker on' if status == 'noted' else 'block'} {state.id}"
            event = Block(note=reason, status=status)
            return record(where, state, subject, replace(event, impossible=True) if impossible else event)

    return _everywhere(ws, name, block_in)


def resume(
    ws: Workspace,
    name: str | None,
    reason: str = "",
    accept: Callable[[Sequence[str]], bool] = lambda _: False,
) -> GoalState:
    """Clear what holds the goal, and start nothing. `accept` is asked about changes under its pin."""
    state = _resume(ws, name, reason, accept)
    there = None if ws.caller.agent else own_worktree(ws, state.id)
    if there and there.repo.root != ws.repo.root and not there.runs.live(state.id):
        held = by_id(there, state.id)
        if held and held.open and held.status != "active":
            catch_up(ws, there, ws.paths[state.id])
            _resume(there, state.id, reason, accept)
    return state


def _resume(
    ws: Workspace, name: str | None, reason: str, accept: Callable[[Sequence[str]], bool]
) -> GoalState:
    state = current_or_latest(ws, name)
    ws.refuse_pinned_agent("resume goals", state.id)
    if state.status != "queued":
        require_open(state)
    if spent := spent_budget(state.goal.budget, state.usage):
        raise GoalError(
            f"{state.id} cannot resume: {spent}", f"Raise it first: git goal budget {state.id} -h"
        )
    repin = _review_pin(ws, state, accept) if state.id in ws.pinned_ids() else None
    with ws.lock():
        state = ws.reload(state)
        if state.status == "active" and not state.blocker and not repin:
            return state
        change = Change(ws, state)
        change.add(state.id, Resume(note=reason))
        ws.runs.forget(state.id, change.batch)
        if state.goal.status != "active":
            set_status(ws, change, state.id, "active")
        if repin:
            repin(change.batch)
        change.save(state.id, f"resume {state.id}")
        return ws.reload(state)


def _review_pin(
    ws: Workspace, state: GoalState, accept: Callable[[Sequence[str]], bool]
) -> Callable[[Batch], None] | None:
    """Have a person accept what changed under the pin. Returns what pins the very state that they saw."""
    pin, snapshot = load_pin(ws, state.id), take_snapshot(ws.repo)
    if not pin:
        return None
    cause = state.hold.cause if state.hold else None
    killed = ws.runs.killed(state.id)
    changes = pin.breaks(state.log, snapshot, mid_turn=cause == "pin" or bool(killed))
    weakened = pin.weakened_tests(snapshot)
    if not changes and cause not in ("pin", "tests") and (weakened or not killed):
        return None  # Weakened tests wait for their look at completion.
    if (changes or weakened) and not accept([*changes, *weakened]):
        listed = "".join(f"\n  {change}" for change in [*changes, *weakened][:20])
        raise GoalError(
            f"{state.id} changed after it was pinned:{listed}",
            f"Undo that, or accept it: git goal resume {state.id} --accept",
        )

    def repin(batch: Batch) -> None:
        pin.holders = [holder for holder in pin.holders if holder != RUN or ws.runs.live(state.id)]
        pin.take(state.goal._replace(status="active"), ws.paths[state.id], state.log, snapshot)
        if pin.holders:
            pin.save(batch)
        else:
            pin.delete(batch)

    return repin


def abandon(ws: Workspace, name: str | None, reason: str = "") -> GoalState:
    return _everywhere(ws, current(ws, name).id, lambda where, goal: _abandon(where, goal, reason))


def _abandon(ws: Workspace, name: str | None, reason: str) -> GoalState:
    with ws.lock():
        state = current(ws, name)
        ws.refuse_pinned_agent("abandon goals", state.id)
        if state.status != "queued":
            require_open(state)
        change = Change(ws, state)
        end(ws, change, state, Abandon(note=reason))
        change.save(state.id, f"abandon {state.id}")
        return ws.reload(state)


def reopen(ws: Workspace, name: str | None, reason: str = "") -> GoalState:

    with ws.lock():
        state = current_or_latest(ws, name)
        ws.refuse_pinned_agent("reopen goals", state.id)
        if state.status not in ENDED:
            raise GoalError(
                f"{state.id} has not ended: it is {state.status}", "To go on with it: git goal resume"
            )
        change = Change(ws, state)
        change.add(state.id, Reopen(note=reason))
        set_status(ws, change, state.id, "active", state.ending.ticked if state.ending else ())
        change.save(state.id, f"reopen {state.id}")
        return ws.reload(state)
