"""Running today's commands on the code of earlier commits, away from the user's checkout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from gitgoal.checkout.environment import checkout_environment, run_setup
from gitgoal.git.commits import SKIP, Commit
from gitgoal.git.repo import NO_HOOKS, GitError, Repo
from gitgoal.git.snapshot import take_snapshot
from gitgoal.git.worktree import temporary_worktree
from gitgoal.measure.auditor import Auditor, Measurement
from gitgoal.model.goal import KeyResult
from gitgoal.model.scoring import UNKNOWN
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
    results: dict[str, dict[str, Any]]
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


class PastCode(NamedTuple):
    main: Repo
    worktree: Repo
    setup: str | None
    watcher: SampleWatcher

    def measure(self, commit: Commit, key_results: Sequence[KeyResult]) -> Sample:
        self.watcher.started(commit)
        sample = self._sample(commit, key_results)
        self.watcher.finished(sample)
        return sample

    def _sample(self, commit: Commit, key_results: Sequence[KeyResult]) -> Sample:
        folder, tree = self.worktree.root, ""
        try:
            self.worktree.git(*NO_HOOKS, "checkout", "--quiet", "--force", "--detach", commit.id, "--")
            # Ignored files too: a report or a build left by one commit would pass for the next one's.
            self.worktree.git("clean", "--quiet", "-ffdx")
            tree = take_snapshot(self.worktree).tree()
            failure = run_setup(self.main, folder, self.setup)
        except GitError as error:
            failure = f"it cannot be checked out: {one_line(error.message)}"
        if failure:
            return Sample(commit, tree, {}, {kr.id: failure for kr in key_results})
        auditor = Auditor(folder, env=checkout_environment(self.main, folder))
        sample = Sample(commit, tree, {}, {})
        for kr, measurement in auditor.measure_all(key_results).items():
            if reason := _why_unmeasured(measurement):
                sample.skipped[kr.id] = reason
            else:
                sample.results[kr.id] = measurement.result
        return sample


def _why_unmeasured(measurement: Measurement) -> str | None:
    result = measurement.result
    reason = result["reason"] if result["state"] == UNKNOWN else _DID_NOT_RUN.get(result["exit"])
    said = clip(one_line(measurement.output.strip().rpartition("\n")[2]), 120)
    return f"{reason}: {said}" if reason and said and not measurement.missing_tool else reason


@contextmanager
def past_code(repo: Repo, setup: str | None, watcher: SampleWatcher) -> Iterator[PastCode]:
    """`setup` runs before each commit's commands; None stands for `git config goal.setup`."""
    with temporary_worktree(repo, "HEAD") as worktree:
        yield PastCode(repo, worktree, setup, watcher)
