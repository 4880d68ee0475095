"""`run --worktree`: a checkout and a branch of the run's own, so that the user's are never touched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gitgoal.branches.start import default_worktree, start
from gitgoal.checkout.checkout import Checkout
from gitgoal.git.snapshot import is_committed, take_snapshot
from gitgoal.git.worktree import remove_worktree
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.state import GoalState
from gitgoal.workspace.leftovers import load_leftovers, new_leftovers, save_leftovers, uncommitted
from gitgoal.workspace.workspace import Workspace
from gitgoal.workspace.worktrees import catch_up, mark_isolated, own_worktree


@contextmanager
def isolated(ws: Workspace, state: GoalState) -> Iterator[Workspace]:
    """The goal's own worktree, made or taken up again, with the environment pointing at it."""
    if not ws.commit:
        raise BadValue("a run in a worktree leaves its result in commits", "Drop --no-commit.")
    path = ws.paths[state.id]
    with ws.lock():
        there = own_worktree(ws, state.id)
        if not there or there.repo.root != ws.repo.root:
            _require_committed(ws, path)
        there = there or _create(ws, state)
    with there.runs.alone():
        catch_up(ws, there, path)
        _set_up(there, Checkout(ws.repo, there.repo))
        try:
            yield there
        finally:
            ws.report(there.problems)


def _require_committed(ws: Workspace, path: str) -> None:
    if not is_committed(ws.repo, path):
        raise GoalError(f"{path} has changes that the run's worktree would not get", "Commit it first.")
    if any(uncommitted(take_snapshot(ws.repo), load_leftovers(ws))):
        ws.warnings.append("your uncommitted changes stay here: the run's worktree does not have them")


def _create(ws: Workspace, state: GoalState) -> Workspace:
    folder = f"{default_worktree(ws, state.id)}-run"
    if not os.path.lexists(folder):
        remove_worktree(ws.repo, folder)  # git remembers a folder that was deleted by hand.
    try:
        start(ws, state, f"goal/{state.id}-run", folder)
    except GoalError as error:
        raise GoalError(
            error.message, "The run needs that folder and branch: rename or remove what is in the way."
        ) from None
    there = ws.at(folder)
    mark_isolated(there, state.id)
    return there


def _set_up(there: Workspace, checkout: Checkout) -> None:
    if there.local.set_up.get() == checkout.setup:
        return
    before = take_snapshot(there.repo)
    try:
        checkout.prepare()
    finally:
        save_leftovers(there, new_leftovers(load_leftovers(there), before, take_snapshot(there.repo)))
    there.local.set_up.put("", checkout.setup)
