"""Showing which of a goal's commands is running."""

import sys
import threading
from collections.abc import Hashable
from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING

from gitgoal.measure.auditor import Watcher
from gitgoal.model.text import clip, one_line
from gitgoal.views.ci.log import without_log_commands

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class ProgressDisplay(Watcher):
    """On stderr: a spinner with the time taken at a terminal, and a line per command in a log."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet
        self._progress: Progress | None = None
        self._tasks: dict[Hashable, TaskID] = {}
        self._said: set[str] = set()
        self._place = ""
        self._turn = threading.Lock()  # With --jobs, several threads report.

    def moved_to(self, place: str) -> None:
        self._place = place and f" at {place}:"

    def began(self, key: Hashable, command: str) -> None:
        text = f"Running{self._place} {clip(one_line(command), 200)}"
        with self._turn:
            if sys.stderr.isatty():
                self._progress = self._progress or _spinner()
                self._tasks[key] = self._progress.add_task(clip(text, 68), total=None)
            elif not self._quiet and text not in self._said:
                self._said.add(text)
                print(without_log_commands(text), file=sys.stderr, flush=True)

    def ended(self, key: Hashable) -> None:
        with self._turn:
            if self._progress and key in self._tasks:
                self._progress.remove_task(self._tasks.pop(key))
            if not self._tasks:
                self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
        self._progress, self._tasks = None, {}


def _spinner() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    progress = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    progress.start()
    return progress


def progress_display(quiet: bool = False) -> AbstractContextManager[ProgressDisplay]:
    return closing(ProgressDisplay(quiet=quiet))
