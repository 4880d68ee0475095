from typing import Annotated

from typer import Argument

from gitgoal.cli.commands.link import SessionName
from gitgoal.cli.env import Env
from gitgoal.model.text import one_line

SECTION = "Agents"


def command(
    env: Env,
    goal: Annotated[str | None, Argument(metavar="[GOAL]", help="Default: whichever it has.")] = None,
    session: SessionName = None,
) -> None:
    """Let an agent session go from its goal. The goal stays as it is."""
    from gitgoal.session.links import unlink

    goal_id, unlinked = unlink(env.ws, goal, session)
    line = f"Unlinked the {unlinked.client or 'agent'} session {one_line(unlinked.id)} from {goal_id}."
    env.reply(lambda: {"goal": goal_id, "session": unlinked.id}, lambda: [line])
