"""The changes for which a goal waits on a person."""

from gitgoal.git.snapshot import matching, take_snapshot
from gitgoal.guard.changes import Changes
from gitgoal.guard.start import start_of
from gitgoal.model.state import GoalState
from gitgoal.proof.overlay import changed_yardstick
from gitgoal.workspace.workspace import Workspace

_MOST = 30


def held_changes(ws: Workspace, state: GoalState) -> dict[str, str]:
    """The diff of each since the start. An agent that asks for a person may have found a test to be wrong."""
    hold = state.hold
    if state.status != "needs_input" or not hold or not (hold.agent or hold.cause in ("proof", "pin")):
        return {}
    ws = ws.at_work(state.id)
    now = take_snapshot(ws.repo)
    if not (start := start_of(ws, state, now)):
        return {}
    changes = Changes(ws, start, now)
    held = {path for step in state.proof for path in step.get("files", ())}
    if hold.agent:
        held.update(changed_yardstick(changes, state.goal))
    elif hold.cause == "pin":
        held |= matching(ws.repo, state.goal.protect or ())
    return {path: changes.diff(path) for path in [path for path in changes.paths if path in held][:_MOST]}
