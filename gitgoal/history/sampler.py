"""Running today's commands on the code of earlier commits, away from the user's checkout."""

from collections.abc import Sequence
from typing import NamedTuple

from gitgoal.checkout.checkout import Checkout, SetupFailed
from gitgoal.git.bisect import SKIP
from gitgoal.git.commits import Commit
from gitgoal.git.repo import GitError
from gitgoal.git.snapshot import take_snapshot
from gitgoal.git.worktree import force_checkout
from gitgoal.measure.auditor import Measurement
from gitgoal.model.event import Result
from gitgoal.model.goal import KeyResult
from gitgoal.model.status import UNKNOWN
from gitgoal.model.text import clip, one_line

# A check that an old commit does not have yet has not failed there.
_DID_NOT_RUN = {
    SKIP: "the command asked to skip it (exit 125)",
    126: "the command cannot be run (exit 126)",
    127: "the command was not found (exit 127)",
}


class Sample(NamedTuple):
    commit: Commit
    tree: str
    results: dict[str, Result]
    """By key result, as an evidence event holds them."""
    skipped: dict[str, str]
    """Why each of the others has none. This may quote a command's output, so it never enters a commit."""


class SampleWatcher:
    """Told of each commit as it is measured; a front end overrides this to show progress."""

    def planned(self, total: int, done: int) -> None:
        """There are `total` commits to measure, and an earlier run has `done` of them."""

    def started(self, commit: Commit) -> None:
        """`commit` is about to be measured."""

    def finished(self, sample: Sample) -> None:
        """The commit has its results, or its reasons for having none."""


class Sampler(NamedTuple):
    checkout: Checkout
    watcher: SampleWatcher

    def measure(self, commit: Commit, key_results: Sequence[KeyResult]) -> Sample:
        self.watcher.started(commit)
        sample = self._sample(commit, key_results)
        self.watcher.finished(sample)
        return sample

    def _sample(self, commit: Commit, key_results: Sequence[KeyResult]) -> Sample:
        repo, tree = self.checkout.repo, ""
        try:
            # Ignored files go too: a report or a build left by one commit would pass for the next one's.
            force_checkout(repo, commit.id)
            tree = take_snapshot(repo).tree()
            self.checkout.prepare(past=key_results)
        except (GitError, SetupFailed) as error:
            stage = "it cannot be checked out: " if isinstance(error, GitError) else ""
            return Sample(commit, tree, {}, {kr.id: stage + one_line(error.message) for kr in key_results})
        measurements, unfit = self.checkout.measure(key_results)
        sample = Sample(commit, tree, {}, {})
        for kr in key_results:
            reason = _why_unmeasured(measurements[kr]) if kr in measurements else None
            if reason := reason or unfit.get(kr):
                sample.skipped[kr.id] = reason
            else:
                sample.results[kr.id] = measurements[kr].result
        return sample


def _why_unmeasured(measurement: Measurement) -> str | None:
    result = measurement.result
    reason = result["reason"] if result["state"] == UNKNOWN else _DID_NOT_RUN.get(result["exit"])
    said = clip(one_line(measurement.output.strip().rpartition("\n")[2]), 120)
    return f"{reason}: {said}" if reason and said and not measurement.missing_tool else reason
