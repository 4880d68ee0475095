"""Which worktree a tool call acts on, and as whom."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, NamedTuple
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsResult

from gitgoal.git.repo import GitError, Repo
from gitgoal.git.worktree import worktrees
from gitgoal.model.errors import GoalError
from gitgoal.model.text import slug
from gitgoal.workspace.caller import Caller
from gitgoal.workspace.workspace import Workspace


class Origin(NamedTuple):
    """What the client, not the model, says about a call."""

    name: str
    session: str | None
    roots: list[str]


def _ask_for_roots(call: Context[Any, Any]) -> ListRoots | ListRootsResult:
    # At every call: an agent can enter another worktree while its server keeps running.
    offered = call.client_capabilities and call.client_capabilities.roots is not None
    return ListRoots() if offered else ListRootsResult(roots=[])


def _origin(call: Context[Any, Any], listed: Annotated[ListRootsResult, Resolve(_ask_for_roots)]) -> Origin:
    client = call.session.client_params
    thread = dict(call.request_context.meta or {}).get("threadId")  # Codex's session.
    return Origin(
        slug(client.client_info.name) if client and client.client_info.name else "agent",
        thread if isinstance(thread, str) else None,
        [url2pathname(root.uri.path or "") for root in listed.roots],
    )


Call = Annotated[Origin, Resolve(_origin)]
"""A tool's parameter that the SDK fills in, and the model never sees."""


def open_workspace(origin: Origin, cwd: str) -> Workspace:
    """A new one for every call, since the server outlives edits, checkouts and changes of settings."""
    found = Caller.from_environment()
    caller = found._replace(
        agent=found.agent or origin.name, session=origin.session or found.session, terminal=False
    )
    home = _home([] if caller.run else origin.roots)
    ws = Workspace(_named_worktree(home, cwd) if cwd else home, caller)
    if caller.run and ws.repo.root != home.root:
        raise GoalError(f"this run works in {home.root}", "Leave out `cwd`.")
    # Some clients hide their environment from a server, but a worktree has one run at most.
    if not caller.run and (run := ws.runs.here()):
        ws.caller = caller._replace(run=str(run.started), goal=run.goal)
    return ws


def _home(roots: list[str]) -> Repo:
    """The client's first root in the clone where the server was started, or else that place itself."""
    rooted = _repositories(roots)
    try:
        started = Repo.discover()
    except GitError as error:
        if first := next(rooted, None):
            return first
        raise GitError(error.message, "Start the server in the repository: git -C FOLDER goal mcp") from None
    return next((repo for repo in rooted if _same_clone(started, repo)), started)


def _repositories(folders: list[str]) -> Iterator[Repo]:
    for folder in filter(os.path.isdir, folders):
        with suppress(GitError):
            yield Repo.discover(folder)


def _same_clone(home: Repo, other: Repo) -> bool:
    return other.root == home.root or other.root in worktrees(home)


def _named_worktree(home: Repo, cwd: str) -> Repo:
    """The server may run outside the agent's sandbox, so the model cannot lead it out of the clone."""
    hint = "Give the absolute path of the folder that you work in, or leave out `cwd`."
    if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
        raise GoalError(f"{cwd!r} is not the absolute path of a folder", hint)
    repo = Repo.discover(cwd)
    if not _same_clone(home, repo):
        raise GoalError(f"{cwd} is not in a worktree of {home.root}", hint)
    return repo
