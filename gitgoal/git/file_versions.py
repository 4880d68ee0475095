"""One file's versions in HEAD's history."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitgoal.git.commits import Commit, log
from gitgoal.git.repo import Repo


class Version(NamedTuple):
    """What one commit did to a file. A blob is None where the file did not exist."""

    commit: Commit
    before: str | None
    after: str | None


def versions_of(repo: Repo, path: str) -> Iterator[Version]:
    """Newest first, through renames."""
    for commit in log(repo, "--follow", "--root", "--raw", "--no-abbrev", "HEAD", "--", f":(literal){path}"):
        if not commit.paths:
            continue
        *_, before, after, status = commit.paths[0].split(" ")
        yield Version(commit, None if status[0] in "AC" else before, None if status == "D" else after)
        # git takes a new file for a copy of any that is much like it, and would go on to follow that one.
        if status[0] == "C":
            return


def holds(repo: Repo, files: Sequence[tuple[str, str]]) -> list[bool]:
    """For each commit and path, whether the commit has that file."""
    asked = "".join(f"{commit}:{path}\n" for commit, path in files)
    answers = repo.git("cat-file", "--batch-check", stdin=os.fsencode(asked)).split("\n") if files else []
    return [not answer.endswith(" missing") for answer in answers]
