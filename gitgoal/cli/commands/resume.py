from collections.abc import Sequence
from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Reason
from gitgoal.cli.status_change import reply_status
from gitgoal.goals.lifecycle import resume

SECTION = "Status"


def command(
    env: Writing,
    goal: GoalName = None,
    reason: Reason = "",
    accept: Annotated[
        bool, Option("--accept", help="Accept changes to the pinned goal and to its tests.")
    ] = False,
) -> None:
    """Clear a pause or a blocker. This starts nothing."""
    if accept:
        env.ws.refuse_agent("accept a changed pin")

    def accepts(changes: Sequence[str]) -> bool:
        listed = "".join(f"  {change}\n" for change in changes)
        return accept or env.confirm(f"This changed after the work began:\n{listed}Accept it?")

    reply_status(env, resume(env.ws, goal, reason, accepts, accept_all=accept))
