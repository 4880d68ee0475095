"""What a person had not committed when a run began. An agent's `git checkout .` must not cost them that."""

import os
import shutil
from contextlib import suppress

from gitgoal.git.objects import read_file
from gitgoal.git.snapshot import LARGE_FILE, Snapshot
from gitgoal.model.text import some
from gitgoal.store.files import write_atomically
from gitgoal.workspace.leftovers import load_leftovers, uncommitted
from gitgoal.workspace.workspace import Workspace

_MOST_FILES, _MOST_BYTES = 1000, 10 * LARGE_FILE


class UsersWork:
    """Copies those files under the git directory. The copies go with the run, except of what went missing."""

    def __init__(self, ws: Workspace, start: Snapshot, run_id: str) -> None:
        self._ws, self._start = ws, start
        self._spare, self._rescued = (
            ws.local.shared.path(f"{name}/{run_id}") for name in ("spare", "rescued")
        )
        modified, untracked = uncommitted(start, load_leftovers(ws))
        self._present = [path for path in (*sorted(modified), *sorted(untracked)) if path in start.files]

    def __enter__(self) -> "UsersWork":
        room = _MOST_BYTES
        for path in self._present[:_MOST_FILES]:
            content = plain_content(self._ws.repo.root, path)
            if content is not None and len(content) <= room:
                room -= len(content)
                write_atomically(os.path.join(self._spare, path), content, private=True)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._spare, ignore_errors=True)

    def rescue(self, now: Snapshot) -> None:
        """Keep the copy of each file whose uncommitted work is gone, and say so."""
        start = self._start.files
        changed = [path for path in self._present if now.files.get(path) != start[path]]
        moved = {now.files[path] for path in now.files.keys() - start.keys()} if changed else set()
        gone = [path for path in changed if start[path] not in moved and self._is_gone(path)]
        self._present = [path for path in self._present if path in now.files and path not in gone]
        if not gone:
            return
        saved = [path for path in gone if os.path.isfile(os.path.join(self._spare, path))]
        for path in saved:
            os.makedirs(self._rescued, mode=0o700, exist_ok=True)
            os.renames(os.path.join(self._spare, path), os.path.join(self._rescued, path))
        which = "" if saved == gone else f" of {some(saved)}"
        copy = f"\nA copy{which} is in {self._rescued}" if saved else ""
        self._ws.warnings.append(f"work that was uncommitted before the run is gone from {some(gone)}{copy}")

    def _is_gone(self, path: str) -> bool:
        """Editing a file further is the agent's job. Leaving none of what the person wrote is not."""
        repo = self._ws.repo
        was, now = plain_content(self._spare, path), plain_content(repo.root, path)
        if was is None or now is None:
            return not os.path.lexists(os.path.join(repo.root, path))
        committed = read_file(repo, f"{self._start.commit}:{path}") or b""
        written = _lines(was) - _lines(committed)
        return written.isdisjoint(_lines(now)) if written else now == committed


def _lines(content: bytes) -> set[bytes]:
    return {line.strip() for line in content.splitlines()} - {b""}


def plain_content(folder: str, path: str) -> bytes | None:
    """None for a link, or what is missing, unreadable or very large."""
    full = os.path.join(folder, path)
    with suppress(OSError):
        if os.path.isfile(full) and not os.path.islink(full) and os.path.getsize(full) <= LARGE_FILE:
            with open(full, "rb") as file:
                return file.read()
    return None
