from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Reason
from gitgoal.cli.status_change import reply_status
from gitgoal.goals.lifecycle import reopen

SECTION = "Status"


def command(env: Writing, goal: GoalName = None, reason: Reason = "") -> None:
    """Make a goal that has ended active again."""
    reply_status(env, reopen(env.ws, goal, reason))
