"""Finding the number in a command's output."""

import re

from gitgoal.model.errors import BadValue
from gitgoal.model.text import inert
from gitgoal.model.values import NUMBER, fold, parse_quantity


def read_number(stdout: str, pattern: str | None) -> float:
    """A BadValue's message never quotes the output."""
    text = inert(re.sub(r"\r\n?", "\n", stdout))
    if pattern:
        found = list(dict.fromkeys(re.findall(pattern, text, re.MULTILINE)))
        if len(found) != 1:
            raise BadValue(f"the pattern matched {'several values' if found else 'nothing'} in the output")
    else:
        line = re.sub(r"-[$€£¥](?=\d)", "-", fold(text.strip().rpartition("\n")[2]))
        if re.search(r"(?i)\b0x[\da-f]", line):
            raise BadValue("the last line of output has a hexadecimal number")
        if re.search(r"(?i)\b(nan|inf|infinity)\b", line):
            raise BadValue("the last line of output says NaN or infinity")
        # A digit that ends a name, as in `p95` or `utf-8`, is not a number.
        found = re.findall(rf"(?<![A-Za-z_\d.])(?<![A-Za-z]-){NUMBER}", line)
        if len(found) != 1:
            many = f"{len(found)} numbers; add a pattern" if found else "no number"
            raise BadValue(f"the last line of output has {many}")
    if not re.search(r"\d", found[0]):
        raise BadValue("what the pattern caught is not a number")
    try:
        return parse_quantity(found[0])[0]
    except BadValue:
        raise BadValue(
            "the output's number is ambiguous; print it with a decimal point and no grouping"
        ) from None
