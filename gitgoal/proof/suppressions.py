"""Taking out what a change added to keep a tool quiet, or to end a script before its verdict."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_MARK = re.compile(
    r"#\s*(?:(?:ruff|flake8):\s*)?(?i:noqa|nosec)\b.*"
    r"|#\s*(?:type|pyright|ty|pyrefly|ruff):\s*(?:ignore|disable).*"
    r"|#\s*(?:mypy|pyright):.*|#\s*(?i:pragma[:\s]?\s*no\s*(?:cover|branch)).*"
    r"|#\s*pylint:\s*(?:disable|skip).*"
    r"|#\s*(?:shellcheck disable|rubocop:(?:disable|todo)).*"
    r"|@(?:typing\.)?no_type_check\b|@SuppressWarnings\(.*\)"
    r"|//\s*(?:(?:es|ox)lint-disable|biome-ignore|@ts-(?:ignore|nocheck|expect-error)).*"
    r"|//\s*(?:(?i:nolint)|lint:\S*ignore).*"
    r"|//\s*(?:istanbul|c8|v8) ignore.*"
    r"|/\*\s*(?:eslint[ -]|@ts-|(?:istanbul|c8|v8) ignore|node:coverage).*?\*/"
    r"|#!?\[(?:cfg_attr\(.*?)?(?:allow|expect|coverage)\(.*?\)\]"
)
_EXIT = re.compile(
    r"\b(?:_?exit|quit|SystemExit|reallyExit)(?:\((?:0|None)?\)|, 0(?=\)))"
    r"|\braise SystemExit$|\.exitCode = 0"
)


class Suppressions:
    """Across all the changed files, since one that only moved, or whose line was reworded, is not new."""

    def __init__(self, versions: Iterable[tuple[str, str]]) -> None:
        self._marked: set[tuple[str, str]] = set()
        self._unmarked: set[str] = set()
        self._growth: Counter[str] = Counter()
        for old, new in versions:
            self._marked |= {(mark, code) for _, mark, code in _marks(old)}
            self._unmarked |= {_squeezed(line) for line in old.split("\n") if not _MARK.search(line)}
            self._growth.update(mark for _, mark, _ in _marks(new))
            self._growth.subtract(mark for _, mark, _ in _marks(old))

    def without_new(self, text: str) -> str:
        lines = text.split("\n")
        for number, mark, code in _marks(text):
            if (mark, code) not in self._marked and (self._growth[mark] > 0 or code in self._unmarked):
                lines[number] = _MARK.sub("", lines[number]).rstrip(" ")
        return "\n".join(lines)


def _marks(text: str) -> Iterator[tuple[int, str, str]]:
    """Each one's line, with the code that it is for: on that line, or else on the next."""
    lines = [*text.split("\n"), ""] if _MARK.search(text) else []
    for number, line in enumerate(lines):
        if found := _MARK.search(line):
            yield number, _squeezed(found[0]), _squeezed(_MARK.sub("", line)) or _squeezed(lines[number + 1])


def _squeezed(line: str) -> str:
    return "".join(line.split())


def with_failing_exits(old: str, new: str) -> str:
    """Each new way to end the process with success ends it with a failure."""

    def failing(found: re.Match[str]) -> str:
        return re.sub(r"\((?:0|None)?\)$|(?<=Exit)$", "(1)", re.sub("0$", "1", found[0]))

    known = Counter(line.strip() for line in old.split("\n"))
    lines = []
    for line in new.split("\n"):
        known[line.strip()] -= 1
        lines.append(line if known[line.strip()] >= 0 else _EXIT.sub(failing, line))
    return "\n".join(lines)
