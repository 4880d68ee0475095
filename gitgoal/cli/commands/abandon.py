from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Reason
from gitgoal.cli.status_change import reply_status
from gitgoal.goals.lifecycle import abandon

SECTION = "Status"


def command(env: Writing, goal: GoalName = None, reason: Reason = "") -> None:
    """Give up on a goal, and keep its record."""
    reply_status(env, abandon(env.ws, goal, reason))
