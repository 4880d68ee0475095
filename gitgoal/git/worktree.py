"""A throwaway checkout of another commit, so that the user's own is never touched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from gitgoal.git.repo import NO_HOOKS, Repo


@contextmanager
def temporary_worktree(repo: Repo, commit: str) -> Iterator[Repo]:
    """A detached worktree at `commit`, outside the repository. It has none of the ignored files."""
    with TemporaryDirectory(prefix="git-goal-", ignore_cleanup_errors=True) as parent:
        folder = os.path.join(parent, os.path.basename(repo.root))
        repo.git(*NO_HOOKS, "worktree", "add", "--quiet", "--detach", "--", folder, commit)
        try:
            yield Repo.discover(folder)
        finally:
            repo.run("worktree", "remove", "--force", "--force", folder)
