from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Reason
from gitgoal.cli.status_change import reply_status
from gitgoal.goals.lifecycle import pause

SECTION = "Status"


def command(env: Writing, goal: GoalName = None, reason: Reason = "") -> None:
    """Pause a goal, and stop any run that is working on it."""
    reply_status(env, pause(env.ws, goal, reason))
