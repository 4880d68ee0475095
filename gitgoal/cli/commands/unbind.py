from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.model.text import inert
from gitgoal.workspace.bindings import unbind

SECTION = "Branches and CI"


def command(
    env: Env,
    branch: Annotated[str | None, Option(metavar="NAME", help="Default: the checked-out branch.")] = None,
) -> None:
    """Free a branch from its goal, until you bind it again."""
    branch, previous = unbind(env.ws, branch)
    said = f"Unbound {branch} from {previous}." if previous else f"{branch} is not bound to a goal."
    env.reply(lambda: {"goal": None, "branch": branch, "previous": previous}, lambda: [inert(said)])
