"""The queue in the terminal."""

from collections.abc import Sequence

from gitgoal.model.state import GoalState
from gitgoal.model.text import one_line
from gitgoal.views.terminal.columns import aligned, fit


def queue_lines(states: Sequence[GoalState], columns: int) -> list[str]:
    digits = len(str(len(states)))
    rows = [(f"{n:>{digits}}. {each.id}", one_line(each.goal.title)) for n, each in enumerate(states, 1)]
    return [fit(line, columns) for line in aligned(rows)]
