"""Work on a goal in this clone's other worktrees: live runs, and the worktrees that runs made."""

import os
from typing import NamedTuple

from gitgoal.git.repo import complaint
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.store.local import Run
from gitgoal.workspace.resolve import by_id
from gitgoal.workspace.workspace import Workspace


class Place(NamedTuple):
    ws: Workspace
    state: GoalState
    """The goal as it stands there."""
    run: Run | None
    """The run that is going on there now."""


def own_worktree(ws: Workspace, goal_id: str) -> Workspace | None:
    """The worktree that `run --worktree` made for the goal, while it is still there."""
    root = ws.local.worktrees.get(goal_id)
    there = _at(ws, root) if root else None
    return there if there and is_isolated(there) else None


def is_isolated(ws: Workspace) -> bool:
    return bool(ws.local.isolated.get())


def mark_isolated(there: Workspace, goal_id: str) -> None:
    there.local.isolated.put("", goal_id)
    there.local.worktrees.put(goal_id, there.repo.root)


def _at(ws: Workspace, root: str) -> Workspace | None:
    return ws.at(root) if os.path.exists(os.path.join(root, ".git")) else None


def places(ws: Workspace, goal_id: str | None = None) -> list[Place]:
    """Every live run, here too, and every other worktree made for a run."""
    found = {(run.goal, run.root): (_at(ws, run.root), run) for run in ws.runs.live(goal_id)}
    parked = [
        (name, own_worktree(ws, name)) for name in ws.local.worktrees.names() if goal_id in (None, name)
    ]
    spots: list[tuple[str, Workspace | None, Run | None]] = [(key[0], *rest) for key, rest in found.items()]
    spots += [
        (name, there, None)
        for name, there in parked
        if there and there.repo.root != ws.repo.root and (name, there.repo.root) not in found
    ]
    return [Place(there, state, run) for name, there, run in spots if there and (state := _read(there, name))]


def _read(there: Workspace, goal_id: str) -> GoalState | None:
    try:
        return by_id(there, goal_id)
    except GoalError:
        return None  # Its run's pin reports a file that no longer reads.


def catch_up(ws: Workspace, there: Workspace, path: str) -> None:
    """Merge this checkout's commits into the run's branch, if they changed the goal or it is only behind."""
    head, tip = ws.repo.commit_id() or "", there.repo.commit_id() or ""
    base = ws.repo.ask("merge-base", head, tip)
    if base in (None, head):
        return
    if (
        base != tip
        and not ws.repo.run("diff", "--quiet", f"{base}", head, "--", f":(literal){path}").returncode
    ):
        return
    if there.repo.operation():
        raise GoalError(
            f"a {there.repo.operation()} is under way in {there.repo.root}", "Finish or abort it."
        )
    done = there.repo.run("merge", "--quiet", "--no-edit", "--ff", head)
    if done.returncode:
        there.repo.run("merge", "--abort")
        raise GoalError(
            f"the run's branch cannot take in this checkout's commits: {complaint(done)}",
            f"Merge them yourself in {there.repo.root}",
        )
