"""The queue in the terminal."""

from collections.abc import Sequence

from gitgoal.model.state import GoalState
from gitgoal.model.text import one_line
from gitgoal.views.terminal.ink import fit, pad, width


def queue_lines(states: Sequence[GoalState], columns: int) -> list[str]:
    digits, column = len(str(len(states))), max((width(each.id) for each in states), default=0)
    return [
        fit(f"{position:>{digits}}. {pad(each.id, column)}  {one_line(each.goal.title)}", columns)
        for position, each in enumerate(states, 1)
    ]
