"""Showing which of a goal's commands is running."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gitgoal.audit.measure import Measurement, Watcher
from gitgoal.model.goal import KeyResult
from gitgoal.model.text import clip, one_line

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class ProgressDisplay(Watcher):
    """On stderr: a spinner with the time taken at a terminal, and a line per command in a log."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet
        self._progress: Progress | None = None
        self._tasks: dict[KeyResult, TaskID] = {}
        self._said: set[str] = set()

    def started(self, kr: KeyResult) -> None:
        text = f"Running {clip(one_line(kr.command or ''), 200)}"
        if sys.stderr.isatty():
            self._progress = self._progress or _spinner()
            self._tasks[kr] = self._progress.add_task(clip(text, 68), total=None)
        elif not self._quiet and text not in self._said:
            self._said.add(text)
            print(text, file=sys.stderr, flush=True)

    def finished(self, kr: KeyResult, measurement: Measurement) -> None:
        if self._progress and kr in self._tasks:
            self._progress.remove_task(self._tasks.pop(kr))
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


@contextmanager
def progress_display(quiet: bool = False) -> Iterator[ProgressDisplay]:
    display = ProgressDisplay(quiet=quiet)
    try:
        yield display
    finally:
        display.close()
