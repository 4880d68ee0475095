"""Files that a goal's commands left behind. They are not the code, nor an agent's work."""

from collections.abc import Callable

from gitgoal.git.snapshot import Snapshot, take_snapshot
from gitgoal.model.state import GoalState
from gitgoal.store.files import Batch
from gitgoal.workspace.workspace import Workspace


def load_leftovers(ws: Workspace) -> dict[str, str]:
    """Each such path, with its content id."""
    return ws.local.leftovers.get() or {}


def save_leftovers(ws: Workspace, leftovers: dict[str, str], batch: Batch | None = None) -> None:
    if leftovers != load_leftovers(ws):
        ws.local.leftovers.put("", leftovers, batch)


def new_leftovers(known: dict[str, str], before: Snapshot, after: Snapshot) -> dict[str, str]:
    """`known`, with what changed between two snapshots around an audit."""
    changed = after.changed_since(before)
    created = {path for path in after.untracked if path in known or path not in before.files}
    rewritten = {
        path
        for path in after.modified
        if (path in changed and path not in before.modified) or known.get(path) == before.files.get(path, "")
    }
    return {path: after.files.get(path, "") for path in created | rewritten}


def uncommitted(snapshot: Snapshot, leftovers: dict[str, str]) -> tuple[set[str], set[str]]:
    """The modified and the untracked paths that are somebody's work."""
    modified = {path for path in snapshot.modified if leftovers.get(path) != snapshot.files.get(path, "")}
    return modified, set(snapshot.untracked.difference(leftovers))


def outdated(ws: Workspace, state: GoalState) -> set[str]:
    return measured_on_other_code(state, lambda: take_snapshot(ws.repo).tree(load_leftovers(ws)))


def measured_on_other_code(state: GoalState, tree_now: Callable[[], str]) -> set[str]:
    """The key results of an open goal whose evidence is outdated."""
    trees = {each.kr.id: each.audit.tree for each in state.key_results if each.audit and state.open}
    tree = tree_now() if trees else None
    return {kr_id for kr_id, measured in trees.items() if measured != tree}
