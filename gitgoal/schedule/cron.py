"""Cron's times, and our lines in the user's crontab."""

import re
from datetime import datetime
from typing import Any

from gitgoal.model.errors import BadValue, GoalError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# cronsim also takes seconds, L, W and #, which cron does not.
_VALUE = r"(?:\d+|[a-z]{3})"
_TERM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/\d+)?|{_VALUE})"
_FIELD = rf"{_TERM}(?:,{_TERM})*"
_HINT = 'Give minute, hour, day, month and weekday, like "0 9 * * 1-5", or a word like @daily.'
_LONGEST_COMMAND = 990
_ELSEWHERE = "To install the job yourself, add --print crontab or --print github."


def parse_cron(text: str) -> str:
    from cronsim import CronSim, CronSimError

    times = " ".join(text.lower().split())
    times = _NICKNAMES.get(times, times)
    if not re.fullmatch(rf"{_FIELD}(?: {_FIELD}){{4}}", times, re.ASCII):
        raise BadValue(f"{text!r} is not a cron schedule", _HINT)
    try:
        next(CronSim(times, datetime.now()))
    except (CronSimError, StopIteration) as error:
        raise BadValue(f"{text!r} never comes round: {str(error).lower() or 'no such day'}", _HINT) from None
    return times


def next_time(times: str, now: float) -> float:
    from cronsim import CronSim

    return next(CronSim(times, datetime.fromtimestamp(now))).timestamp()


def crontab_line(times: str, command: str, job_id: str) -> str:
    if re.search(r"[\r\n]|\\%", command) or len(command.encode()) + len(_mark(job_id)) > _LONGEST_COMMAND:
        raise GoalError(
            "the command does not fit on a crontab line",
            f"Cron takes no line break, no \\% and at most {_LONGEST_COMMAND} bytes. Shorten it.",
        )
    # Cron reads a bare % as the end of the command.
    return f"{times} " + command.replace("%", r"\%") + _mark(job_id)


def _mark(job_id: str) -> str:
    return f" # git-goal {job_id}"


def installed_jobs() -> set[str]:
    """The jobs whose lines are in the crontab, and not commented out."""
    found = (re.fullmatch(r"\s*[^#\s].* # git-goal (\w+)", line) for line in _read().lines)
    return {each[1] for each in found if each}


def set_line(job_id: str, line: str | None) -> None:
    """Add, replace or remove the job's line."""
    tab = _read()
    lines = tab.lines[:-1] if tab.lines[-1:] == [""] else tab.lines
    wanted = [each for each in lines if not each.endswith(_mark(job_id))] + ([line] if line else [])
    if wanted != lines:
        tab.lines = wanted
        try:
            tab.write()
        except OSError as error:
            raise GoalError(f"the crontab could not be written: {error}", _ELSEWHERE) from None


def _read() -> Any:
    from crontab import CronTab

    class Verbatim(CronTab):  # type: ignore[misc]
        """The library rewrites the lines that it parses and disables the rest, so here it parses none."""

        __setattr__ = object.__setattr__

        def read(self, filename: str | None = None) -> None:
            self.cron_command = "crontab"  # The one on today's PATH, with no fallback.
            super().read(filename)

        def render(self, errors: bool = False) -> str:
            return "".join(f"{line}\n" for line in self.lines)

    try:
        return Verbatim(user=True)
    except (OSError, UnicodeDecodeError) as error:
        raise GoalError(f"the crontab could not be read: {str(error).strip()}", _ELSEWHERE) from None
