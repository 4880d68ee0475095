"""Finding the number in a command's output, and the unit beside it."""

import re

from gitgoal.measure.figure import Figure, Unreadable
from gitgoal.model.errors import BadValue
from gitgoal.model.text import inert
from gitgoal.model.values import NUMBER, fold, parse_duration, parse_quantity

# As `time` and go print them: 1m2.5s.
_DURATION = r"(?:\d+h ?)?\d+(?:m|min) ?\d+(?:\.\d+)?s\b|\d+h ?\d+(?:m|min)\b"
# Not the start of a file's name, nor the label of the next number, as in `120 min: 80`.
_UNIT = r"[ \t]*(?!min[ :=]+\d)(%|×|[^\W\d_]+(?:(?:/| per )[^\W\d_]+)?(?![\w/-]|\.\w))"


def read_number(stdout: str, pattern: str | None) -> Figure:
    text = inert(re.sub(r"\r\n?", "\n", stdout))
    found, rest = _by_pattern(text, pattern) if pattern else _on_last_line(text)
    if not re.search(r"\d", found):
        raise Unreadable("what the pattern caught is not a number")
    try:
        if re.fullmatch(_DURATION, found):
            return Figure(round(parse_duration(found), 9), "s")
        value, unit = parse_quantity(found)
    except BadValue:
        raise Unreadable(
            "the output's number is ambiguous; print it with a decimal point and no grouping"
        ) from None
    beside = re.match(_UNIT, fold(rest))
    return Figure(value, unit or (beside[1] if beside else ""))


def _by_pattern(text: str, pattern: str) -> tuple[str, str]:
    matches = re.finditer(pattern, text, re.MULTILINE)
    found = {each[1] or "": text[each.end(1) :].partition("\n")[0] for each in matches}
    if len(found) != 1:
        raise Unreadable(f"the pattern matched {'several values' if found else 'nothing'} in the output")
    return found.popitem()


def _on_last_line(text: str) -> tuple[str, str]:
    line = re.sub(r"-[$€£¥](?=\d)", "-", fold(text.strip().rpartition("\n")[2]))
    if re.search(r"(?i)\b0x[\da-f]", line):
        raise Unreadable("the last line of output has a hexadecimal number")
    if re.search(r"(?i)\b(nan|inf|infinity)\b", line):
        raise Unreadable("the last line of output says NaN or infinity")
    # A digit that ends a name, as in `p95` or `utf-8`, is not a number.
    found = list(re.finditer(rf"(?<![A-Za-z_\d.])(?<![A-Za-z]-)(?:{_DURATION}|{NUMBER})", line))
    if len(found) != 1:
        many = f"{len(found)} numbers; add a pattern" if found else "no number"
        raise Unreadable(f"the last line of output has {many}")
    # What `wc` and `du` print after a tab is a file's name.
    return found[0][0], line[found[0].end() :].partition("\t")[0]
