"""Taking code off a branch of our own without losing it. Never call this in a user's checkout."""

import os
import shutil
from collections.abc import Iterable

from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import CODE


def rewind_code(repo: Repo, base: str, ref: str) -> list[str]:
    """Keep HEAD under `ref`, and put the branch and its code back to `base`.

    `.goals/` stays as it is on disk. Returns its paths that were committed since `base`.
    """
    repo.git("update-ref", ref, "HEAD")
    kept = repo.paths("diff", "--name-only", "--no-renames", "-z", base, "HEAD", "--", ".goals")
    repo.git("reset", "--quiet", "--soft", base)
    if (
        repo.run("diff", "--quiet", base, "--", *CODE).returncode
        or repo.run("diff", "--quiet", "--cached", "--", *CODE).returncode
    ):
        repo.git("restore", f"--source={base}", "--staged", "--worktree", "--", *CODE)
    return kept


def move_out(repo: Repo, paths: Iterable[str], folder: str) -> None:
    """For files that no commit may hold."""
    for path in paths:
        source, target = (os.path.join(top, path.rstrip("/")) for top in (repo.root, folder))
        if os.path.lexists(source):
            os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
            shutil.move(source, target)
