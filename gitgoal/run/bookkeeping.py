"""A run's one commit of events, made when it stops."""

from gitgoal.git.commits import Commit
from gitgoal.goals.queue import promote, queued
from gitgoal.goals.status import set_status
from gitgoal.model.errors import FileError
from gitgoal.model.state import GoalState
from gitgoal.model.status import ENDED, OPEN
from gitgoal.model.text import plural
from gitgoal.store.goals import FOLDER, event_path
from gitgoal.store.sources import Worktree
from gitgoal.workspace.change import Change
from gitgoal.workspace.resolve import by_id
from gitgoal.workspace.workspace import Workspace


def write_run_events(
    ws: Workspace,
    state: GoalState,
    target: Workspace,
    *,
    ending: bool = True,
    commit: bool = True,
    lands: bool = True,
) -> None:
    """Write the events that wait into `target`. With `ending`, also what they do to the goal's file.

    The queue moves on only where the work `lands`.
    """
    folder, last = Worktree(target.home.root), ws.unlanded_ending(state)
    held = [] if ending or not last else [event_path(state.id, last.name)]
    with target.lock():
        change = Change(target)
        paths = [path for path in ws.unlanded_events(state.id) if path not in held]
        new = [path for path in paths if not folder.exists(path)]
        for path in new:
            change.write(path, ws.unlanded.read(path))
        moved = ending and _set_status(target, change, state, lands)
        turns = sum(event_path(state.id, turn.name) in new for turn in state.turns)
        what = f"record {plural(turns, 'turn')} of" if turns else "record evidence for"
        if not commit:
            change.save_uncommitted()
        elif new or moved:
            change.save(state.id, f"{last.kind if last and ending and moved else what} {state.id}")


def _set_status(target: Workspace, change: Change, state: GoalState, lands: bool) -> bool:
    """Whether the file had to change."""
    try:
        written = target.store.goal(target.paths[state.id]).status
    except FileError:
        return False  # The pin reports that.
    wanted = state.goal.status
    if written == wanted or not (wanted in ENDED if state.ending else written in ENDED and not state.hold):
        return False
    following = by_id(target, state.promoted) if state.promoted else None
    others = [each for each in target.index().headers.values() if each.id != state.id and each.status in OPEN]
    if lands and wanted == "completed" and not following and not others:
        following = next(iter(queued(target)), None)
    set_status(target, change, state.id, wanted)
    if following and following.status == "queued":
        promote(target, change, following, state.id)
    return True


def is_bookkeeping(commit: Commit) -> bool:
    return commit.subject.startswith("chore(goal): ") and all(
        path.startswith(f"{FOLDER}/") for path in commit.paths
    )
