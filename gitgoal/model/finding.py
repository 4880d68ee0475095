"""Something that an assessment or a comparison has to tell."""

from collections.abc import Container, Iterable
from typing import NamedTuple

ALLOWABLE = ("regression", "goalpost", "unverified", "unknown", "guard")
FAILING = ("broken", *ALLOWABLE, "unmet")
"""The kinds that fail a job, gravest first."""
REPORTED = ("tests", "drift", "changed")


class Finding(NamedTuple):
    goal: str
    kind: str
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
    return sorted(settled, key=lambda each: (not each.fails, (*FAILING, *REPORTED).index(each.kind)))
