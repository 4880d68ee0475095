"""Checking out another checkout's submodules from the user's, with no network."""

import os
import shutil

from gitgoal.git.repo import NO_HOOKS, Repo
from gitgoal.git.snapshot import submodules
from gitgoal.git.worktree import force_checkout

_PLACED = "goal.placed"


def check_out_submodules(main: Repo, repo: Repo, *, force: bool = False) -> None:
    """Those that `main` has initialised, at the commits in `repo`'s index. `force` discards all else in them.

    Each is a clone that borrows the user's objects, so nothing stays registered once its folder is removed.
    """
    for path, commit in submodules(repo).items():
        source, folder = os.path.join(main.root, path), os.path.join(repo.root, path)
        if not os.path.exists(f"{source}/.git") or os.path.realpath(folder) != folder:
            continue
        original = Repo.discover(source)
        if not os.path.exists(f"{folder}/.git"):
            if not original.commit_id(commit) or (os.path.exists(folder) and os.listdir(folder)):
                continue
            repo.git(*NO_HOOKS, "clone", "--quiet", "--shared", "--no-checkout", "--", source, folder)
        clone = Repo.discover(folder)
        if force and not clone.commit_id(commit):
            shutil.rmtree(folder)  # Or another commit's code would pass for this one's.
            os.mkdir(folder)
            continue
        if force:
            force_checkout(clone, commit)
        elif clone.ask("config", "--local", _PLACED) != commit:
            _move(clone, commit)
        check_out_submodules(original, clone, force=force)


def _move(clone: Repo, commit: str) -> None:
    """Once for each commit that the index names, so that commits made in the submodule stay checked out."""
    clone.git(*NO_HOOKS, "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
    clone.set_config(_PLACED, commit)


def keep_submodule_commits(main: Repo, repo: Repo, branch: str) -> dict[str, str]:
    """Put what was committed in `repo`'s submodules on a branch in those of `main`. Returns each by path."""
    kept: dict[str, str] = {}
    for path in submodules(repo):
        source, folder = os.path.join(main.root, path), os.path.join(repo.root, path)
        if os.path.exists(f"{source}/.git") and os.path.exists(f"{folder}/.git"):
            original, clone = Repo.discover(source), Repo.discover(folder)
            kept |= {
                f"{path}/{inner}": name
                for inner, name in keep_submodule_commits(original, clone, branch).items()
            }
            if (head := clone.commit_id()) and not original.commit_id(head):
                fetch = ("fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head")
                name = f"{branch}-{head[:7]}"
                original.git(*NO_HOOKS, *fetch, "--", folder, f"HEAD:refs/heads/{name}")
                kept[path] = name
    return kept
