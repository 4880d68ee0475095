import os
import re
import sys
import time
from importlib import import_module
from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.model.errors import BadValue
from gitgoal.model.text import one_line, plural
from gitgoal.model.values import DAY, fold, parse_duration, parse_time

SECTION = "Reports"
_FORMATS = {"markdown": "markdown", "md": "markdown", "html": "html", "htm": "html", "csv": "csv"}


def command(
    env: Env,
    form: Annotated[
        str | None,
        Option(
            "--format", metavar="FORMAT", help="markdown, html or csv. Default: by -o's ending, or markdown."
        ),
    ] = None,
    since: Annotated[
        str, Option(metavar="DATE", help="When the period starts: a date, or a time ago like 2w.")
    ] = "7d",
    output: Annotated[str | None, Option("-o", "--output", metavar="FILE", help="Write it here.")] = None,
    everything: Annotated[bool, Option("--all", "-a", help="Include goals that ended earlier.")] = False,
) -> None:
    """Write an update: what moved, what is blocked or stale, what agents spent."""
    from gitgoal.views.json.report import report_json
    from gitgoal.views.report import Report

    output = None if output == "-" else output
    chosen = _format(form, output)
    report = Report(env.ws, _start(since), everything=everything)
    wanted = output or form or not env.json
    text: str = import_module(f"gitgoal.views.{chosen}.report").render(report) if wanted else ""
    if output:
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        _write(output, text, "utf-8-sig" if chosen == "csv" and not text.isascii() else "utf-8")
        said = f"Wrote a report on {plural(len(report.entries), 'goal')} to {one_line(output)}"
        env.reply(lambda: report_json(report) | {"file": output}, lambda: [said])
    elif env.json:
        env.reply(lambda: report_json(report) | ({"text": text} if text else {}), list)
    else:
        sys.stdout.write(text)


def _format(form: str | None, output: str | None) -> str:
    if form is None:
        return _FORMATS.get(os.path.splitext(output or "")[1][1:].lower(), "markdown")
    if form.lower() not in _FORMATS:
        raise BadValue(f"{form!r} is not a report format", "Choose from: markdown, html, csv")
    return _FORMATS[form.lower()]


def _start(since: str) -> float:
    now = time.time()
    ago = re.fullmatch(r"([\d.]+ ?(?:h|hours?|d|days?|w|weeks?))(?: ago)?", fold(since).lower())
    start = max(0, now - parse_duration(ago[1])) if ago else parse_time(since)
    # East of Greenwich, today's date has not yet begun in UTC.
    if start > now + DAY:
        raise BadValue(f"--since {since} is in the future", "Give a past date, or a time ago such as 7d.")
    return start


def _write(path: str, text: str, encoding: str) -> None:
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w", encoding=encoding, errors="replace", newline="") as file:
        file.write(text)
