"""Committing what an agent did in a turn, and nothing else."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from gitgoal.git.commit import commit_only, message
from gitgoal.git.repo import GitError
from gitgoal.git.snapshot import LARGE_FILE, Snapshot, take_snapshot
from gitgoal.store.files import list_folder
from gitgoal.tracker.change import verifies
from gitgoal.tracker.leftovers import load_leftovers, uncommitted
from gitgoal.tracker.workspace import Workspace

_SECRET_NAME = re.compile(
    r"(?i)(?:^|/)(?:[^/]*\.env|\.env\.(?!example$|sample$|template$|dist$)[^/]+|\.envrc|\.netrc|\.npmrc|\.pypirc"
    r"|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx)"
    r"|[^/]*\.tfstate(?:\.backup)?|\.?(?:[^/]*[._-])?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|cfg))?"
    r"|service[_-]?account[^/]*\.json)$"
)
_SECRET_TEXT = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY|\bAKIA[0-9A-Z]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36}|\bgithub_pat_\w{40}"
    rb"|\bsk-(?:ant-|proj-)[\w-]{24}|\bsk-[A-Za-z0-9]{40}|\bsk_live_\w{20}|\bxox[abprs]-[\w-]{20}"
    rb"|\bAIza[\w-]{35}|\bglpat-[\w-]{20}"
)


def looks_secret(text: str) -> bool:
    return _SECRET_TEXT.search(os.fsencode(text)) is not None


class Work(NamedTuple):
    commit: str | None
    added: list[str]
    left_out: dict[str, str]
    """Each path that stays uncommitted, and why. A path is named once per run."""


class WorkCommitter:
    def __init__(self, ws: Workspace, start: Snapshot) -> None:
        self._ws = ws
        modified, self._users = uncommitted(start, load_leftovers(ws))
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
        reasons = {path: self._objection(path) for path in sorted(modified | untracked)}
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

    def _objection(self, path: str) -> str | None:
        full = os.path.join(self._ws.repo.root, path)
        if path in self._users:
            return "it was untracked when the run began"
        if path.endswith("/"):
            return "it is a repository of its own"
        if not os.path.isfile(full) or os.path.islink(full):
            return None
        if os.path.getsize(full) > LARGE_FILE:
            return "it is over 5 MiB"
        with open(full, "rb") as file:
            found = set(_SECRET_TEXT.findall(file.read()))
        if found:
            found -= set(_SECRET_TEXT.findall(self._ws.repo.run("cat-file", "blob", f"HEAD:{path}").stdout))
        return "it looks like a secret" if found or _SECRET_NAME.search(path) else None
