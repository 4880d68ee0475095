"""Evidence for a claim: files in the repository, and commits."""

import os
import re
from collections.abc import Iterable

from gitgoal.git.repo import Repo
from gitgoal.model.errors import GoalError

_PLACE = r"(?::\d+(?:-\d+)?|#[\w-]+)$"


def without_place(reference: str) -> str:
    """A file's reference without the lines or the heading that it points at."""
    return re.sub(_PLACE, "", reference)


def is_commit_id(reference: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{7,64}", reference) is not None


def evidence_file(repo: Repo, reference: str, base: str | None = None) -> str | None:
    """The path from the root of the file that `reference` names, if that may serve as evidence."""
    for name in (reference, without_place(reference)):
        try:
            full = os.path.realpath(os.path.join(base or repo.root, name))
        except ValueError:  # It has a character that no path can have.
            return None
        path = os.path.relpath(full, repo.root).replace(os.sep, "/")
        parts = path.lower().split("/")
        if os.path.isfile(full) and parts[0] not in ("..", ".goals") and ".git" not in parts:
            return path
    return None


def exists(repo: Repo, reference: str) -> bool:
    return bool(evidence_file(repo, reference) or (is_commit_id(reference) and repo.commit_id(reference)))


def checked(repo: Repo, references: Iterable[str]) -> list[str]:
    """The references as they are stored: paths from the root, and full commit ids."""
    return list(dict.fromkeys(_checked(repo, reference) for reference in references))


def _checked(repo: Repo, reference: str) -> str:
    if path := evidence_file(repo, reference, os.getcwd()) or evidence_file(repo, reference):
        place = re.search(_PLACE, reference)
        return path + place[0] if place and not path.endswith(place[0]) else path
    if commit := reference.isprintable() and repo.commit_id(reference):
        return commit
    raise GoalError(
        f"the evidence {reference!r} is neither a file in this repository nor a commit",
        "Name one that exists, outside .goals/ and .git/.",
    )
