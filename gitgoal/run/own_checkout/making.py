"""Finding the folder and the branch for a goal's worktree, and making it."""

import os
from contextlib import suppress

from gitgoal.checkout.run_worktree import follow_move, remove_run_worktree
from gitgoal.git.branches import has_branch
from gitgoal.git.commits import merge_base
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import status_of
from gitgoal.git.worktree import add_worktree, remove_worktree, worktrees
from gitgoal.model.errors import GoalError
from gitgoal.model.record import replace
from gitgoal.run.fitness import Unfit
from gitgoal.run.work import OWNER_UNKNOWN
from gitgoal.store.files import Batch
from gitgoal.store.goals import events_path, is_event_file
from gitgoal.store.local import CodeState, Local, RunWork
from gitgoal.store.sources import Worktree
from gitgoal.workspace.bindings import write_binding
from gitgoal.workspace.workspace import Workspace, run_branch


def destination(work: RunWork) -> str:
    return f"refs/heads/{work.branch}" if work.branch else "HEAD"


def record_for(ws: Workspace, goal_id: str, stays: bool) -> RunWork:
    """The goal's record, made over to this checkout and branch unless it has work for another."""
    home, branch = ws.home, run_branch(goal_id)
    work = follow_move(ws, goal_id)
    if work and work.start and not has_branch(home, branch):
        remove_run_worktree(ws, goal_id)  # The person threw that work away.
        work = None
    if work and work.start and work.branch and not has_branch(home, work.branch):
        work = replace(work, home=home.root, branch=home.branch())  # It was renamed, or deleted.
    if work and work.start:
        return replace(work, stays=work.stays or stays)
    if work and work.root != work.home:
        return replace(work, home=home.root, branch=home.branch(), stays=stays)
    return _new_record(ws, goal_id, stays)


def _new_record(ws: Workspace, goal_id: str, stays: bool) -> RunWork:
    home, branch = ws.home, run_branch(goal_id)
    if not home.commit_id():
        raise Unfit("there is no commit yet to make a worktree from")
    if home.branch() == branch:
        raise Unfit(f"your checkout is on the run's own branch, {branch}")
    root = f"{home.root}-{goal_id}-run"
    start = None
    if has_branch(home, branch):
        root = next((folder for folder, name in worktrees(home).items() if name == branch), root)
        base = merge_base(home, "HEAD", f"refs/heads/{branch}")
        # It has work from before, or from another clone, and nobody has asked for that to land.
        start = (
            CodeState(commits={"": base}) if base and base != home.commit_id(f"refs/heads/{branch}") else None
        )
    if os.path.lexists(root) and not (has_branch(home, branch) and worktrees(home).get(root) == branch):
        root += f"-{os.urandom(2).hex()}"
    if not os.path.lexists(root) and not os.access(os.path.dirname(root), os.W_OK):
        raise Unfit(f"{os.path.dirname(root)} cannot be written, so there is no room for a worktree")
    work = RunWork(home=home.root, branch=home.branch(), root=root, start=start, stays=stays or bool(start))
    if not os.path.exists(f"{root}/.git"):
        return work
    _adopt(ws, goal_id, Repo.discover(root))
    status = status_of(Repo.discover(root))
    return replace(work, kept_out=dict.fromkeys(sorted(status.modified | status.untracked), OWNER_UNKNOWN))


def _adopt(ws: Workspace, goal_id: str, repo: Repo) -> None:
    Local(repo.git_dir, repo.common_dir).worktree_of.put("", goal_id)
    files, batch, folder = Worktree(repo.root), Batch(), events_path(goal_id)
    for path in (f"{folder}/{name}" for name in files.names(folder) if is_event_file(name)):
        if not ws.files.exists(path):
            ws.unlanded.put(path, files.read(path), batch)
    batch.apply()


def is_whole(root: str, goal_id: str) -> bool:
    """Whether the worktree is there, and was made to the end."""
    with suppress(GoalError, OSError):
        repo = Repo.discover(root)
        return repo.root == root and Local(repo.git_dir, repo.common_dir).worktree_of.get() == goal_id
    return False


def create_worktree(ws: Workspace, goal_id: str, work: RunWork) -> None:
    branch = run_branch(goal_id)
    if os.path.lexists(work.root) or work.start or has_branch(ws.home, branch):
        remove_worktree(ws.home, work.root)  # git also remembers a folder that was deleted by hand.
    repo = add_worktree(ws.home, work.root, f"refs/heads/{branch}" if work.start else "HEAD", branch)
    write_binding(ws.home, branch, goal_id)
    _adopt(ws, goal_id, repo)
