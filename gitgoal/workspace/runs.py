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

    def marked(self) -> dict[str, Run]:
        return self._local.runs.all()

    def live(self, goal_id: str | None = None) -> list[Run]:
        runs = self.marked().items()
        return [run for name, run in runs if goal_id in (None, run.goal) and self._lock(name).is_held()]

    def here(self) -> Run | None:
        """The run that is going on in this worktree. There is one at most."""
        return next((run for run in self.live() if run.root == self._root), None)

    def occupied(self) -> bool:
        """Whether a run is going on here, or in a worktree whose work is about to land here."""
        works = {run.goal: self._local.work.get(run.goal) for run in self.live()}
        return bool(self.here()) or any(
            work and work.home == self._root and not work.stays for work in works.values()
        )

    def _dead(self, goal_id: str) -> str | None:
        for name, run in self.marked().items():
            # A run that ends well removes its marker before it lets go of the lock, so look again.
            if run.goal == goal_id and not self._lock(name).is_held() and name in self.marked():
                return name
        return None

    def killed(self, goal_id: str) -> str | None:
        """Why the goal counts as paused. A job is not held up: its next firing goes on."""
        run = self.marked().get(self._dead(goal_id) or "")
        return f"its run with {run.agent} was killed" if run and not run.job else None

    def cut_short(self, goal_id: str) -> bool:
        """Whether the goal's last run died, perhaps in the middle of a turn."""
        return self._dead(goal_id) is not None

    def forget(self, goal_id: str, batch: Batch | None = None) -> None:
        if name := self._dead(goal_id):
            self._local.runs.delete(name, batch)

    @contextmanager
    def alone(self, goal_id: str | None = None) -> Iterator[None]:
        """Be the only run that works for this checkout or, with `goal_id`, on that goal."""
        lock = self._lock(digest(goal_id or self._root))
        if not lock.acquire(0):
            raise Busy(
                f"another run is working {f'on {goal_id}' if goal_id else 'for this checkout'}",
                "Wait for it, or stop it with `git goal pause`. For another goal meanwhile, add --worktree.",
            )
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def running(self, run: Run) -> Iterator[None]:
        name = digest(f"{run.root}\0{run.goal}")
        with self._lock(name):
            self._local.runs.put(name, run)
            self.forget(run.goal)
            try:
                yield
            finally:
                self._local.runs.delete(name)
