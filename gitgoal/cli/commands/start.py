import shlex
from typing import Annotated

from typer import Option

from gitgoal.branches.start import default_worktree, start
from gitgoal.cli.env import Env
from gitgoal.cli.git_hooks import suggest_hooks
from gitgoal.cli.options import RequiredGoal
from gitgoal.model.text import inert
from gitgoal.views.terminal.goal import next_line
from gitgoal.workspace.resolve import current

SECTION = "Branches and CI"


def command(
    env: Env,
    goal: RequiredGoal,
    branch: Annotated[str | None, Option("--branch", "-b", metavar="NAME", help="Default: goal/ID.")] = None,
    worktree: Annotated[
        bool, Option("--worktree", help="Check it out in a new worktree, beside this one.")
    ] = False,
    path: Annotated[str | None, Option(metavar="DIR", help="Put the new worktree here.")] = None,
) -> None:
    """Start a branch for a goal, bound to it.

    The branch is cut from HEAD. If the goal already has it, this returns to it.
    """
    state = current(env.ws, goal)
    started = start(env.ws, state, branch, path or (default_worktree(env.ws, state.id) if worktree else None))
    name = f"{'a new branch, ' if started.created else ''}{started.branch}, bound to {state.id}"
    if started.worktree:
        lines = [inert(f"Made a worktree on {name}."), inert(f"Next: cd {shlex.quote(started.worktree)}")]
    else:
        lines = [inert(f"Switched to {name}."), *next_line(env.ink, state)]
    env.reply(lambda: {"goal": state.id, **started._asdict()}, lambda: lines)
    suggest_hooks(env)
