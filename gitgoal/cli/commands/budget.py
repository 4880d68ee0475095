from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Limits
from gitgoal.goals.define import edit
from gitgoal.views.words import spending
from gitgoal.workspace.resolve import current

SECTION = "Agents"


def command(
    env: Writing,
    *,
    goal: GoalName = None,
    limits: Limits,
    clear: Annotated[bool, Option("--clear", help="Drop every budget that is not given here.")] = False,
) -> None:
    """Show or set what agents may spend on a goal. Changing it keeps the usage and starts nothing."""
    edits = {name: "" if clear and limit is None else limit for name, limit in limits._asdict().items()}
    if any(limit is not None for limit in edits.values()):
        state = edit(env.ws, goal, edits)
    else:
        state = current(env.ws, goal, reading=True)
    spent = spending(state.usage, state.goal.budget)
    line = f"Budget used: {spent}" if state.goal.budget.given() else f"No budget. Spent: {spent or 'nothing'}"
    env.reply_goal(state, lambda: [env.headline(state), line])
