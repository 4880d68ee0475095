"""Which worktree a tool call acts on, and as whom."""

import os

from gitgoal.git.repo import GitError, Repo
from gitgoal.model.errors import GoalError
from gitgoal.model.text import slug
from gitgoal.tracker.caller import Caller
from gitgoal.tracker.workspace import Workspace


def open_workspace(cwd: str | None, client: str | None) -> Workspace:
    """A new one for every call, since the server outlives edits, checkouts and changes of settings."""
    try:
        home = Repo.discover()
    except GitError as error:
        raise GitError(error.message, "Start the server in the repository: git -C FOLDER goal mcp") from None
    found = Caller.from_environment()
    caller = found._replace(agent=found.agent or slug(client or "agent"), terminal=False)
    ws = Workspace(_worktree(home, cwd) if cwd else home, caller)
    if caller.run and ws.repo.root != home.root:
        raise GoalError(f"this run works in {home.root}", "Leave out `cwd`.")
    # Some clients hide their environment from a server, but a worktree has one run at most.
    for run in () if caller.run else ws.runs.live():
        if run.root == ws.repo.root:
            ws.caller = caller._replace(run=str(run.started), goal=run.goal)
    return ws


def _worktree(home: Repo, cwd: str) -> Repo:
    """The server may run outside the agent's sandbox, so it keeps to the clone that it was started in."""
    hint = "Give the absolute path of the folder that you work in, or leave out `cwd`."
    if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
        raise GoalError(f"{cwd!r} is not the absolute path of a folder", hint)
    repo = Repo.discover(cwd)
    listed = home.paths("worktree", "list", "--porcelain", "-z") if repo.root != home.root else None
    if listed is not None and f"worktree {repo.root}" not in listed:
        raise GoalError(f"{cwd} is not in a worktree of {home.root}", hint)
    return repo
