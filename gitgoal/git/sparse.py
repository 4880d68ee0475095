"""Tracked files that a worktree of ours goes without, while git takes them to be there."""

import os
from collections.abc import Collection

from gitgoal.git.repo import Repo, nul_separated
from gitgoal.git.snapshot import is_beyond_link


def hold_out(repo: Repo, paths: Collection[str]) -> None:
    """Their folders stay, for a command that names them."""
    for path in _mark(repo, paths, "--skip-worktree"):
        full = os.path.join(repo.root, path)
        if os.path.isfile(full) and not is_beyond_link(repo.root, path):
            os.unlink(full)


def bring_back(repo: Repo, paths: Collection[str]) -> None:
    if tracked := _mark(repo, paths, "--no-skip-worktree"):
        repo.git("checkout-index", "--force", "-z", "--stdin", stdin=nul_separated(tracked))


def _mark(repo: Repo, paths: Collection[str], flag: str) -> set[str]:
    tracked = set(paths).intersection(repo.paths("ls-files", "-z")) if paths else set()
    if tracked:
        repo.git("update-index", flag, "-z", "--stdin", stdin=nul_separated(tracked))
    return tracked
