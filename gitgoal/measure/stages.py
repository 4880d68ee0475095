"""The stages of a shell command's pipelines. `sh` has no `pipefail`, so each is watched by itself."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<space>[ \t]+|\\\n)|(?P<operator>&&|\|\||[|;&\n()])|(?P<opens>\$\(|")|"""
    r"""'[^']*'|`(?:\\.|[^`\\])*`|\$\{[^}]*\}|\\.|[<>][&|]|[^\s'"`\\$|;&()<>]+|.""",
    re.DOTALL,
)
_QUOTED = re.compile(r"""\\.|`(?:\\.|[^`\\])*`|\$\(|[^"]""", re.DOTALL)
# Their own `)`, `|` and quotes would mislead us.
_BEYOND_US = r"<<|\|&|&>|(?<![\w-])case\s.*\sin\s"
_LITERAL = r"""\\.|'[^']*'|"(?:\\.|\$(?!\()|[^"\\$])*"|(?<!\S)#[^\n]*"""
_LEADING = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
_CLOSING = ("fi", "done", "}")


class Stage(NamedTuple):
    start: int
    end: int


def feeding_stages(command: str) -> list[Stage]:
    """The simple commands whose output goes into a pipe."""
    found: list[Stage] = []
    if "|" in command and not re.search(_BEYOND_US, without_literals(command), re.DOTALL):
        _scan(command, 0, found)
    return sorted(found)


def without_literals(command: str) -> str:
    """With `_` for each quoted text and escape, and no comments."""
    return re.sub(_LITERAL, lambda found: "" if found[0][0] == "#" else "_", command, flags=re.DOTALL)


def _scan(text: str, at: int, found: list[Stage]) -> int:
    """Up to the `)` that closes this level. Returns where that ends."""
    start: int | None = None
    compound = False
    while token := _TOKEN.match(text, at):
        word, before, at = token[0], text[at - 1 : at], token.end()
        if word[0] == "#" and before in ("", *" \t\n;&|("):
            at = (text + "\n").index("\n", token.start())
        elif token["operator"]:
            if word == "|" and start is not None and not compound:
                found.append(Stage(start, token.start()))
            if word == ")":
                break
            start, compound = None, word == "("
            at = _scan(text, at, found) if compound else at
        elif not token["space"]:
            whole_word = text[at : at + 1] in " \t\n|;"
            if start is None and not (whole_word and word in _LEADING):
                start, compound = token.start(), compound or (whole_word and word in _CLOSING)
            if token["opens"]:
                at = _skip_quoted(text, at, found) if word == '"' else _skip_substitution(text, at, found)
    return at


def _skip_substitution(text: str, at: int, found: list[Stage]) -> int:
    """In arithmetic, a `|` is no pipe."""
    return _scan(text, at, [] if text.startswith("(", at) else found)


def _skip_quoted(text: str, at: int, found: list[Stage]) -> int:
    while token := _QUOTED.match(text, at):
        at = _skip_substitution(text, token.end(), found) if token[0] == "$(" else token.end()
    return at + 1
