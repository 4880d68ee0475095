"""The end of a run's worktree and branch."""

import os
from collections.abc import Sequence

from gitgoal.checkout.copies import Copies
from gitgoal.checkout.turn_code import uncommitted_work
from gitgoal.git.branches import delete_branch, has_branch
from gitgoal.git.commits import is_ancestor
from gitgoal.git.submodules import keep_submodule_commits
from gitgoal.git.worktree import remove_worktree
from gitgoal.model.text import some
from gitgoal.store.files import remove
from gitgoal.store.local import RunWork
from gitgoal.workspace.change import Change
from gitgoal.workspace.workspace import Workspace, run_branch


def remove_run_worktree(ws: Workspace, goal_id: str, *, landed: bool) -> None:
    """Work that has not `landed` stays on its branch, and what was uncommitted there is copied."""
    work, branch = ws.local.work.get(goal_id), run_branch(goal_id)
    if not work:
        return
    if work.root != work.home:
        if os.path.exists(os.path.join(work.root, ".git")):
            _keep_what_only_it_has(ws, work, branch, landed)
        remove_worktree(ws.home, work.root)
        if landed or is_ancestor(ws.home, f"refs/heads/{branch}", "HEAD"):
            delete_branch(ws.home, branch)
            if has_branch(ws.home, branch):
                ws.warnings.append(f"its work has landed, but the branch is left: git branch -D {branch}")
        elif has_branch(ws.home, branch):
            ws.warnings.append(f"the work of its last run never landed, and stays on the branch {branch}")
    forget_events(ws, goal_id)
    ws.local.work.delete(goal_id)


def keep_submodule_work(ws: Workspace, branch: str) -> None:
    if submodules := keep_submodule_commits(ws.home, ws.repo, branch):
        ws.warnings.append(f"what the agent committed in {some(submodules)} is on the branch {branch} there")


def _keep_what_only_it_has(ws: Workspace, work: RunWork, branch: str, landed: bool) -> None:
    there = ws.at(work.root)
    keep_submodule_work(there, branch)
    users = work.start.files.items() if work.start else ()
    agents = {} if landed else dict(uncommitted_work(there).files.items() - users)
    if any(agents.values()):
        ws.warnings.append(f"what was uncommitted in {work.root} is in {Copies(ws.local).rescue(agents)}")


def forget_events(ws: Workspace, goal_id: str, paths: Sequence[str] | None = None) -> None:
    """Drop events that have landed; by default, all of the goal's."""
    paths = ws.unlanded_events(goal_id) if paths is None else paths
    for path in paths:
        remove(os.path.join(ws.unlanded.root, path))
    ws.unlanded.remove_empty_folders(paths)


def end_runs(ws: Workspace, change: Change, goal_id: str, *, keep_events: bool = True) -> None:
    """A person ends the goal. A run that is going on sees that, and clears up after itself."""
    work = ws.local.work.get(goal_id)
    if not work or (keep_events and ws.runs.live(goal_id)):
        return
    for path in ws.unlanded_events(goal_id) if keep_events else ():
        change.write(path, ws.unlanded.read(path))
    if ws.runs.live(goal_id):
        change.then(lambda: forget_events(ws, goal_id))
    else:
        landed = not work.start and not work.kept_out
        change.then(lambda: remove_run_worktree(ws, goal_id, landed=landed))
