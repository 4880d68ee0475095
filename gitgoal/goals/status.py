"""A goal's status: requiring one, and putting a new one into a change."""

from collections.abc import Sequence

from gitgoal.checkout.run_worktree import end_runs
from gitgoal.guard.pinning import follow_status
from gitgoal.model.errors import GoalError
from gitgoal.model.event import STATUS_AFTER, Ending
from gitgoal.model.state import GoalState, refuse_ended
from gitgoal.model.status import Status
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.workspace.change import Change
from gitgoal.workspace.workspace import Workspace


def require_open(state: GoalState) -> None:
    refuse_ended(state)
    if state.status == "queued":
        raise GoalError(f"{state.id} is queued", f"Make it active now: git goal resume {state.id}")


def require_active(state: GoalState) -> None:
    require_open(state)
    if state.status != "active":
        what = "budget {} --turns N (or another limit)" if state.status == "budget_limited" else "resume {}"
        why = f": {state.reason}" if state.reason else ""
        raise GoalError(
            f"{state.id} is not active but {state.status}{why}", f"Next: git goal {what.format(state.id)}"
        )


def set_status(
    ws: Workspace, change: Change, goal_id: str, status: Status, unticked: Sequence[str] = ()
) -> None:
    goal, editor = ws.store.goal(ws.paths[goal_id]), GoalEditor(ws.files.read(ws.paths[goal_id]))
    editor.set_key("status", status)
    if goal.status == "queued":
        editor.set_key("order", None)
    if status == "completed":
        editor.set_boxes(True)
    for kr in goal.key_results:
        if kr.id in unticked:
            editor.set_boxes(False, kr.id)
    change.write(ws.paths[goal_id], editor.content())
    follow_status(ws, goal_id, status, change.batch)
    ws.runs.forget(goal_id, change.batch)


def end(ws: Workspace, change: Change, state: GoalState, ending: Ending) -> None:
    """In a run, the goal's file is changed when the work lands."""
    change.add(state.id, ending)
    if not change.is_deferred(state.id):
        set_status(ws, change, state.id, STATUS_AFTER[type(ending)])
        end_runs(ws, change, state.id)


def require_readable(state: GoalState) -> None:
    if state.errors:
        raise GoalError(f"the log of {state.id} cannot be read in full", "Fix that file first.")
