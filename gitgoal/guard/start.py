"""Where work on a goal began. What an agent changed stays its own to answer for, from one run to the next."""

import os
import time
from collections.abc import Container, Mapping

from gitgoal.git.snapshot import LARGE_FILE, Snapshot, hash_files, snapshot_of
from gitgoal.model.event import Evidence, Reopen
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.model.status import UNSATISFIED
from gitgoal.store.files import Batch
from gitgoal.store.local import Start
from gitgoal.workspace.leftovers import load_leftovers
from gitgoal.workspace.workspace import Workspace


def start_of(ws: Workspace, state: GoalState, now: Snapshot) -> Start | None:
    if start := ws.local.starts.get(state.id):
        return start if start.left is None else _carried_over(ws, state, start, now)
    return recorded_start(ws, state)


def recorded_start(ws: Workspace, state: GoalState) -> Start | None:
    """Where no agent has worked in this clone: the commit at which a key result was first recorded unmet."""
    after = max((event.name for event in state.events if isinstance(event, Reopen)), default="")
    for event in state.events:
        if isinstance(event, Evidence) and event.name > after and event.commit and not event.backfill:
            unmet = any(result.get("state") == UNSATISFIED for result in event.results.values())
            if unmet and ws.repo.commit_id(event.commit):
                return Start(commit=event.commit, after=after, at=event.at)
        after = max(after, event.name)
    return None


def begin_work(ws: Workspace, state: GoalState, now: Snapshot) -> None:
    start = ws.local.starts.get(state.id)
    if not start or start.left is not None:
        ws.local.starts.put(state.id, _carried_over(ws, state, start, now))


def end_work(ws: Workspace, goal_id: str, now: Snapshot) -> None:
    start = ws.local.starts.get(goal_id)
    if start and start.left is None:
        left = {path: now.files.get(path) for path in changes_since(ws, start, now)}
        ws.local.starts.put(goal_id, replace(start, left=left, tree=now.tree(now.untracked)))


def accept_work(
    ws: Workspace, state: GoalState, now: Snapshot, paths: Container[str] | None, batch: Batch
) -> None:
    """A person has looked, so these files as they stand are part of the start. None stands for all."""
    start = start_of(ws, state, now) or Start(commit=now.commit)
    left = (
        {}
        if paths is None
        else {p: now.files.get(p) for p in changes_since(ws, start, now) if p not in paths}
    )
    stored = ws.local.starts.get(state.id)
    start = _carried_over(ws, state, replace(start, left=left, tree=""), now, measured_anew=True)
    if not stored or stored.left is not None:
        start = replace(start, left=left, tree=now.tree(now.untracked))
    ws.local.starts.put(state.id, start, batch)


def changes_since(ws: Workspace, start: Start, now: Snapshot) -> dict[str, str | None]:
    """The start's blob of each file that differs now. None for one that is new."""
    files = _files_of(ws, start)
    return {path: files.get(path) for path in {*files, *now.files} if files.get(path) != now.files.get(path)}


def _files_of(ws: Workspace, start: Start) -> Mapping[str, str | None]:
    known = start.commit and ws.repo.commit_id(start.commit)
    return {**(snapshot_of(ws.repo, known).files if known else {}), **start.files}


def _carried_over(
    ws: Workspace, state: GoalState, earlier: Start | None, now: Snapshot, *, measured_anew: bool = False
) -> Start:
    """The code as it stands, but for files that are still as the agent left them."""
    from gitgoal.guard.file_kinds import may_be_yardstick

    kept = [path for path in now.loose if may_be_yardstick(path) and _is_small(f"{ws.repo.root}/{path}")]
    hash_files(ws.repo, kept, store=True)
    files = {path: now.files.get(path) for path in now.loose}
    if earlier and earlier.left:
        was = _files_of(ws, earlier)
        files |= {path: was.get(path) for path, blob in earlier.left.items() if now.files.get(path) == blob}
    if earlier and earlier.tree == now.tree(now.untracked):
        return Start(commit=now.commit, files=files, after=earlier.after, at=earlier.at)
    names = ["", *(event.name for event in state.log)]
    last = next((each for each in state.log[::-1] if isinstance(each, Evidence) and each.tree), None)
    of_this_code = last and not measured_anew and last.tree == now.tree(load_leftovers(ws))
    after = names[names.index(last.name) - 1] if last and of_this_code else names[-1]
    return Start(commit=now.commit, files=files, after=after, at=time.time())


def _is_small(full: str) -> bool:
    return os.path.isfile(full) and os.path.getsize(full) <= LARGE_FILE
