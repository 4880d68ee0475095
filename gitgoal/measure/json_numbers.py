"""Finding JSON in a command's output, and a number in that."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jmespath

from gitgoal.measure.figure import Figure, Unreadable
from gitgoal.measure.numbers import read_number

_TIMES = r"\b(?:mean|median|min|max|stddev|user|system|times|total|q1|q3|iqr)\b"


def documents(text: str) -> Iterator[Any]:
    """Those that start a line, since a tool or `npm` may print more around them."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r'(?m)^(?:\{\s*["}]|\[\s*[{"\]]|\[[\d.,\s]+\]$)', text):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                document, end = decoder.raw_decode(text, start.start())
                yield document


def _medians(document: Any) -> list[Any]:
    """Of hyperfine's or pytest-benchmark's results, which are in seconds. Empty for other JSON."""
    query = "results[?command && times].median || (machine_info && benchmarks[].stats.median)"
    return jmespath.search(query, document) or []


def read_json(text: str, query: str | None) -> Figure | None:
    """With no query, a benchmark's median. None if there is no benchmark either."""
    document = next(reversed(list(documents(text))), None)
    medians = _medians(document)
    if not query:
        if len(medians) > 1:
            raise Unreadable(f"the JSON has {len(medians)} benchmarks; choose one with `jmespath`")
        return _figure(medians[0], "s") if medians else None
    if document is None:
        raise Unreadable("the output has no JSON; if the command writes a file, name it in `report`")
    try:
        found = jmespath.search(query, document)
    except jmespath.exceptions.JMESPathError:
        raise Unreadable("the JMESPath expression does not fit the JSON") from None
    in_seconds = medians and re.search(_TIMES, query) and not query.startswith("length(")
    return _figure(
        found[0] if isinstance(found, list) and len(found) == 1 else found, "s" if in_seconds else ""
    )


def _figure(found: Any, unit: str) -> Figure:
    if isinstance(found, str):
        return read_number(found, None)
    if type(found) not in (int, float) or abs(found) > 1e300 or math.isnan(found):
        what = "nothing" if found in (None, []) else "no single number"
        raise Unreadable(f"the JMESPath expression finds {what} in the JSON")
    return Figure(found, unit)
