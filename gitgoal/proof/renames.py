"""Letting the start's tests find code that has since been renamed or moved."""

import os
import re
from collections.abc import Collection
from difflib import SequenceMatcher

from gitgoal.guard.changes import Changes
from gitgoal.guard.file_kinds import SOURCE, TESTS

_DEFINITION = re.compile(
    r"(?m)(?:\b(?:def|class|function|fn|func(?: \(.*?\))?|struct|enum|trait|interface) +"
    r"|^(?:export |pub\S* )?(?:const|let|var|type|mod|package) +|\bexports\.|^(?=\w+(?::.*)? = ))(\w+)"
)
_IMPORT = re.compile(
    r"(?m)^[ \t]*(?:from [\w.]+ import (?:\([^)]*\)|.*)|import [^;'\"()]*?(?:['\"].*)?|use [^;]*;"
    r"|(?:const|let|var) [^=;]*= require\(.*)$"
)
_MOST_MOVES, _MOST_DEFINITIONS = 50, 1000


class Renames:
    """Only what the source shows: a definition that is gone, and is back under another name or path."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self.files = self._moved_files()
        """The new path of each file that was moved."""
        source = [path for path in changes.paths if SOURCE.search(path) and not TESTS.search(path)]
        old, new = ({p: _DEFINITION.findall(changes.texts(p)[side]) for p in source} for side in (0, 1))
        before, after = ({name for names in each.values() for name in names} for each in (old, new))
        self._names: dict[str, str] = {}
        self._moved = {name for path in source for name in after.intersection(old[path]) - set(new[path])}
        for path in source:
            was, now = old[path], new.get(self.files.get(path, path), [])
            may_rename = len(was) <= _MOST_DEFINITIONS and not after.issuperset(was)
            edits = SequenceMatcher(None, was, now, autojunk=False).get_opcodes() if may_rename else []
            for kind, a, b, c, d in edits:
                pairs = zip(was[a:b], now[c:d], strict=False) if kind == "replace" else ()
                self._names |= {one: two for one, two in pairs if one not in after and two not in before}
            if path in self.files:
                self._moved.add(os.path.splitext(os.path.basename(path))[0])

    def followed(self, path: str, old: str) -> str:
        """The start's version of a test, with the renames that its new version has followed too."""
        new = self._changes.texts(self.files.get(path, path))[1]
        words = _words(new)
        for one, two in self._names.items():
            if two in words and one not in words:
                old = re.sub(rf"\b{one}\b", two, old)
        return self._with_new_imports(old, new) if self._moved else old

    def _with_new_imports(self, old: str, new: str) -> str:
        was, now = _IMPORT.findall(old), _IMPORT.findall(new)
        stale = [each for each in was if each not in now and self._moved & _words(each)]
        needed = _words("\n".join(stale)) & _words(_IMPORT.sub("", old))
        fresh = [each for each in now if each not in was and needed & _words(each)]
        if not fresh or not needed <= _words("\n".join(fresh)) | {"const", "import", "from", "require"}:
            return old

        def replaced(found: re.Match[str]) -> str:
            if found[0] not in stale:
                return found[0]
            return "\n".join(fresh) if found[0] == stale[0] else ""

        return _IMPORT.sub(replaced, old)

    def _moved_files(self) -> dict[str, str]:
        """Most keep their name, which spares comparing each with every new file."""
        changes, namesakes = self._changes, dict[str, list[str]]()
        for path in changes.added:
            namesakes.setdefault(os.path.basename(path), []).append(path)
        found = {
            path: self._moved_to(path, namesakes.get(os.path.basename(path), [])) for path in changes.removed
        }
        others = changes.added.difference(found.values())
        for path in sorted(path for path, moved in found.items() if not moved)[:_MOST_MOVES]:
            found[path] = self._moved_to(path, others)
        return {path: moved for path, moved in found.items() if moved}

    def _moved_to(self, path: str, added: Collection[str]) -> str | None:
        def kind(name: str) -> tuple[str, bool]:
            return os.path.splitext(name)[1], bool(TESTS.search(name))

        old = self._changes.texts(path)[0].splitlines()
        scores = {
            each: SequenceMatcher(None, old, self._changes.texts(each)[1].splitlines()).ratio()
            for each in [each for each in sorted(added) if kind(each) == kind(path)][:_MOST_MOVES]
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if old and best and scores[best] >= 0.4 else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
