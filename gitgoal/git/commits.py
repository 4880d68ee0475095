"""Commits to measure: the main line of history, and a bisection of it."""

import os
import subprocess
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitgoal.git.repo import NO_HOOKS, GitError, Repo, child_environment
from gitgoal.git.snapshot import CODE
from gitgoal.model.errors import BadValue

GOOD, BAD, SKIP = 0, 1, 125
"""What `git bisect run` wants to hear."""


class Commit(NamedTuple):
    id: str
    at: float
    """When it was committed, which unlike the author's date follows the order of history."""
    author: str
    subject: str

    @property
    def short(self) -> str:
        return self.id[:7]


def _log(repo: Repo, *selection: str) -> list[Commit]:
    options = ("-z", "--no-show-signature", "--no-patch", "--encoding=UTF-8", "--format=%H%n%ct%n%an%n%s")
    records = (record.split("\n", 3) for record in repo.paths("log", *options, *selection))
    return [Commit(commit, float(at or 0), author, subject) for commit, at, author, subject in records]


def commit_named(repo: Repo, revision: str) -> Commit:
    commit = repo.commit_id(revision)
    if not commit:
        fetch = " This clone is shallow: git fetch --unshallow" if is_shallow(repo) else ""
        raise BadValue(f"there is no commit {revision!r}", f"Name a commit, a tag or a branch.{fetch}")
    return _log(repo, "-1", commit, "--")[0]


def is_shallow(repo: Repo) -> bool:
    return repo.ask("rev-parse", "--is-shallow-repository") == "true"


def is_ancestor(repo: Repo, earlier: str, later: str) -> bool:
    return repo.ask("merge-base", "--is-ancestor", "--end-of-options", earlier, later) is not None


def main_line(repo: Repo, tip: str, after: str | None = None) -> list[Commit]:
    """The first-parent commits that change more than `.goals/`, newest first."""
    return _log(repo, "--first-parent", tip, *([f"^{after}"] if after else []), "--", *CODE)


def run_bisect(worktree: Repo, good: str, bad: str, verdict: Callable[[Commit], int]) -> Sequence[Commit]:
    """The first bad commit or, where skipped commits hide it, all that it could be. Newest first.

    The script that git runs only passes the question on to us, so measuring stays in this process.
    """
    worktree.git(*NO_HOOKS, "bisect", "start", "--no-checkout", bad, good, "--")
    question = os.urandom(8).hex()
    script = f'printf "\\n%s\\n" {question}; read -r code || exit 255; exit "$code"'
    said = []
    with subprocess.Popen(
        ["git", *NO_HOOKS, "bisect", "run", "sh", "-c", script],
        cwd=worktree.root,
        env=child_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as git:
        assert git.stdin and git.stdout
        for line in git.stdout:
            if line.strip() == question:
                print(verdict(commit_named(worktree, "BISECT_HEAD")), file=git.stdin, flush=True)
            else:
                said.append(line)
    suspects = _log(worktree, "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--")
    skipped = worktree.git("rev-parse", "--glob=refs/bisect/skip-*").split()
    if len([commit for commit in suspects if commit.id not in skipped]) != 1:
        raise GitError(f"git bisect stopped: {''.join(said[-3:]).strip()}")
    return suspects
