"""Taking out the suppressions that a change added."""

import re

TOOLS = re.compile(
    r"\b(?:ruff|flake8|pylint|mypy|pyright|eslint|tsc|clippy|golangci|coverage|cov|c8|nyc|lint)\b"
)
_MARK = re.compile(
    r"#\s*(?:(?:ruff|flake8):\s*)?noqa\b.*|#\s*(?:type|pyright):\s*ignore.*|#\s*mypy:\s*(?:ignore|disable).*"
    r"|#\s*pragma:\s*no (?:cover|branch).*|#\s*pylint:\s*(?:disable|skip).*"
    r"|//\s*(?:eslint-disable|@ts-(?:ignore|nocheck|expect-error)|nolint).*"
    r"|/\*\s*(?:eslint-disable|(?:istanbul|c8|v8) ignore).*?\*/|#!?\[(?:allow|expect)\(.*?\)\]"
)


def without_new_suppressions(old: str, new: str) -> str:
    """One that only moved, or whose line was reworded, is not new."""
    marks = _MARK.findall(old)
    if len(_MARK.findall(new)) <= len(marks):
        return new
    known = {line.strip() for line in old.split("\n")}
    return "\n".join(line if line.strip() in known else _bare(line) for line in new.split("\n"))


def _bare(line: str) -> str:
    return _MARK.sub("", line).rstrip(" ") if _MARK.search(line) else line
