"""What git's own files say of refs, for callers that cannot afford to start git."""

import os
from typing import NamedTuple

from gitgoal.git.repo import Repo

TRUNKS = ("main", "master", "trunk", "develop")
_TAIL_BYTES = 64 * 1024


class Move(NamedTuple):
    """One entry of a reflog."""

    old: str
    new: str
    at: int
    message: str


def _tail(*path: str) -> str:
    try:
        with open(os.path.join(*path), "rb") as file:
            skipped = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            content = file.read()
    except OSError:
        return ""
    return os.fsdecode(content.partition(b"\n")[2] if skipped else content).rstrip("\n")


def reflog(repo: Repo, branch: str | None = None) -> list[Move]:
    """The latest moves of a branch, or of this worktree's HEAD, oldest first."""
    path = (repo.common_dir, "logs/refs/heads", branch) if branch else (repo.git_dir, "logs/HEAD")
    moves = []
    for line in _tail(*path).split("\n"):
        header, _, message = line.partition("\t")
        words = header.split(" ")
        if len(words) > 3 and words[-2].isdecimal():
            moves.append(Move(words[0], words[1], int(words[-2]), message))
    return moves


def loose_head(repo: Repo) -> str:
    """HEAD's commit, or nothing where its ref is packed."""
    head = _tail(repo.git_dir, "HEAD")
    return _tail(repo.common_dir, head.removeprefix("ref: ")) if head.startswith("ref: ") else head


def trunk_stamp(repo: Repo) -> list[str]:
    """Changes when a main branch moves, unless that happens in `packed-refs`."""
    remotes = os.path.join(repo.common_dir, "refs/remotes")
    folders = [
        "heads",
        *(f"remotes/{name}" for name in (os.listdir(remotes) if os.path.isdir(remotes) else ())),
    ]
    default = _tail(remotes, "origin/HEAD").removeprefix("ref: ")
    refs = [default, *(f"refs/{folder}/{name}" for folder in folders for name in TRUNKS)]
    tables = [_tail(folder, "reftable/tables.list") for folder in (repo.common_dir, repo.git_dir)]
    return [default, *tables, *(_tail(repo.common_dir, ref) for ref in refs)]


def trunks(repo: Repo) -> list[str]:
    """The refs that branches are merged into: the remote's default branch, and the usual names."""
    patterns = [f"refs/{folder}/{name}" for folder in ("heads", "remotes/*") for name in TRUNKS]
    url = repo.ask("config", "remote.origin.url")
    # In a clone of someone's checkout, origin/HEAD is just the branch that they were on.
    if url and not os.path.exists(os.path.join(repo.root, url.removeprefix("file://"), ".git")):
        patterns.append("refs/remotes/origin/HEAD")
    return repo.git("for-each-ref", "--format=%(refname)", *patterns).split()
