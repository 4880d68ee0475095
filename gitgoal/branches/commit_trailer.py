"""Giving a bound branch's commits their `Goal:` trailer.

A message that is final gets it in `prepare-commit-msg`, which `--no-verify` does not skip. One that goes to
the editor gets it afterwards, in `commit-msg`, so that leaving it empty still aborts the commit.
"""

import os

from gitgoal.git.message import above_scissors, goals_named, is_empty, with_trailer, without_comments
from gitgoal.git.repo import Repo
from gitgoal.model.errors import FileError
from gitgoal.model.status import ENDED
from gitgoal.store.cache import Cache
from gitgoal.store.local import Local
from gitgoal.store.sources import Worktree


def prepare_message(repo: Repo, goal_id: str, path: str, *, template: bool) -> None:
    local = Local(repo.git_dir, repo.common_dir)
    if template:
        # git also aborts when its template comes back untouched.
        local.commit_template.put("", without_comments(repo, _read(path)))
        return
    local.commit_template.delete()
    if not _edited():
        finish_message(repo, goal_id, path)


def finish_message(repo: Repo, goal_id: str, path: str) -> None:
    text = _read(path)
    if goals_named(text) and not _edited():
        return
    template = Local(repo.git_dir, repo.common_dir).commit_template.get()
    message = without_comments(repo, text) if _edited() or template is not None else above_scissors(text)
    if template and message.startswith(template) and is_empty(message[len(template) :], goal_id):
        return
    finished = with_trailer(text, message, goal_id)
    if finished != text and _under_way(repo, goal_id):
        with open(path, "wb") as file:
            file.write(os.fsencode(finished))


def _edited() -> bool:
    # git tells its hooks this when it starts no editor.
    return os.environ.get("GIT_EDITOR") != ":"


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read())


def _under_way(repo: Repo, goal_id: str) -> bool:
    """False once the goal has ended or is gone, so that a long-lived branch stops naming it."""
    from gitgoal.store.goals import Store, goal_path

    files = Worktree(repo.root)
    store = Store(files, Cache(Local(repo.git_dir, repo.common_dir).cache))
    try:
        goal = store.goal(goal_path(goal_id)) if files.exists(goal_path(goal_id)) else None
    except FileError:
        return True
    if goal and goal.id == goal_id:
        return goal.status not in ENDED
    from gitgoal.store.index import Index

    header = Index(store).headers.get(goal_id)
    return header is not None and header.status not in ENDED
