"""A run's one commit of events, made when it stops."""

from gitgoal.goals.queue import promote
from gitgoal.goals.status import set_status
from gitgoal.model.errors import FileError
from gitgoal.model.state import GoalState
from gitgoal.model.status import ENDED
from gitgoal.model.text import plural
from gitgoal.store.goals import event_path
from gitgoal.store.sources import Worktree
from gitgoal.workspace.change import Change
from gitgoal.workspace.resolve import by_id
from gitgoal.workspace.workspace import Workspace


def book(
    ws: Workspace, state: GoalState, target: Workspace, *, ending: bool = True, commit: bool = True
) -> None:
    """Write the events that wait into `target`. With `ending`, also what they do to the goal's file."""
    folder, last = Worktree(target.home.root), ws.unlanded_ending(state)
    held = [] if ending or not last else [event_path(state.id, last.name)]
    with target.lock():
        change = Change(target)
        paths = [path for path in ws.unlanded_events(state.id) if path not in held]
        new = [path for path in paths if not folder.exists(path)]
        for path in new:
            change.write(path, ws.unlanded.read(path))
        moved = ending and _set_status(target, change, state)
        turns = sum(event_path(state.id, turn.name) in new for turn in state.turns)
        what = f"record {plural(turns, 'turn')} of" if turns else "record evidence for"
        if not commit:
            change.save_uncommitted()
        elif new or moved:
            change.save(state.id, f"{last.kind if last and ending else what} {state.id}")


def _set_status(target: Workspace, change: Change, state: GoalState) -> bool:
    """Whether the file had to change."""
    try:
        written = target.store.goal(target.paths[state.id]).status
    except FileError:
        return False  # The pin reports that.
    wanted = state.goal.status
    if written == wanted or not (wanted in ENDED if state.ending else written in ENDED and not state.hold):
        return False
    set_status(target, change, state.id, wanted)
    following = by_id(target, state.promoted) if state.promoted else None
    if following and following.status == "queued":
        promote(target, change, following, state.id)
    return True
