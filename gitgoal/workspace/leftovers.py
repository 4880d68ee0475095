"""Files that a goal's commands left behind. They are not the code, nor an agent's work."""

from typing import Any

from gitgoal.git.snapshot import Snapshot, take_snapshot
from gitgoal.model.state import GoalState
from gitgoal.workspace.workspace import Workspace


def load_leftovers(ws: Workspace) -> dict[str, str]:
    """Each such path, with its content id."""
    return ws.local.read("leftovers") or {}


def save_leftovers(ws: Workspace, leftovers: dict[str, str]) -> None:
    if leftovers != load_leftovers(ws):
        ws.local.write("leftovers", leftovers)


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


def code_identity(snapshot: Snapshot, leftovers: dict[str, str]) -> dict[str, Any]:
    dirty = any(uncommitted(snapshot, leftovers))
    return {"commit": snapshot.commit, "tree": snapshot.tree(leftovers), "dirty": dirty}


def outdated(ws: Workspace, state: GoalState) -> set[str]:
    """The key results of an open goal that were measured on other code than today's."""
    trees = {
        s.kr.id: s.event.data.get("tree") for s in state.key_results if s.event and s.source == "measured"
    }
    if not trees or not state.open:
        return set()
    tree = take_snapshot(ws.repo).tree(load_leftovers(ws))
    return {kr_id for kr_id, measured in trees.items() if measured != tree}
