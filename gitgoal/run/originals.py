"""What the user's own files held, so that a copy is known even after the original has changed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from gitgoal.checkout.ignored import SMALL, Ignored
from gitgoal.git.snapshot import LARGE_FILE
from gitgoal.model.secret_settings import secret_settings

_INSTALLED_OR_BUILT = re.compile(
    r"(?:^|/)(?:node_modules|vendor|\.?venv|site-packages|target|build|dist|out|\.[^/]+|__pycache__)/"
    r"|\.(?:o|a|so|dylib|dll|exe|jar|whl|wasm|map)$"
)
_MOST_SEARCHED = 1000
_SHORTEST = 12


class Original(NamedTuple):
    path: str
    lines: frozenset[bytes]
    """Empty for a large or binary file, which is known only by its exact content."""


class Originals:
    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self.secrets: dict[bytes, str] = {}
        """Each secret value, and the file that holds it."""
        self._by_size: dict[int, dict[bytes, str]] = defaultdict(dict)
        self._by_longest_line: dict[bytes, list[Original]] = defaultdict(list)
        for path in paths:
            full = os.path.join(root, path)
            if os.path.isfile(full) and os.path.getsize(full) <= LARGE_FILE:
                with suppress(OSError), open(full, "rb") as file:
                    self._remember(path, file.read())

    def copied_in(self, content: bytes) -> Iterator[Original]:
        digests = self._by_size.get(len(content))
        if digests and (path := digests.get(sha256(content).digest())):
            yield Original(path, frozenset())
        if not self._by_longest_line:
            return
        lines = content.splitlines()
        for longest in sorted(self._by_longest_line.keys() & lines):
            present = set(lines) - {b""}
            for original in self._by_longest_line[longest]:
                # A page that only quotes a short file is no copy of it.
                if original.lines <= present and len(present) <= 2 * len(original.lines) + 1:
                    yield original

    def _remember(self, path: str, content: bytes) -> None:
        if len(content) > SMALL or b"\0" in content:
            self._by_size[len(content)].setdefault(sha256(content).digest(), path)
            return
        self.secrets = dict.fromkeys(secret_settings(path, content), path) | self.secrets
        if len(content.strip()) >= _SHORTEST:
            lines = frozenset(content.splitlines()) - {b""}
            self._by_longest_line[max(lines, key=len)].append(Original(path, lines))


def own_ignored_files(root: str, ignored: Ignored) -> Iterator[str]:
    """Those of any size that are neither installed nor built."""
    yield from sorted(ignored.small)
    for entry in sorted(ignored.listed):
        for path in islice(_own_files(root, entry), _MOST_SEARCHED):
            with suppress(OSError):
                if os.lstat(os.path.join(root, path)).st_size > SMALL:
                    yield path


def _own_files(root: str, path: str) -> Iterator[str]:
    if _INSTALLED_OR_BUILT.search(path):
        return
    if not path.endswith("/"):
        yield path
        return
    with suppress(OSError), os.scandir(os.path.join(root, path)) as entries:
        for entry in entries:
            yield from _own_files(root, path + entry.name + "/" * entry.is_dir(follow_symlinks=False))
