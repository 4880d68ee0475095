from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.cli.git_hooks import suggest_hooks
from gitgoal.cli.options import RequiredGoal
from gitgoal.model.state import refuse_ended
from gitgoal.model.text import inert
from gitgoal.workspace.bindings import bind, bindings
from gitgoal.workspace.resolve import current

SECTION = "Branches and CI"


def command(
    env: Env,
    goal: RequiredGoal,
    branch: Annotated[str | None, Option(metavar="NAME", help="Default: the checked-out branch.")] = None,
) -> None:
    """Make a goal the current one on a branch."""
    state = current(env.ws, goal)
    refuse_ended(state)
    before = bindings(env.ws)
    branch = bind(env.ws, state.id, branch)
    previous = before.get(branch)
    instead = f", instead of {previous}" if previous not in (None, state.id) else ""
    data = {"goal": state.id, "branch": branch, "previous": previous}
    env.reply(lambda: data, lambda: [inert(f"Bound {branch} to {state.id}{instead}.")])
    suggest_hooks(env)
