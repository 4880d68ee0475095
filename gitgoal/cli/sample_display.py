"""Showing which past commit is being measured."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from gitgoal.git.commits import Commit
from gitgoal.history.sampler import Sample, SampleWatcher
from gitgoal.model.text import clip, one_line
from gitgoal.views.terminal.samples import sample_line


class _Display(SampleWatcher):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("", total=None)

    def planned(self, total: int, done: int) -> None:
        self._progress.update(self._task, total=total, completed=done)
        if done:
            self._progress.console.out(f"Going on from an earlier run, which measured {done} of {total}.")

    def started(self, commit: Commit) -> None:
        self._progress.update(self._task, description=f"{commit.short} {clip(one_line(commit.subject), 30)}")

    def finished(self, sample: Sample) -> None:
        self._progress.console.out(sample_line(sample))
        self._progress.advance(self._task)


@contextmanager
def sample_display(quiet: bool) -> Iterator[SampleWatcher]:
    """On stderr: a line for each commit and, at a terminal, a bar. `quiet` silences a log."""
    terminal = sys.stderr.isatty()
    columns = (
        BarColumn(24),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True, highlight=False, quiet=quiet and not terminal)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not terminal
    ) as bar:
        yield _Display(bar)
