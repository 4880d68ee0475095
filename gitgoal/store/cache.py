"""Remembering what was parsed, keyed by what `stat` says of the files. It may be lost at any time."""

import marshal
import os
import sys
import time
from contextlib import suppress
from functools import cache
from typing import Any
from zlib import crc32

from gitgoal.store.files import write_atomically

Signature = int

# A file can change again within its timestamp's tick without `stat` showing it.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_100_000_000


def signature(info: os.stat_result, now_ns: int) -> Signature | None:
    """None for a file so fresh that its signature cannot be trusted yet."""
    changed = info.st_ctime_ns
    if now_ns - changed < (_FINE_TICK_NS if changed % 10_000_000 else _COARSE_TICK_NS):
        return None
    return hash((info.st_mtime_ns, changed, info.st_size, info.st_ino))


def signature_of(path: str) -> Signature | None:
    now_ns = time.time_ns()
    try:
        return signature(os.stat(path), now_ns)
    except OSError:
        return None


@cache
def _build() -> bytes:
    """Differs between installations, so that no cache outlives the code that made it."""
    package = os.path.dirname(os.path.dirname(__file__))
    stamps = [
        entry.stat().st_mtime_ns
        for layer in ("model", "store", "store/markdown")
        for entry in os.scandir(os.path.join(package, layer))
        if entry.name.endswith(".py")
    ]
    return f"{sys.hexversion} {sum(stamps)}".encode()


def _checksum(data: bytes) -> bytes:
    return crc32(data, crc32(_build())).to_bytes(4)


class Cache:
    def __init__(self, folder: str, *, keeps: bool = True) -> None:
        self._folder, self._keeps = folder, keeps

    def read_only(self) -> "Cache":
        return Cache(self._folder, keeps=False)

    def load(self, name: str) -> dict[str, Any]:
        try:
            with open(os.path.join(self._folder, name), "rb") as file:
                checksum, data = file.read(4), file.read()
        except OSError:
            return {}
        entries: dict[str, Any] = marshal.loads(data) if checksum == _checksum(data) else {}
        return entries

    def save(self, name: str, entries: dict[str, Any]) -> None:
        if not self._keeps:
            return
        data = marshal.dumps(entries)
        with suppress(OSError):
            write_atomically(os.path.join(self._folder, name), _checksum(data) + data, private=True)
