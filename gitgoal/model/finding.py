"""Something that an assessment or a comparison has to tell."""

from collections.abc import Container, Iterable
from typing import Literal, NamedTuple, get_args

Kind = Literal[
    "broken",
    "regression",
    "goalpost",
    "unearned",
    "unverified",
    "unknown",
    "guard",
    "unmet",
    "drift",
    "changed",
]
"""Gravest first."""
ALLOWABLE: tuple[Kind, ...] = ("regression", "goalpost", "unearned", "unverified", "unknown", "guard")


class Finding(NamedTuple):
    goal: str
    kind: Kind
    detail: str
    fails: bool = True
    kr: str | None = None
    file: str | None = None
    """Where to look, if not in the goal's own file."""
    line: int | None = None
    allowed: bool = False
    """It would fail, but its kind was accepted."""


def settle(findings: Iterable[Finding], allow: Container[str] = ()) -> list[Finding]:
    """The findings with `allow` applied, gravest first."""
    settled = [
        each._replace(fails=False, allowed=True) if each.fails and each.kind in allow else each
        for each in findings
    ]
    return sorted(settled, key=lambda each: (not each.fails, get_args(Kind).index(each.kind)))
