"""Giving another checkout the user's small ignored files and installed dependencies.

No folder that an installer writes in is a link, so that installing there leaves the user's own as it is.
"""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gitgoal.checkout.ignored import SMALL, is_output, is_venv
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import ignored_among, is_tracked
from gitgoal.model.text import digest
from gitgoal.store.files import read_bytes, remove, write_atomically

_OPENED = re.compile(r"@.+|\.bin|\.pnpm|node_modules")


class Furnisher:
    """Adds what `repo` lacks. With `refresh`, it also replaces a copy whose original has changed since."""

    def __init__(self, main: Repo, repo: Repo, refresh: bool) -> None:
        self._main, self._repo, self._refresh = main, repo, refresh

    def copy(self, paths: Iterable[str]) -> None:
        due = [path for path in paths if self._is_due(*self._both(path)) and self._is_own(path)]
        # A folder such as `.husky/_` is ignored by a file of its own.
        rules = [path for path in due if path.endswith("/.gitignore")]
        for path in rules:
            self._bring(*self._both(path), {})
        for path in ignored_among(self._repo, due):
            self._bring(*self._both(path), {})

    def share(self, folder: str) -> None:
        source, target = self._both(folder)
        rule = f"{target}/.gitignore"
        if not os.path.isdir(source) or not self._is_own(f"{folder}/.gitignore"):
            return
        if read_bytes(rule) != b"*" and os.path.exists(target) and is_tracked(self._repo, folder):
            return
        if not os.path.lexists(rule):
            write_atomically(rule, b"*")
        moves = {os.path.realpath(source): target, self._main.root: self._repo.root}
        if is_venv(source):
            self._share_venv(source, target, moves)
        else:
            # Composer keeps packages a level down, like npm's scopes, and its autoloader beside them.
            self._link_entries(source, target, moves, open_all=os.path.exists(f"{source}/autoload.php"))

    def _link_entries(self, source: str, target: str, moves: dict[str, str], open_all: bool = False) -> None:
        if os.path.islink(target):
            return
        os.makedirs(target, exist_ok=True)
        present = set(os.listdir(target))
        for entry in list(os.scandir(source)):
            there = f"{target}/{entry.name}"
            if not entry.is_dir(follow_symlinks=False):
                self._update(entry.path, there, moves)
            elif open_all or _OPENED.fullmatch(entry.name):
                self._link_entries(entry.path, there, moves)
            elif entry.name not in present and not (entry.name[0] == "." and is_output(entry.path)):
                os.symlink(entry.path, there)

    def _share_venv(self, source: str, target: str, moves: dict[str, str]) -> None:
        """An environment of its own, which is empty and falls back on the user's packages."""
        for name in ("pyvenv.cfg", "lib64"):
            self._update(f"{source}/{name}", f"{target}/{name}", moves)
        if os.path.isdir(f"{source}/bin"):
            self._link_entries(f"{source}/bin", f"{target}/bin", moves)
        # pip keeps the source of `-e git+URL` inside the environment.
        moves = {**moves, os.path.realpath(source): os.path.realpath(source)}
        for site in Path(source).glob("lib/*/site-packages"):
            there = f"{target}/{site.relative_to(source)}"
            # Python reads these by name, and the others may import from the user's packages.
            fallback = f"{there}/00-git-goal-{digest(str(site))}.pth"
            if not os.path.exists(fallback):
                write_atomically(fallback, os.fsencode(f"{site}\n"))
            for name in os.listdir(site):
                # A `-nspkg.pth` fails unless its package lies beside it, and imports work without it.
                if re.fullmatch(r".*(?<!-nspkg)\.pth|_.*editable.*\.py", name):
                    self._update(f"{site}/{name}", f"{there}/{name}", moves)

    def _both(self, path: str) -> tuple[str, str]:
        return os.path.join(self._main.root, path), os.path.join(self._repo.root, path)

    def _is_own(self, path: str) -> bool:
        """Whether only real folders lead to it. A link on the way may lead back to the user's files."""
        folder = os.path.dirname(os.path.join(self._repo.root, path))
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        return os.path.isdir(folder) and os.path.realpath(folder) == folder

    def _is_due(self, source: str, target: str) -> bool:
        if not os.path.lexists(target):
            return os.path.lexists(source)
        if not self._refresh or os.path.isdir(target) or not os.path.lexists(source):
            return False
        return os.lstat(source).st_ctime_ns >= os.lstat(target).st_ctime_ns

    def _update(self, source: str, target: str, moves: dict[str, str]) -> None:
        if self._is_due(source, target):
            self._bring(source, target, moves)

    def _bring(self, source: str, target: str, moves: dict[str, str]) -> None:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        remove(target)
        with suppress(FileNotFoundError, IsADirectoryError):
            if os.path.islink(source):
                os.symlink(_moved(os.readlink(source), moves or {self._main.root: self._repo.root}), target)
            elif moves and os.path.getsize(source) > SMALL:
                os.symlink(source, target)
            else:
                content = Path(source).read_bytes()
                if moves and b"\0" not in content:
                    content = os.fsencode(_moved(os.fsdecode(content), moves))
                write_atomically(target, content, private=True)
                # With its old date, a generated file does not look newer than the checked-out source.
                shutil.copystat(source, target)


def _moved(text: str, moves: dict[str, str]) -> str:
    folders = "|".join(map(re.escape, moves))
    return re.sub(rf"(?:{folders})(?![\w.-])", lambda found: moves[found[0]], text)
