"""What this clone's turns have spent, shared by its worktrees, so that no revert or crash refunds it."""

from collections.abc import Mapping

from gitgoal.model.goal import Goal
from gitgoal.store.files import Local, list_folder


class Ledger:
    def __init__(self, shared: Local) -> None:
        self._shared = shared

    def note(self, goal: Goal, turn_id: str, usage: Mapping[str, float]) -> None:
        """Say what a turn has spent so far. Its last note counts."""
        self._shared.append(f"ledger/{goal.id}", [goal.created, turn_id, dict(usage)])

    def turns(self, goal: Goal) -> dict[str, Mapping[str, float]]:
        # A removed goal's id can be taken again; its time of creation tells the two apart.
        records = self._shared.records(f"ledger/{goal.id}")
        return {turn_id: usage for created, turn_id, usage in records if created == goal.created}

    def goal_ids(self) -> set[str]:
        return {name.removesuffix(".jsonl") for name in list_folder(self._shared.path("ledger"))}
