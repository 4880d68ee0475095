"""Which files we wrote and have yet to commit, so that they go in with the next commit."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from gitgoal.model.errors import FileError
from gitgoal.model.text import digest
from gitgoal.store.files import Local, is_unwritable, list_folder, remove_scratch_files
from gitgoal.store.goals import FOLDER, Store

# An agent's sandbox may let it write the files but not the git directory. Its notes go here.
_SPARE = f"{FOLDER}/.pending"


class Pending:
    """The notes as they stood when this was made, and those added through it."""

    def __init__(self, store: Store, local: Local) -> None:
        self._store, self._local = store, local
        self._records = local.records("pending")
        self._spare = [f"{_SPARE}/{name}" for name in list_folder(f"{store.root}/{_SPARE}") if name[0] != "."]
        if self._records or self._spare:
            store.refuse_links(_SPARE)
            remove_scratch_files(f"{store.root}/{FOLDER}")

    def note(self, files: Mapping[str, bytes | None]) -> bool:
        """None is a deletion. Returns whether the git directory can be written."""
        return self._note({path: None if data is None else digest(data) for path, data in files.items()})

    def _note(self, marks: dict[str, str | None]) -> bool:
        try:
            self._local.append("pending", marks)
        except OSError as error:
            if not is_unwritable(error):
                raise
            self._store.write(f"{_SPARE}/.gitignore", b"*\n")
            self._store.write(f"{_SPARE}/{os.urandom(8).hex()}", json.dumps(marks).encode())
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
        if self._local.records("pending") == self._records:
            self._local.clear("pending")
        for path in self._spare:
            self._store.delete(path)
        if self._spare and list_folder(f"{self._store.root}/{_SPARE}") == [".gitignore"]:
            self._store.delete(f"{_SPARE}/.gitignore")

    def _read_spare(self, path: str) -> dict[str, str | None]:
        """Anyone can put a file there, so it speaks only for goals and events."""
        with suppress(FileError, ValueError, AttributeError):
            marks = json.loads(self._store.read(path)).items()
            return {name: mark for name, mark in marks if name.startswith(f"{FOLDER}/") and "/." not in name}
        return {}

    def _mark(self, path: str) -> str | None:
        try:
            return digest(self._store.read(path)) if self._store.exists(path) else None
        except FileError:
            return ""
