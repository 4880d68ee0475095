"""Whether each test that ran at the start, or failed since, passes now."""

from collections.abc import Container, Sequence

from gitgoal.model.suite import Suite
from gitgoal.model.text import plural, some


def lost_tests(
    earlier: Sequence[Suite], now: Suite | None, removed: Container[str], *, rewritten: bool
) -> str | None:
    """`earlier` begins with the start's run. Tests that are gone may have been renamed or merged, if others
    are new: the replay then decides. Where the runner names only failures, `rewritten` must say so.
    """
    if not now:
        return "its tests no longer report any result"
    start, *since = earlier
    failing = [suite for suite in since if suite.counts.failed]
    if now.passed is not None and start.passed is not None:
        runs = [(start, {*start.passed, *start.failed}), *((suite, set(suite.failed)) for suite in failing)]
        for suite, wanted in runs:
            if skipped := sorted(wanted.intersection(now.skipped or ())):
                return f"{_ran_before(skipped)} skipped now"
            # node:test counts a helper file as a test that passes.
            gone = sorted(wanted.difference(now.passed, now.failed))
            gone = [name for name in gone if name not in removed or name in suite.failed]
            if gone and (suite.names or wanted).issuperset(now.passed):
                return f"{_ran_before(gone)} gone now"
        return None
    fewer = max(suite.counts.ran for suite in (start, *failing)) - now.counts.ran
    merged = rewritten and now.counts.ran and now.counts.skipped <= start.counts.skipped
    return f"{plural(fewer, 'test')} that ran before no longer ran" if fewer > 0 and not merged else None


def _ran_before(names: list[str]) -> str:
    return f"{some(names, 3)} ran before, and {'is' if len(names) == 1 else 'are'}"
