"""What each field of a goal or key result may hold. Files and flags are both read through here."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gitgoal.model.errors import BadValue
from gitgoal.model.goal import COMPARISON, RISKS, KeyResult, Risk, Target, parse_target
from gitgoal.model.status import STATUSES, Status
from gitgoal.model.text import parse_id
from gitgoal.model.values import (
    fold,
    parse_amount,
    parse_bool,
    parse_count,
    parse_date,
    parse_duration,
    parse_figure,
    parse_quantity,
    parse_time,
)

MAX_KEY_RESULTS = 500
MAX_REPEAT = 1000

_T = TypeVar("_T")
_STATUS_WORDS: dict[str, Status] = {
    **{word.replace("_", " "): word for word in STATUSES if word != "budget_limited"},
    **dict.fromkeys(("done", "complete", "finished", "achieved"), "completed"),
    **dict.fromkeys(("open", "in progress"), "active"),
    **dict.fromkeys(("cancelled", "canceled", "dropped"), "abandoned"),
}


def _words(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", fold(text).lower()))


def parse_status(text: str) -> Status:
    if _words(text) not in _STATUS_WORDS:
        raise BadValue(f"{text!r} is not a status", "Use queued, active, completed, closed or abandoned.")
    return _STATUS_WORDS[_words(text)]


def parse_risk(text: str) -> Risk:
    risk = _words(text).replace(" ", "-").replace("readonly", "read-only")
    if risk not in RISKS:
        raise BadValue(f"{text!r} is not a risk level", "Use read-only, edit or full.")
    return risk


def parse_pathspec(text: str) -> str:
    path = re.sub(r"^:(\([^)]*\)|[!^/]+)", "", text.strip())
    if path.startswith("/") or ".." in path.split("/") or not text.strip():
        raise BadValue(f"{text!r} is not a path in the repository", "Write it from the root, like tests/")
    return text.strip()


def _per(text: str) -> str:
    if _words(text) not in ("turn", "day"):
        raise BadValue(f"a streak cannot count per {text!r}", "Use turn or day.")
    return _words(text)


def _pattern(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except re.error as error:
        raise BadValue(f"{text!r} is not a regular expression ({error})", r"Try: TOTAL.* (\d+)%") from None
    if groups != 1:
        raise BadValue(f"{text!r} has {groups} groups", r"Put one group around the number: TOTAL.* (\d+)%")
    return text


def _report(text: str) -> str:
    if not text.endswith((".xml", "/")):
        raise BadValue(f"{text!r} is no XML file or folder", "Write it like junit.xml, or like reports/")
    if text.startswith("/") or ".." in text.split("/"):
        raise BadValue(f"{text!r} is not a path in the repository", "Write it from the root, like junit.xml")
    return text


def _within(parse: Callable[[str], float], most: float = float("inf")) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not 0 < (value := parse(text)) <= most:
            limit = "" if most == float("inf") else f", up to {most:,}"
            raise BadValue(f"{text!r} is out of range", f"Write a number above 0{limit}.")
        return value

    return read


GOAL_FIELDS: dict[str, Callable[[str], Any]] = {
    "id": parse_id,
    "title": lambda text: " ".join(text.split()),
    "objective": lambda text: "\n".join(map(str.rstrip, re.split(r"\r\n?|\n", text))).strip(),
    "status": parse_status,
    "owner": str.strip,
    "created": parse_time,
    "start": parse_date,
    "due": parse_date,
    "parent": parse_id,
    "guard": parse_bool,
    "ongoing": parse_bool,
    "risk": parse_risk,
    "order": lambda text: parse_quantity(text)[0],
}
LIST_FIELDS: dict[str, Callable[[str], str]] = {
    "tags": str.strip,
    "scope": parse_pathspec,
    "protect": parse_pathspec,
    "holdout": parse_pathspec,
}
BUDGET_FIELDS: dict[str, Callable[[str], float]] = {
    "turns": parse_count,
    "output_tokens": parse_count,
    "seconds": parse_duration,
    "cost": parse_amount,
}
CODE_FIELDS = ("measure", "check", "pattern", "report")
_SIMPLE_KR_FIELDS: dict[str, Callable[[str], Any]] = {
    "id": parse_id,
    "measure": str,
    "check": str,
    "pattern": _pattern,
    "report": _report,
    "timeout": _within(parse_duration),
    "repeat": _within(parse_count, MAX_REPEAT),
    "weight": parse_amount,
    "streak": _within(parse_count),
    "per": _per,
}
KR_FIELDS = ("id", "from", "target", *list(_SIMPLE_KR_FIELDS)[1:], "tolerance")


class BadField(BadValue):
    def __init__(self, field: str, message: str, hint: str) -> None:
        super().__init__(f"{field}: {message}", hint)
        self.field = field


def in_unit(text: str, unit: str) -> float:
    """A number that is in `unit`, whether or not it says so."""
    value, given = parse_figure(text)
    # Against a target in MB, `300M` is no 300 million.
    letter = parse_quantity(text)[1].lower()
    shortened = not given and letter and unit.lower() in (f"{letter}b", f"{letter}ib")
    if shortened or (given and unit and given.lower().rstrip("s") != unit.lower().rstrip("s")):
        raise BadValue(f"{text!r} is not in the target's unit", f"Give it in {unit}.")
    return value


def _abbreviated(target: str) -> bool:
    amount = re.sub(COMPARISON, "", fold(target), count=1)
    return parse_figure(amount) != parse_quantity(amount)


def _target(text: str, start: float | None, *, measured: bool) -> Target:
    target = parse_target(text, start)
    if measured and not target.unit and _abbreviated(text):
        raise BadValue(
            f"{text!r} is ambiguous for a measure",
            f"Write the number as the command prints it: '{target}', or with a unit such as MB.",
        )
    return target


def build_key_result(default_id: str, text: str, box: bool | None, fields: Mapping[str, str]) -> KeyResult:
    def read(name: str, parse: Callable[[str], _T]) -> _T | None:
        try:
            return parse(fields[name]) if name in fields else None
        except BadValue as error:
            raise BadField(name, error.message, error.hint) from None

    values: dict[str, Any] = {"id": default_id}
    values |= {name: read(name, parse) for name, parse in _SIMPLE_KR_FIELDS.items() if name in fields}
    # A bare target takes its direction from `from`, which must then be in the target's unit.
    rough_start = read("from", lambda given: parse_figure(given)[0])
    target = read("target", lambda given: _target(given, rough_start, measured="measure" in fields))
    unit = target.unit if target else ""
    start = read("from", lambda given: in_unit(given, unit))
    if "tolerance" in fields:
        relative = values["relative_tolerance"] = fold(fields["tolerance"]).endswith("%") and unit != "%"
        noise_unit = "%" if relative else unit
        values["tolerance"] = read(
            "tolerance", lambda given: abs(in_unit(fold(given).lstrip("±"), noise_unit))
        )
    _refuse_contradictions(fields)
    return KeyResult(text=text, target=target, start=start, box=box, **values)


_NEEDS = {
    "measure": ("target", "Say what number is good enough, as in `target: >= 95`, or make it a check."),
    "pattern": ("measure", "Add the command whose output it reads, or remove it."),
    "report": ("check", "Add the command that writes it, or remove it."),
    "streak": ("check", "Add the command that must keep passing, or remove it."),
    "per": ("streak", "Add `streak: 7`, or remove it."),
}


def _refuse_contradictions(fields: Mapping[str, str]) -> None:
    for other in ("measure", "target"):
        if "check" in fields and other in fields:
            fix = "A check passes by its exit code. For a number, use measure with target."
            raise BadField("check", f"it cannot go with {other}", fix)
    for name, (needed, fix) in _NEEDS.items():
        if name in fields and needed not in fields:
            raise BadField(name, f"it needs a {needed}", fix)


def closing_comparison(text: str) -> tuple[str, str] | None:
    """Split `Coverage >= 95%` into its text and its target."""
    match = re.fullmatch(rf"(.*[^\s<>=＜＞＝-])\s*((?:{COMPARISON}|[＜＞]＝?|＝)[^<>=]+)", text.strip())
    if not match or not re.fullmatch(
        rf"(?:{COMPARISON})\s*[-+$€£¥]?[\d.,]+(?:[kKM] | ?)[^\s\d]*", fold(match[2])
    ):
        return None
    target = fold(match[2]) if _abbreviated(match[2]) else str(parse_target(match[2], None))
    return match[1].rstrip(" :"), target
