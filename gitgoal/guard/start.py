"""Where work on a goal began. What an agent changed stays its own to answer for, from one run to the next."""

import os
from collections.abc import Mapping

from gitgoal.git.snapshot import Snapshot, hash_files, snapshot_of
from gitgoal.guard.yardstick import may_be_yardstick
from gitgoal.model.event import Evidence, Reopen
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.model.status import UNSATISFIED
from gitgoal.store.files import Batch
from gitgoal.store.local import Start
from gitgoal.workspace.workspace import Workspace


def start_of(ws: Workspace, state: GoalState, now: Snapshot) -> Start | None:
    """Where no agent has worked, it is the commit at which a key result was first recorded unmet."""
    if start := ws.local.starts.get(state.id):
        return start if start.left is None else _carried_over(ws, state, start, now)
    after = max((event.name for event in state.events if isinstance(event, Reopen)), default="")
    for event in state.events:
        if isinstance(event, Evidence) and event.name > after and event.commit and not event.backfill:
            unmet = any(result.get("state") == UNSATISFIED for result in event.results.values())
            if unmet and ws.repo.commit_id(event.commit):
                return Start(commit=event.commit, after=after)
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


def accept_work(ws: Workspace, state: GoalState, now: Snapshot, batch: Batch) -> None:
    """A person has looked, so the code as it stands is the new start."""
    ws.local.starts.put(state.id, replace(_carried_over(ws, state, None, now), left={}), batch)


def changes_since(ws: Workspace, start: Start, now: Snapshot) -> dict[str, str | None]:
    """The start's blob of each file that differs now. None for one that is new."""
    files = _files_of(ws, start)
    return {path: files.get(path) for path in {*files, *now.files} if files.get(path) != now.files.get(path)}


def _files_of(ws: Workspace, start: Start) -> Mapping[str, str | None]:
    known = start.commit and ws.repo.commit_id(start.commit)
    return {**(snapshot_of(ws.repo, known).files if known else {}), **start.files}


def _carried_over(ws: Workspace, state: GoalState, earlier: Start | None, now: Snapshot) -> Start:
    """The code as it stands, but for files that are still as the agent left them."""
    kept = [path for path in now.loose if may_be_yardstick(path) and os.path.isfile(f"{ws.repo.root}/{path}")]
    hash_files(ws.repo, kept, store=True)
    files = {path: now.files.get(path) for path in now.loose}
    after = state.log[-1].name if state.log else ""
    if earlier and earlier.left:
        was = _files_of(ws, earlier)
        files |= {path: was.get(path) for path, blob in earlier.left.items() if now.files.get(path) == blob}
        after = earlier.after if earlier.tree == now.tree(now.untracked) else after
    return Start(commit=now.commit, files=files, after=after)
