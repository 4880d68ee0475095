"""Whether each test that ran at the start, or failed since, passes now."""

from collections.abc import Sequence

from gitgoal.model.suite import Suite
from gitgoal.model.text import plural, some


def lost_tests(earlier: Sequence[Suite], now: Suite | None) -> str | None:
    """`earlier` begins with the start's run. A test that is gone may have been renamed, if another is new."""
    if not now:
        return "its tests no longer report any result"
    start, *since = earlier
    failing = [suite for suite in since if suite.counts.failed]
    wanted = {*(start.passed or ()), *start.failed, *(name for suite in failing for name in suite.failed)}
    if now.passed is not None and start.passed is not None:
        if skipped := sorted(wanted.intersection(now.skipped or ())):
            return f"{some(skipped, 3)} ran before, and is skipped now"
        gone = sorted(wanted.difference(now.passed, now.failed))
        if len(gone) > len(set(now.passed) - wanted):
            return f"{some(gone, 3)} ran before, and is gone now"
        return None
    most = max(suite.counts.ran for suite in (start, *failing))
    return (
        f"{plural(most - now.counts.ran, 'test')} that ran before no longer ran"
        if now.counts.ran < most
        else None
    )
