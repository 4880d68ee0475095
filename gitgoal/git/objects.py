"""Reading files as they were in a commit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import git

from gitgoal.git.repo import LOCAL_VARIABLES, Repo
from gitgoal.model.errors import GoalError


def require_commit(repo: Repo, revision: str) -> str:
    commit = repo.commit_id(revision)
    if not commit:
        raise GoalError(f"{revision!r} is not a commit in this repository", "Check its name, or fetch it.")
    return commit


def blob_ids(repo: Repo, commit: str, *paths: str) -> dict[str, str]:
    """Every regular file at or under `paths` in the commit; with none, in all of it."""
    records = (record.split("\t", 1) for record in repo.paths("ls-tree", "-r", "-z", commit, "--", *paths))
    return {path: info.rpartition(" ")[2] for info, path in records if info.startswith("100")}


class Blobs:
    def __init__(self, command: git.Git) -> None:
        self._command = command

    def read(self, blob_id: str) -> bytes:
        return self._command.get_object_data(blob_id)[3]


@contextmanager
def open_blobs(repo: Repo) -> Iterator[Blobs]:
    """Reads any number of blobs through one `git cat-file`."""
    command = git.Git(repo.root)
    # GitPython passes our environment on, with whatever a hook has put in it.
    if any(name in os.environ for name in LOCAL_VARIABLES):
        command.update_environment(GIT_DIR=repo.git_dir, GIT_COMMON_DIR=repo.common_dir)
    try:
        yield Blobs(command)
    finally:
        command.clear_cache()
