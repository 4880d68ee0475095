from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.model.errors import NoGoal
from gitgoal.tracker.resolve import current
from gitgoal.views.goal import status

SECTION = "Goals"


def command(env: Env, goal: GoalName = None) -> None:
    """Say where the current goal stands. This is what bare `git goal` does."""
    try:
        state = current(env.ws, goal, reading=True)
    except NoGoal as error:
        if goal or env.ws.caller.goal:
            raise
        message, hint = error.message, error.hint
        env.reply(
            lambda: {"goal": None, "reason": message}, lambda: [f"{message[0].upper()}{message[1:]}.", hint]
        )
        return
    env.reply_goal(state, lambda: status(env.ink, state, env.stale(state)), goal=state.id)
