from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.tracker.leftovers import outdated
from gitgoal.tracker.resolve import current_or_latest
from gitgoal.views.data import show_json
from gitgoal.views.goal import show

SECTION = "Goals"


def command(env: Env, goal: GoalName = None) -> None:
    """Show a goal: its key results, budget, notes and next step.

    With no goal open, shows the one that ended last.
    """
    state = current_or_latest(env.ws, goal, reading=True)
    stale, old = env.stale(state), outdated(env.ws, state)
    env.reply(
        lambda: show_json(state, stale is not None, old), lambda: show(env.ink, state, stale, old), page=True
    )
