"""Locks that the system releases when their process dies, so that none is ever stale."""

import os
import threading

from fasteners import InterProcessLock

from gitgoal.store.files import is_unwritable

_by_path: dict[str, "Lock"] = {}


class Lock:
    """Excludes other processes and other threads. The thread that holds it may take it again."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._threads = threading.RLock()
        self._processes = InterProcessLock(path)
        self._depth = 0

    def acquire(self, timeout: float | None = None) -> bool:
        if not self._threads.acquire(timeout=-1 if timeout is None else timeout):
            return False
        taken = False
        try:
            taken = self._depth > 0 or self._exclude_processes(timeout)
        finally:
            self._depth += taken
            if not taken:
                self._threads.release()
        return taken

    def _exclude_processes(self, timeout: float | None) -> bool:
        os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
        return bool(self._processes.acquire(blocking=timeout != 0, timeout=timeout))

    def release(self) -> None:
        self._depth -= 1
        if not self._depth and self._processes.acquired:
            self._processes.release()
        self._threads.release()

    def is_held(self) -> bool:
        """True also where there is no telling, in a sandbox that cannot write the git directory."""
        try:
            if self._depth or not self.acquire(0):
                return True
        except OSError as error:
            if is_unwritable(error):
                return True
            raise
        self.release()
        return False

    def __enter__(self) -> None:
        """Wait our turn. Two callers go on without one, and neither of them commits.

        One cannot write the git directory. The other is a commit's hook, for which the holder may be waiting.
        """
        try:
            if self.acquire(0 if "GIT_INDEX_FILE" in os.environ else None):
                return
        except OSError as error:
            if not is_unwritable(error):
                raise
        self._threads.acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self.release()


def lock_at(path: str) -> Lock:
    # One object per file: closing any handle on it would drop the whole process's lock.
    return _by_path.setdefault(path, Lock(path))
