"""Putting tests together into a suite."""

from collections.abc import Iterable, Sequence
from typing import Literal

from gitgoal.model.suite import Counts, Suite
from gitgoal.model.text import clip, one_line

Outcome = Literal["passed", "failed", "skipped"]
Case = tuple[str, Outcome, str]
"""A test's name, its outcome, and why if it failed."""

_REASON = 200


def named(cases: Iterable[Case]) -> Suite:
    """From a runner that names every test. A name that comes again is numbered, since it is another test."""
    seen: dict[str, int] = {}
    failed: dict[str, str] = {}
    others: dict[str, list[str]] = {"passed": [], "skipped": []}
    for title, outcome, why in cases:
        name = title
        while name in seen:
            seen[title] += 1
            name = f"{title} ({seen[title]})"
        seen[name] = 1
        if outcome == "failed":
            failed[name] = clip(one_line(why.lstrip()[: 2 * _REASON].partition("\n")[0]), _REASON)
        else:
            others[outcome].append(name)
    passed, skipped = others.values()
    return Suite(Counts(len(passed), len(failed), len(skipped)), failed, passed, skipped)


def counted(counts: Counts, failures: Iterable[tuple[str, str]]) -> Suite | None:
    """From a runner that names only failures. More names than failures means that some are not its own."""
    failed = named((name, "failed", why) for name, why in failures).failed
    return Suite(counts, failed) if len(failed) <= counts.failed and min(counts) >= 0 else None


def together(suites: Sequence[Suite]) -> Suite | None:
    if len(suites) < 2:
        return suites[0] if suites else None
    cases: list[Case] = []
    for suite in suites:
        cases += [(name, "failed", why) for name, why in suite.failed.items()]
        cases += [(name, "passed", "") for name in suite.passed or ()]
        cases += [(name, "skipped", "") for name in suite.skipped or ()]
    whole = named(cases)
    if all(suite.passed is not None for suite in suites):
        return whole
    return Suite(Counts(*map(sum, zip(*(suite.counts for suite in suites), strict=True))), whole.failed)
