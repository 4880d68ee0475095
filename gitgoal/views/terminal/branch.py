"""The line that git shows on switching to a bound branch."""

from gitgoal.model.state import GoalState
from gitgoal.model.text import one_line
from gitgoal.views.terminal.columns import fit
from gitgoal.views.terminal.goal import headline
from gitgoal.views.terminal.ink import Ink


def switch_line(ink: Ink, goal_id: str, state: GoalState | None, *, new: bool) -> str:
    label = "Bound to goal" if new else "Goal"
    if not state:
        return f"{label}: {one_line(goal_id)}, which is not in this checkout"
    title = "" if state.goal.title == goal_id else fit(one_line(state.goal.title), 60)
    return f"{label}: {headline(ink, state)}  {title}".rstrip()
