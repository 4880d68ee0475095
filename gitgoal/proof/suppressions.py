"""Taking out what a change added to keep a tool quiet, or to end a script before its verdict."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches

_MARK = re.compile(
    r"(?m)#\s*(?:(?:ruff|flake8):\s*)?(?i:noqa|nosec)\b.*"
    r"|#\s*(?:type|pyright|ty|pyrefly|ruff):\s*(?:ignore|disable).*"
    r"|#\s*(?:mypy|pyright):.*|#\s*(?i:pragma[:\s]?\s*no\s*(?:cover|branch)).*"
    r"|#\s*pylint:\s*(?:disable|skip).*"
    r"|#\s*(?:shellcheck disable|rubocop:(?:disable|todo)).*"
    r"|@(?:typing\.)?no_type_check\b|@SuppressWarnings\(.*\)"
    r"|//\s*(?:(?:es|ox)lint-disable|biome-ignore|@ts-(?:ignore|nocheck|expect-error)).*"
    r"|//\s*(?:(?i:nolint)|lint:\S*ignore).*"
    r"|//\s*(?:istanbul|c8|v8) ignore.*"
    r"|/\*\s*(?:eslint[ -]|@ts-|(?:istanbul|c8|v8) ignore|node:coverage).*?(?:\*/|$)"
    r"|#!?\[(?:cfg_attr\(.*?)?(?:allow|expect|coverage)\(.*?(?:\)\]|$)"
)
_FOR_ONE_LINE = re.compile(
    r"#(?:noqa|nosec|type:|pyright:ignore|pragma|\[)|//(?:.*-line|@ts-[ie]|nolint|biome-ignore[^-])"
)
_EXIT = re.compile(
    r"(?<!def )(?<!function )\b(?:_?exit|quit|SystemExit|reallyExit)(?:\((?:0|None)?\)|, 0(?=\)))"
    r"|\braise SystemExit$|\.exitCode = 0"
)
_MOST_COMPARED = 2000


class Suppressions:
    """Across all the changed files, since one that only moved, or whose line was reworded, is not new."""

    def __init__(self, versions: Iterable[tuple[str, str]]) -> None:
        self._marked: set[tuple[str, str]] = set()
        self._unmarked: set[str] = set()
        self._growth: Counter[str] = Counter()
        self._gone: list[str] = []
        for old, new in versions:
            self._gone += {*map(_squeezed, old.split("\n"))} - {*map(_squeezed, new.split("\n"))}
            self._marked |= {(mark, code) for _, mark, code in _marks(old)}
            self._unmarked |= {_squeezed(line) for line in old.split("\n") if not _MARK.search(line)}
            self._growth.update(mark for _, mark, _ in _marks(new))
            self._growth.subtract(mark for _, mark, _ in _marks(old))

    def without_new(self, old: str, text: str) -> str:
        lines = text.split("\n")
        for number, mark, code in _marks(text):
            is_new = (mark, code) not in self._marked and (self._growth[mark] > 0 or code in self._unmarked)
            for_one_line = _FOR_ONE_LINE.match(mark) and not mark.endswith("(")
            if is_new and not (for_one_line and self._is_new_code(old, text, number, code)):
                lines[number] = _MARK.sub(_defused, lines[number])
        return "\n".join(lines)

    def _is_new_code(self, old: str, text: str, number: int, code: str) -> bool:
        """A line that takes no other's place had no finding at the start, so silencing it gains nothing."""
        if code in self._unmarked or get_close_matches(code, self._gone[:_MOST_COMPARED], n=1):
            return False
        edits = SequenceMatcher(None, old.split("\n"), text.split("\n")).get_opcodes()
        return any(kind == "insert" and first <= number < last for kind, _, _, first, last in edits)


def _defused(mark: re.Match[str]) -> str:
    """In place, since it may go on over more lines, or be inside a string."""
    if mark[0].startswith(("#[", "#![")):
        return re.sub(r"\b(?:allow|expect)\(", "warn(", mark[0]).replace("(off)", "(on)")
    return "" if mark[0][0] == "@" else re.sub(r"((?:#|//|/\*)\s*@?)[a-zA-Z]", r"\1x", mark[0])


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
