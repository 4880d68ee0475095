from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Reason
from gitgoal.cli.status_change import reply_status
from gitgoal.goals.lifecycle import abandon

SECTION = "Status"


def command(
    env: Writing,
    goal: GoalName = None,
    reason: Reason = "",
    # Ignored. Scripts for 0.1.0, where `cancel` and `clear` asked before deleting, still pass it.
    yes: Annotated[bool, Option("--yes", "-y", hidden=True)] = False,
) -> None:
    """Give up on a goal, and keep its record. Aliases: cancel, clear."""
    reply_status(env, abandon(env.ws, goal, reason))
