"""Driving `git bisect run`."""

import os
import subprocess
from collections.abc import Callable, Sequence

from gitgoal.git.commits import Commit, commit_named, log
from gitgoal.git.repo import NO_HOOKS, GitError, Repo, child_environment

GOOD, BAD, SKIP = 0, 1, 125
"""What `git bisect run` wants to hear."""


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
    suspects = log(worktree, "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--")
    skipped = worktree.git("rev-parse", "--glob=refs/bisect/skip-*").split()
    if len([commit for commit in suspects if commit.id not in skipped]) != 1:
        raise GitError(f"git bisect stopped: {''.join(said[-3:]).strip()}")
    return suspects
