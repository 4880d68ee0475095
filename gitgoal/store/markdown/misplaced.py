"""Refusing what its writer meant as key results, where Markdown reads it as something else."""

import re

from markdown_it.token import Token

from gitgoal.model.errors import FileError

MARKER = r"\s*(?:[-*+]|\d{1,9}[.)])\s+"
BOX = r"\\?\[([ xX✓✔]?)\\?\](?:\s+|$)"
_COMMANDED = rf"(?i:(?:{MARKER}|\s*)[*_]*(?:(?:check|measure)[*_]*:[*_]*\s*`|target[*_]*:[*_]*\s*[<>≥≤]))"
_HEADING = r"(?i:\s*#+\W*key[\s_-]*results?\b)"


def _first_line(token: Token) -> int:
    return (token.map or [0])[0] + 1


def _find(token: Token, pattern: str) -> int | None:
    """The number of the token's first line that matches."""
    lines = enumerate(token.content.split("\n"), _first_line(token) + (token.type == "fence"))
    return next((number for number, text in lines if re.match(pattern, text)), None)


def refuse_misplaced(tokens: list[Token], boxes: bool = True) -> None:
    """For what is outside the section."""
    for token in tokens:
        in_list = token.type == "inline" and token.level > 2
        if in_list and (number := _find(token, f"{_COMMANDED}|{BOX}" if boxes else _COMMANDED)):
            fix = "Put the list under a `## Key results` heading."
            fix += " An empty section of that name leaves other checklists to you." if boxes else ""
            raise FileError(number, "this looks like a key result, but is not among them", fix)


def refuse_tables(tokens: list[Token]) -> None:
    """For a section with no list."""
    listed = rf"\||[•・–—☐☑]|[-*+]\S|{BOX}|(?i:(check|measure|target):|KR ?\d|a[.)] )"
    for token in tokens:
        if token.type == "code_block" or (token.type != "fence" and re.match(listed, token.content)):
            fix = "Write each as a list item that starts with `- ` at the left margin."
            raise FileError(_first_line(token), "the key results are not a list", fix)


def refuse_loose_fields(tokens: list[Token]) -> None:
    """For the section: a field in a paragraph of its own, or a table of targets."""
    for token in tokens:
        if token.type == "inline" and token.level == 1 and (number := _find(token, _COMMANDED)):
            fix = "Write the key result as a list item, and indent this under it."
            raise FileError(number, "this field belongs to no key result", fix)
        if token.type == "inline" and token.level == 1 and re.match(r"(?i)\|.*\btarget\b.*\|", token.content):
            raise FileError(
                _first_line(token), "a table is not read as key results", "Write its rows as a list."
            )


def refuse_nested_boxes(lines: list[str], start: int, end: int) -> None:
    """For an item with no box or field of its own, which may be just a label for the checklist under it."""
    for index in range(start, end):
        if re.match(f"{MARKER}{BOX}", lines[index]):
            fix = "If they are, move them to the margin. If they are steps, start their item with `[ ]`."
            raise FileError(index + 1, "it is unclear whether these boxes are key results", fix)


def refuse_swallowed(tokens: list[Token]) -> None:
    """HTML runs on to the next blank line, and a fence or a comment that is never closed to the end."""
    for token in tokens:
        if token.type == "html_block":
            what, fix = "HTML", "Close the comment, or leave a blank line after the tag."
            swallows = not re.match(r"(?s)\s*(?:<!--.*-->|<pre\b.*</pre>)", token.content)
        elif token.type == "fence" and token.map and not token.level:
            what, fix = "code fence", "Close it."
            swallows = token.map[1] - token.map[0] < len(token.content.splitlines()) + 2
        else:
            continue
        if swallows and (number := _find(token, f"{_COMMANDED}|{_HEADING}|{MARKER}{BOX}")):
            raise FileError(_first_line(token), f"this {what} hides the key results on line {number}", fix)
