"""How long agents may go on by themselves: the one rule for a run and for an attached session."""

from collections.abc import Collection
from typing import NamedTuple

from gitgoal.model.goal import Usage
from gitgoal.model.text import plural
from gitgoal.model.values import format_duration

DEFAULT_TURNS = 25
DEFAULT_SECONDS = 8 * 3600


class RunLimits(NamedTuple):
    """None is no limit."""

    turns: int | None = None
    seconds: float | None = None

    def or_defaults(self, budget: Usage, reported: Collection[str]) -> "RunLimits":
        """The defaults fill in, unless a budget is sure to end the work. The agent reports `reported`."""
        budgets = budget.given().keys()
        if budgets and budgets <= {"turns", "seconds", *reported}:
            return self
        return RunLimits(self.turns or DEFAULT_TURNS, self.seconds or DEFAULT_SECONDS)

    def reached(self, turns: int, seconds: float) -> str | None:
        """The limit that this much work reaches, in words."""
        if self.turns is not None and turns >= self.turns:
            return plural(self.turns, "turn")
        if self.seconds is not None and seconds >= self.seconds:
            return format_duration(self.seconds)
        return None

    def less(self, turns: int, seconds: float) -> "RunLimits":
        return RunLimits(self.turns and self.turns - turns, self.seconds and self.seconds - seconds)
