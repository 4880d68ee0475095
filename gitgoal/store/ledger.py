"""What this clone's turns have spent, shared by its worktrees, so that no revert or crash refunds it."""

from collections.abc import Mapping

from gitgoal.model.goal import Goal
from gitgoal.store.local import Local


class Ledger:
    def __init__(self, local: Local) -> None:
        self._journal = local.ledger

    def note(self, goal: Goal, turn_id: str, usage: Mapping[str, float]) -> None:
        """Say what a turn has spent so far. Its last note counts."""
        self._journal.append(goal.id, (goal.created, turn_id, dict(usage)))

    def turns(self, goal: Goal) -> dict[str, Mapping[str, float]]:
        # A removed goal's id can be taken again; its time of creation tells the two apart.
        return {turn: usage for created, turn, usage in self._journal.get(goal.id) if created == goal.created}
