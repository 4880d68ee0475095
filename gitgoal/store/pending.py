"""Which files we wrote and have yet to commit, so that they go in with the next commit."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from gitgoal.model.errors import FileError
from gitgoal.model.text import digest
from gitgoal.store.files import Batch, is_unwritable, remove_scratch_files
from gitgoal.store.goals import FOLDER
from gitgoal.store.local import Local
from gitgoal.store.sources import Worktree

# An agent's sandbox may let it write the files but not the git directory. Its notes go here.
_SPARE = f"{FOLDER}/.pending"


class Pending:
    """The notes as they stood when this was made, and those added through it."""

    def __init__(self, files: Worktree, local: Local) -> None:
        self._files, self._journal = files, local.pending
        self._records = self._journal.get()
        self._spare = [f"{_SPARE}/{name}" for name in files.names(_SPARE) if name[0] != "."]
        if self._records or self._spare:
            remove_scratch_files(f"{files.root}/{FOLDER}")

    def note(self, files: Mapping[str, bytes | None]) -> bool:
        """None is a deletion. Returns whether the git directory can be written."""
        return self._note({path: None if data is None else digest(data) for path, data in files.items()})

    def _note(self, marks: dict[str, str | None]) -> bool:
        try:
            self._journal.append("", marks)
        except OSError as error:
            if not is_unwritable(error):
                raise
            self._write_spare({".gitignore": b"*\n", os.urandom(8).hex(): json.dumps(marks).encode()})
            return False
        self._records.append(marks)
        return True

    def note_again(self, paths: list[str]) -> None:
        """After a hook, which may have formatted them."""
        noted = self._marks()
        if changed := {path: mark for path in paths if (mark := self._mark(path)) not in noted.get(path, ())}:
            self._note(changed)

    def paths(self) -> list[str]:
        """Our uncommitted files, except any that someone else has touched since."""
        return [path for path, known in self._marks().items() if self._mark(path) in known]

    def _marks(self) -> dict[str, list[str | None]]:
        marks: dict[str, list[str | None]] = {}
        for record in [*self._records, *map(self._read_spare, self._spare)]:
            for path, mark in record.items():
                marks.setdefault(path, []).append(mark)
        return marks

    def clear(self) -> None:
        # A hook of the commit may have written and noted more.
        if self._journal.get() == self._records:
            self._journal.delete()
        if self._spare:
            self._write_spare(dict.fromkeys(path.rpartition("/")[2] for path in self._spare))
            if self._files.names(_SPARE) == [".gitignore"]:
                self._write_spare({".gitignore": None})
                self._files.remove_empty_folders(self._spare)

    def _write_spare(self, contents: Mapping[str, bytes | None]) -> None:
        batch = Batch()
        for name, content in contents.items():
            self._files.put(f"{_SPARE}/{name}", content, batch)
        batch.apply()

    def _read_spare(self, path: str) -> dict[str, str | None]:
        """Anyone can put a file there, so it speaks only for goals and events."""
        with suppress(FileError, ValueError, AttributeError):
            marks = json.loads(self._files.read(path)).items()
            return {name: mark for name, mark in marks if name.startswith(f"{FOLDER}/") and "/." not in name}
        return {}

    def _mark(self, path: str) -> str | None:
        try:
            return digest(self._files.read(path)) if self._files.exists(path) else None
        except FileError:
            return ""
