"""Timing whole processes, and printing the results."""

import shlex
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

_STOPWATCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]


class Failed(Exception):
    pass


class Timing(NamedTuple):
    ms: float
    mb: float


class Job(NamedTuple):
    """A command to time. In `command`, `{n}` is the number of the run."""

    folder: Path
    command: str
    before: str = ""
    """Shell code to run first, untimed."""
    stdin: str = ""
    codes: tuple = (0,)

    def once(self, number):
        if self.before:
            shell(self.folder, self.before)
        words = shlex.split(self.command.replace("{n}", str(number)))
        done = subprocess.run(
            [*_STOPWATCH, *words], cwd=self.folder, input=self.stdin, capture_output=True, text=True
        )
        seconds, peak, code = done.stdout.split() or (0, 0, -1)
        # Hooks exit 0 whatever happens, and so does a write whose commit failed.
        if int(code) not in self.codes or "hook failed" in done.stderr or "not committed" in done.stderr:
            raise Failed(f"{self.command}: exit {code}: {done.stderr.strip()}")
        return Timing(float(seconds) * 1000, int(peak) / 2**20)


def shell(folder, code):
    done = subprocess.run(
        ["sh", "-ec", code], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise Failed(f"{code}: {done.stderr.strip()}")
    return done.stdout.strip()


def medians(runs, *jobs):
    """The jobs take turns, so that a busy moment slows them all. The first round only warms caches."""
    rounds = [[job.once(number) for job in jobs] for number in range(runs + 1)][1:]
    return [Timing(*map(statistics.median, zip(*each, strict=True))) for each in zip(*rounds, strict=True)]


class Table:
    """Markdown, a row at a time."""

    def __init__(self, title, **widths):
        self._widths = list(widths.values())
        print(f"\n## {title}\n")
        self.row(*(name.replace("_", " ") for name in widths))
        self.row(*("-" * abs(width) if width > 0 else "-" * (-width - 1) + ":" for width in self._widths))

    def row(self, *cells):
        padded = [
            str(cell).ljust(width) if width > 0 else str(cell).rjust(-width)
            for cell, width in zip(cells, self._widths, strict=False)
        ]
        print(f"| {' | '.join(padded)} |", flush=True)
