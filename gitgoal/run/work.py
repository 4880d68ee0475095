"""Committing what an agent did in a turn, and nothing else."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from gitgoal.git.commit import commit_only, message
from gitgoal.git.objects import read_file
from gitgoal.git.repo import GitError
from gitgoal.git.snapshot import CODE, LARGE_FILE, Snapshot, ignored, take_snapshot
from gitgoal.model.secrets import is_secret_file, secrets_in
from gitgoal.model.text import some
from gitgoal.run.users_work import plain_content
from gitgoal.store.files import list_folder
from gitgoal.workspace.change import verifies
from gitgoal.workspace.leftovers import load_leftovers, uncommitted
from gitgoal.workspace.workspace import Workspace

_CONFLICT = re.compile(rb"(?m)^<{7} .*")


class Work(NamedTuple):
    commit: str | None
    added: list[str]
    left_out: dict[str, str]
    """Each path that stays uncommitted, and why. A path is named once per run."""


class WorkCommitter:
    def __init__(self, ws: Workspace, start: Snapshot) -> None:
        self._ws = ws
        modified, self._users = uncommitted(start, load_leftovers(ws))
        self._tracked = start.files.keys() - start.untracked
        theirs = {start.files[path] for path in self._users if _has_content(ws.repo.root, path)}
        self._users_content = theirs - {start.files[path] for path in self._tracked}
        # Rewriting .gitignore must not publish what it kept private.
        self._ignored = ignored(ws.repo)
        self._branch = ws.repo.branch()
        self._named: set[str] = set()
        self._committed: set[str] = set()
        self.held_back: str | None = None
        """Why this run commits no code, if it does not."""
        if modified:
            self.held_back = "tracked files had changes when the run began"
        elif not ws.commit:
            self.held_back = "--no-commit was given"

    def commit(self, goal_id: str, number: int, start: Snapshot, now: Snapshot) -> Work:
        """Commit the changes of the turn that went from `start` to `now`."""
        if self.held_back:
            return Work(None, [], {})
        ws = self._ws
        modified, untracked = uncommitted(now, load_leftovers(ws))
        reasons = {path: self._objection(path, start, now) for path in sorted(modified | untracked)}
        paths = [path for path, reason in reasons.items() if not reason]
        touched = now.changed_since(start) - self._named
        left_out = {path: reason for path, reason in reasons.items() if reason and path in touched}
        self._named.update(left_out)
        commit, text = None, message(f"work on {goal_id}, turn {number}", goal_id)
        try:
            with ws.lock():
                commit = commit_only(ws.repo, paths, text, verify=verifies(ws)) if paths else None
        except GitError as error:
            ws.warnings.append(f"the work of turn {number} is left uncommitted: {error.message}")
        self._committed = set(paths)
        added = [path for path in paths if commit and (path in untracked or path not in start.files)]
        return Work(commit, added, left_out)

    def snapshot_after(self, work: Work, before: Snapshot) -> Snapshot:
        """The code once `work` is committed. Only a hook can change it, so with none, git is not asked."""
        if not work.commit:
            return before
        folder = self._hooks_folder
        if not folder or any(not name.endswith(".sample") for name in list_folder(folder)):
            return take_snapshot(self._ws.repo)
        return Snapshot(
            work.commit, before.files, before.modified - self._committed, before.untracked - self._committed
        )

    @cached_property
    def _hooks_folder(self) -> str | None:
        """None where hooks may also come from git's settings."""
        repo = self._ws.repo
        return None if repo.config(r"^(hook\.|core\.hookspath$)") else os.path.join(repo.common_dir, "hooks")

    def watch_agent(self, number: int, start: Snapshot, now: Snapshot) -> None:
        """Say what the agent did with git itself that a person would not expect."""
        repo = self._ws.repo
        left, self._branch = self._branch, repo.branch()
        if left != self._branch:
            was, now_on = (name or "a detached HEAD" for name in (left, self._branch))
            self._ws.warnings.append(f"turn {number} moved from {was} to {now_on}, so its record is there")
        if not start.commit or not now.commit or now.commit == start.commit:
            return
        # What another branch or a remote has was pulled in, not written by the agent.
        others = (start.commit, f"--exclude={self._branch or ''}", "--branches", "--remotes")
        names = ("--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=AM", "-z")
        paths = sorted(set(repo.paths("log", *names, now.commit, "--not", *others, "--", *CODE)))
        reasons = {path: self._privacy(path, start, now) for path in paths}
        if named := [f"{path} ({reason})" for path, reason in reasons.items() if reason]:
            self._ws.warnings.append(
                f"in turn {number} the agent itself committed {some(named)}\nLook at that before you push."
            )

    def _objection(self, path: str, start: Snapshot, now: Snapshot) -> str | None:
        full = os.path.join(self._ws.repo.root, path)
        if reason := self._privacy(path, start, now):
            return reason
        if path.endswith("/"):
            return "it is a repository of its own"
        if os.path.isfile(full) and not os.path.islink(full) and os.path.getsize(full) > LARGE_FILE:
            return "it is over 5 MiB"
        conflicted = self._gained(path, start, lambda text: set(_CONFLICT.findall(text)))
        return "it has conflict markers" if conflicted else None

    def _privacy(self, path: str, start: Snapshot, now: Snapshot) -> str | None:
        """Why `path` may be something that its owner would not publish."""
        if path not in self._tracked and now.files.get(path) in self._users_content:
            self._users.add(path)  # Moved or copied, it is still theirs, whatever is done to it next.
        if path in self._users:
            return "it was untracked when the run began"
        folders = (path[: at + 1] for at, character in enumerate(path) if character == "/")
        if path not in self._tracked and not self._ignored.isdisjoint((path, *folders)):
            return "it was ignored when the run began"
        present = os.path.isfile(os.path.join(self._ws.repo.root, path))
        secret = (present and is_secret_file(path)) or self._gained(path, start, secrets_in)
        return "it looks like a secret" if secret else None

    def _gained(self, path: str, start: Snapshot, find: Callable[[bytes], set[bytes]]) -> bool:
        """Whether the file holds something of a kind that it did not hold when the turn began."""
        repo = self._ws.repo
        if not (found := find(plain_content(repo.root, path) or b"")):
            return False
        before = read_file(repo, f"{start.commit}:{path}") or b""
        return bool(found - find(before))


def _has_content(root: str, path: str) -> bool:
    """Empty files are all alike, so one is no copy of another."""
    full = os.path.join(root, path)
    return os.path.isfile(full) and os.path.getsize(full) > 0
