"""Cron's times, and our lines in the user's crontab."""

import os
import re
import subprocess
from datetime import datetime
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from gitgoal.model.errors import BadValue, GoalError

if TYPE_CHECKING:
    from subprocess import CompletedProcess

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
# Vixie cron, cronie and macOS say the first, macOS after "crontab: ". BusyBox says the second.
_NO_TABLE = rb"(?m)^(?:\S+: )?(?:no crontab for .+|can't open '[^/]+': No such file or directory)$"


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
    found = (re.fullmatch(rb"\s*[^#\s].* # git-goal (\w+)", line) for line in _read_lines())
    return {each[1].decode() for each in found if each}


def set_line(job_id: str, line: str | None) -> None:
    """Add, replace or remove the job's line."""
    lines, mark = _read_lines(), os.fsencode(_mark(job_id))
    wanted = [each for each in lines if not each.endswith(mark)]
    if line:
        wanted.append(os.fsencode(line))
    if wanted != lines:
        _write_lines(wanted)


def _read_lines() -> list[bytes]:
    """Bytes, so that other lines are written back as they were, whatever their encoding."""
    done = _crontab("-l")
    if not done.returncode:
        return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []
    if not done.stdout and re.search(_NO_TABLE, done.stderr):
        return []
    raise GoalError(f"the crontab could not be read: {_complaint(done)}", _ELSEWHERE)


def _write_lines(lines: list[bytes]) -> None:
    with NamedTemporaryFile() as file:
        file.writelines(line + b"\n" for line in lines)
        file.flush()
        done = _crontab(file.name)
    if done.returncode:
        raise GoalError(f"the crontab could not be written: {_complaint(done)}", _ELSEWHERE)


def _crontab(argument: str) -> "CompletedProcess[bytes]":
    in_english = os.environ | {"LC_ALL": "C"}
    try:
        return subprocess.run(["crontab", argument], input=b"", capture_output=True, env=in_english)
    except OSError as error:
        raise GoalError(f"crontab could not be started: {error.strerror}", _ELSEWHERE) from None


def _complaint(done: "CompletedProcess[bytes]") -> str:
    return done.stderr.decode(errors="replace").strip() or f"exit {done.returncode}"
