"""Putting back uncommitted work of the user's that an agent discarded in its worktree."""

from gitgoal.checkout.copies import Copies, inside_submodules
from gitgoal.checkout.delta import delta, write_versions
from gitgoal.git.snapshot import Snapshot
from gitgoal.model.record import replace
from gitgoal.store.local import CodeState, RunWork
from gitgoal.workspace.workspace import Workspace


def put_back(ws: Workspace, work: RunWork, now: Snapshot) -> list[str]:
    """Restore the user's uncommitted work where the agent simply discarded it. Returns those paths."""
    start, copies = work.start or CodeState(), Copies(ws.local)
    theirs = start.files
    if not theirs:
        return []
    present = copies.capture(ws.repo, None, theirs).files
    loose = {*now.loose, *inside_submodules(ws.repo, now.modified)}
    discarded = {
        path: name
        for path, name in theirs.items()
        if present.get(path) != name
        if path not in loose or (not present.get(path) and path not in work.edited)
    }
    copies.put(discarded, ws.repo.root)
    changed = {path for path in theirs.keys() - discarded.keys() if present.get(path) != theirs[path]}
    return sorted([*discarded, *_merge_back(ws, start, changed.intersection(work.edited))])


def _merge_back(ws: Workspace, start: CodeState, paths: set[str]) -> list[str]:
    """For edits that the agent discarded before making its own. Landing would remove them."""
    if not paths:
        return []
    edits = replace(start, files={path: start.files[path] for path in paths})
    with delta(ws, replace(edits, files={}), edits) as change:
        versions = change.where_dropped(ws.repo.root)
    write_versions(ws.repo.root, versions)
    return list(versions)
