"""`git-goal hook git EVENT ARGS`: what our git hooks do. Each step rules out work before importing more."""

import faulthandler
import os
import sys

from gitgoal.git.repo import Repo
from gitgoal.model.errors import GoalError
from gitgoal.model.text import inert
from gitgoal.store.cache import Cache
from gitgoal.store.local import Local
from gitgoal.workspace.bindings import stored_bindings

PATIENCE = 10.0


def main(args: list[str]) -> None:
    event, *rest = args
    # Ends this process even if it is stuck in a system call. The hook's script ignores how we end.
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(PATIENCE, exit=True, file=nowhere)
        try:
            _handle(event, rest)
        except GoalError as error:
            print(f"git goal: {inert(error.message)}", file=sys.stderr)
        finally:
            faulthandler.cancel_dump_traceback_later()


def _handle(event: str, args: list[str]) -> None:
    repo = Repo.discover()
    # A rebase detaches HEAD, so the commits that it replays are left alone.
    branch = repo.branch()
    if not branch or (event == "post-checkout" and args[2:3] != ["1"]):
        return
    goal_id = stored_bindings(repo, Cache(Local(repo.git_dir, repo.common_dir).cache)).get(branch)
    if event == "post-checkout":
        _switched(repo, branch, goal_id, new_worktree=not args[0].strip("0"))
    elif goal_id and event in ("prepare-commit-msg", "commit-msg"):
        from gitgoal.branches.commit_trailer import finish_message, prepare_message

        if event == "commit-msg":
            finish_message(repo, goal_id, args[0])
        else:
            prepare_message(repo, goal_id, args[0], template=args[1:2] == ["template"])


def _switched(repo: Repo, branch: str, goal_id: str | None, *, new_worktree: bool) -> None:
    origin = None
    if goal_id is None:
        from gitgoal.git.refs import origin_of

        origin = origin_of(repo, branch, new_worktree=new_worktree)
    if not goal_id and origin is None:
        return
    from gitgoal.workspace.caller import Caller
    from gitgoal.workspace.resolve import by_id
    from gitgoal.workspace.workspace import Workspace

    ws = Workspace(repo, Caller())
    if origin is not None:
        from gitgoal.branches.start import adopt

        goal_id = adopt(ws, branch, origin)
    if goal_id:
        from gitgoal.goals.listing import as_listed
        from gitgoal.views.terminal.branch import switch_line
        from gitgoal.views.terminal.ink import Ink, wants_colour

        state = by_id(ws, goal_id)
        listed = as_listed(ws, state, quick=True) if state else None
        line = switch_line(Ink(wants_colour(sys.stderr)), goal_id, listed, new=origin is not None)
        print(line, file=sys.stderr)
