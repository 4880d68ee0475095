from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName
from gitgoal.cli.progress_display import progress_display
from gitgoal.views.terminal.run import landing_lines

SECTION = "Agents"


def command(
    env: Writing,
    goal: GoalName = None,
    squash: Annotated[
        bool, Option("--squash", help="Make one commit, which says what was achieved.")
    ] = False,
) -> int:
    """Bring the work that a run left on its branch to the branch that it started from.

    Exits 3 if it cannot land cleanly, and then changes nothing.
    """
    from gitgoal.run.land import land_goal

    with progress_display(env.json) as display:
        state, landing = land_goal(env.ws, goal, display, squash=squash)
    env.reply_goal(
        state,
        lambda: [*landing_lines(env.ink, state, landing), env.headline(state)],
        landing=landing._asdict(),
    )
    return 3 if landing.how == "stuck" else 0
