"""What one run of a check says of its tests."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitgoal.model.event import Result


class Counts(NamedTuple):
    passed: int
    failed: int
    """With each file that could not be loaded as one."""
    skipped: int

    @classmethod
    def of(cls, result: Result) -> "Counts | None":
        given = result.get("tests")
        # An event is a file that anyone can edit.
        if not isinstance(given, dict):
            return None
        numbers = [each for each in map(given.get, cls._fields) if type(each) is int and each >= 0]
        return cls(*numbers) if len(numbers) == len(cls._fields) else None

    @property
    def ran(self) -> int:
        return self.passed + self.failed

    def fixed_since(self, before: "Counts") -> int:
        """A failure that went with no pass in its place was deleted, skipped or never reached."""
        return max(0, min(before.failed - self.failed, self.passed - before.passed))

    def in_words(self, before: "Counts | None" = None) -> str:
        """`8 of 476 failing, down from 38`."""
        now = f"{self.failed:,} of {self.ran:,} failing"
        if not before or not before.failed or before.failed == self.failed:
            return now
        if self.failed > before.failed:
            return f"{now}, up from {before.failed:,}"
        if self.fixed_since(before):
            return f"{now}, down from {before.failed:,}"
        return f"{now}, was {before.failed:,} of {before.ran:,}"


class Suite(NamedTuple):
    counts: Counts
    failed: Mapping[str, str]
    """Each failure that the runner named, with one line on why."""
    passed: Sequence[str] | None = None
    skipped: Sequence[str] | None = None
    """Both are None where the runner only counts them."""

    @property
    def names(self) -> frozenset[str] | None:
        """Every test, or None where the runner names only those that failed."""
        if self.passed is None or self.skipped is None:
            return None
        return frozenset((*self.passed, *self.failed, *self.skipped))
