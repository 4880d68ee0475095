"""Which runs are going on in any worktree of this clone, and which were killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gitgoal.model.errors import GoalError
from gitgoal.model.text import digest
from gitgoal.store.files import Batch
from gitgoal.store.local import Local, Run

if TYPE_CHECKING:
    from gitgoal.store.lock import Lock


class Busy(GoalError):
    """Another run has the worktree."""


class Runs:
    """A run leaves a marker and holds a lock. A marker without its lock is a run that was killed."""

    def __init__(self, local: Local, root: str) -> None:
        self._local = local
        self._root = root

    def _lock(self, name: str) -> "Lock":
        from gitgoal.store.lock import lock_at

        return lock_at(self._local.run_lock(name))

    def _name(self, goal_id: str) -> str:
        return digest(f"{self._root}\0{goal_id}")

    def marked(self) -> dict[str, Run]:
        return self._local.runs.all()

    def live(self, goal_id: str | None = None) -> list[Run]:
        runs = self.marked().items()
        return [run for name, run in runs if goal_id in (None, run.goal) and self._lock(name).is_held()]

    def here(self) -> Run | None:
        """The run that is going on in this worktree. There is one at most."""
        return next((run for run in self.live() if run.root == self._root), None)

    def _dead(self, goal_id: str) -> Run | None:
        for name, run in self.marked().items():
            # A run that ends well removes its marker before it lets go of the lock, so look again.
            ours = (run.goal, run.root) == (goal_id, self._root)
            if ours and not self._lock(name).is_held() and name in self.marked():
                return run
        return None

    def killed(self, goal_id: str) -> str | None:
        """Why the goal counts as paused. A job is not held up: its next firing goes on."""
        run = self._dead(goal_id)
        return f"its run with {run.agent} was killed" if run and not run.job else None

    def cut_short(self, goal_id: str) -> bool:
        """Whether the goal's last run here died, perhaps in the middle of a turn."""
        return self._dead(goal_id) is not None

    def forget(self, goal_id: str, batch: Batch | None = None) -> None:
        if self._dead(goal_id):
            self._local.runs.delete(self._name(goal_id), batch)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Be the only run in this worktree."""
        lock = self._lock(digest(self._root))
        if not lock.acquire(0):
            raise Busy(
                "another run is working in this worktree",
                "Wait for it, stop it with `git goal pause`, or use another worktree.",
            )
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def running(self, run: Run) -> Iterator[None]:
        name = self._name(run.goal)
        with self._lock(name):
            self._local.runs.put(name, run)
            try:
                yield
            finally:
                self._local.runs.delete(name)
