"""Committing exactly the given paths, with real `git commit`, and leaving all other work alone."""

import os
import time
from collections.abc import Collection
from subprocess import CompletedProcess

from gitgoal.git.repo import NO_HOOKS, GitError, Repo, complaint
from gitgoal.model.text import clip, one_line

_INDEX_PATIENCE = 5.0
_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def message(subject: str, goal_id: str) -> str:
    # commitlint's conventional preset allows 100 characters.
    return f"{clip(f'chore(goal): {one_line(subject)}', 100)}\n\nGoal: {goal_id}"


def stage(repo: Repo, paths: Collection[str]) -> None:
    _checked(_patiently(repo, ("add", "--all", "--sparse"), paths))


def commit_only(repo: Repo, paths: Collection[str], text: str, *, verify: bool = True) -> str | None:
    """Commit the working-tree content of `paths`. Returns None if none of them has changed.

    On a GitError the files are on disk, and unstaged.
    """
    if operation := repo.operation():
        raise GitError(f"a {operation} is under way")
    present = {path for path in paths if os.path.lexists(os.path.join(repo.root, path))}
    if gone := set(paths) - present:
        # git rejects a pathspec that it has never heard of.
        known = set(repo.paths("ls-files", "-z"))
        committed = (repo.ask("ls-tree", "-r", "-z", "--name-only", "HEAD") or "").split("\0")
        repo.git("update-index", "-z", "--force-remove", "--stdin", stdin=_joined(gone & known))
        paths = present | gone.intersection(committed)
    if not paths:
        return None
    try:
        if present:
            stage(repo, present)
        return _commit(repo, paths, text, verify)
    except GitError:
        repo.run("reset", "--quiet", *_FROM_STDIN, stdin=_pathspecs(paths))
        raise


def _commit(repo: Repo, paths: Collection[str], text: str, verify: bool) -> str | None:
    options = ("--quiet", "--only", "--message", text, *(() if verify else ("--no-verify",)))
    done = _patiently(repo, ("commit", *options), paths)
    if done.returncode and not repo.operation():
        staged = repo.paths("diff", "--cached", "--name-only", "--no-renames", "-z")
        if not done.stderr and set(paths).isdisjoint(staged):
            return None
    _checked(done)
    commit, parent, files = _newest(repo)
    if not files.issubset(paths):
        # A pre-commit hook staged more. It has had its say, so commit again without hooks.
        repo.git("update-ref", *(("HEAD", parent) if parent else ("-d", "HEAD")), commit)
        again = (*NO_HOOKS, "commit", "--quiet", "--only", "-C", commit)
        _checked(_patiently(repo, again, paths))
        commit = _newest(repo)[0]
    return commit


def _newest(repo: Repo) -> tuple[str, str, set[str]]:
    header, *files = repo.paths(
        "diff-tree", "-r", "-z", "--root", "--always", "--name-only", "--parents", "HEAD"
    )
    commit, _, parent = header.partition(" ")
    return commit, parent, set(files)


def _joined(names: Collection[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def _pathspecs(paths: Collection[str]) -> bytes:
    return _joined([f":(literal){path}" for path in paths])


def _patiently(repo: Repo, args: tuple[str, ...], paths: Collection[str]) -> CompletedProcess[bytes]:
    """Editors and prompts take the index lock for an instant all the time, so wait for it."""
    deadline = time.monotonic() + _INDEX_PATIENCE
    while True:
        done = repo.run(*args, *_FROM_STDIN, stdin=_pathspecs(paths), terminal=os.isatty(0))
        if not done.returncode or b"index.lock" not in done.stderr or time.monotonic() > deadline:
            return done
        time.sleep(0.03)


def _checked(done: CompletedProcess[bytes]) -> None:
    if done.returncode:
        raise GitError(complaint(done))
