"""Runs inside the user's pytest, from Python 3.6 on, and writes down each test's outcome.

It is copied to a folder of its own, so it imports nothing of ours. It must never fail a run.
"""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

_HERE = os.path.dirname(__file__)
_unclaimed = [_HERE]


def _hide() -> None:
    """Put the paths back as they were, so that a pytest which the tests start knows nothing of us."""
    sys.path[:] = [path for path in sys.path if path != _HERE]
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if _HERE not in paths:
        _unclaimed.clear()  # A worker of pytest-xdist, which reports to the process that started it.
    elif len(paths) > 1:
        os.environ["PYTHONPATH"] = os.pathsep.join(path for path in paths if path != _HERE)
    else:
        del os.environ["PYTHONPATH"]


class _Recorder:
    def __init__(self, path: str) -> None:
        self._path = path
        self._outcomes: dict[str, tuple[str, str]] = {}

    def pytest_sessionstart(self) -> None:
        self._write("")  # It stays empty if the run dies.

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._note(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self._note(report)

    def pytest_sessionfinish(self) -> None:
        self._write(json.dumps([(name, *outcome) for name, outcome in self._outcomes.items()]))

    def _note(self, report: Any) -> None:
        name = report.nodeid or "."
        if self._outcomes.get(name, ("", ""))[0] != "failed":
            self._outcomes[name] = (report.outcome, _why(report) if report.failed else "")

    def _write(self, text: str) -> None:
        with suppress(OSError), open(self._path, "w", encoding="ascii") as file:
            file.write(text)


def _why(report: Any) -> str:
    with suppress(Exception):
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash:
            return str(crash.message)[:400]
        lines = str(report.longrepr).strip().splitlines()
        errors = [line[1:] for line in lines if line.startswith("E ")]
        return (errors or lines)[-1][:400]
    return ""


def pytest_configure(config: Any) -> None:
    if _unclaimed:
        path = os.path.join(_unclaimed.pop(), f"{time.time():.6f}-{os.getpid()}.json")
        config.pluginmanager.register(_Recorder(path))


if __name__ == "git_goal_pytest":
    _hide()
    del globals()["__file__"]  # An older coverage.py would take it for the file of this code.
