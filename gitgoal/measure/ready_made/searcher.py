"""The program that `matches.py` starts. It may import only the standard library."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterator

_CHUNK = 2**20


def main() -> None:
    request = json.load(sys.stdin)
    search = re.compile(request["regex"]).search
    keep_returns = re.search(r"\\r(?![^\[]*\])", request["regex"]) is not None
    files = count = 0
    listing: list[str] = []
    for path in request["paths"]:
        if os.path.islink(path) or not os.path.isfile(path):
            continue
        with open(path, "rb") as file:
            encoding = _encoding(file.read(8000))
            if not encoding:
                continue
            file.seek(0)
            files += 1
            first = 1
            for lines in _chunks(io.TextIOWrapper(file, encoding, "replace", newline="\n"), keep_returns):
                found = len(list(filter(search, lines)))
                count += found
                if found and len(listing) < request["listed"]:
                    numbered = enumerate(lines, first)
                    listing += [f"{path}:{at}: {line.strip()[:200]}" for at, line in numbered if search(line)]
                first += len(lines)
    json.dump({"files": files, "count": count, "lines": listing[: request["listed"]]}, sys.stdout)


def _encoding(start: bytes) -> str | None:
    """None for a binary file, as git tells one. Unlike git, we take UTF-16 for text."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in start:
        return None
    return "utf-8-sig" if start.startswith(codecs.BOM_UTF8) else "utf-8"


def _chunks(file: io.TextIOBase, keep_returns: bool) -> Iterator[list[str]]:
    """Many lines at a time, so that the loop over them is not Python's."""
    with file:
        while text := file.read(_CHUNK) + file.readline():
            yield (text if keep_returns else text.replace("\r\n", "\n")).removesuffix("\n").split("\n")


if __name__ == "__main__":
    main()
