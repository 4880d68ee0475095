"""The commits in HEAD's history that concern one goal."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitgoal.git.commits import Commit
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import CODE

# The author's date and address, as events have: a rebase changes neither.
_FORMAT = "--format=%H %at %ae%x09%s"
_LOG = ("log", "--no-show-signature", "--no-color", "--encoding=UTF-8")


class Version(NamedTuple):
    """What one commit did to a file. A blob is None where the file did not exist."""

    commit: Commit
    path: str
    before: str | None
    after: str | None


def _commit(line: str) -> Commit:
    header, _, subject = line.partition("\t")
    commit, at, by = header.split(" ", 2)
    return Commit(commit, int(at or 0), by, subject)


def code_commits(repo: Repo, goal_id: str) -> list[Commit]:
    """Oldest first. Any `Goal:` line counts, since a squash leaves trailers in the middle of its message."""
    line = f"^[[:space:]]*[Gg]oal: *{goal_id.replace('.', '[.]')}[[:space:]]*$"
    named = repo.git(
        "rev-list", "--reverse", "--no-merges", "--extended-regexp", f"--grep={line}", "HEAD", "--"
    )
    # Given the paths, rev-list would compare the trees of every commit, not just of these.
    changing = (
        "diff-tree",
        "--stdin",
        "-r",
        "--root",
        "--no-patch",
        "--encoding=UTF-8",
        _FORMAT,
        "--",
        *CODE,
    )
    listed = repo.git(*changing, stdin=f"{named}\n".encode()) if named else ""
    return [_commit(line) for line in listed.split("\n") if line]


def versions(repo: Repo, path: str) -> Iterator[Version]:
    """Newest first, through renames."""
    options = ("--follow", "--root", "--raw", "--no-abbrev", "-z", _FORMAT)
    records = iter(repo.paths(*_LOG, *options, "HEAD", "--", f":(literal){path}"))
    for record in records:
        if not record.startswith(("\n:", ":")):
            commit = _commit(record)
            continue
        *_, before, after, status = record.split(" ")
        if status[0] in "RC":
            next(records)
        yield Version(
            commit, next(records), None if status[0] in "AC" else before, None if status == "D" else after
        )
        # git takes a new file for a copy of any that is much like it, and would go on to follow that one.
        if status[0] == "C":
            return


def holds(repo: Repo, files: Sequence[tuple[str, str]]) -> list[bool]:
    """For each commit and path, whether the commit has that file."""
    asked = "".join(f"{commit}:{path}\n" for commit, path in files)
    answers = repo.git("cat-file", "--batch-check", stdin=os.fsencode(asked)).split("\n") if files else []
    return [not answer.endswith(" missing") for answer in answers]
