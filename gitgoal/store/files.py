"""Whole-file reads and writes that never leave a torn file."""

import errno
import os
from typing import BinaryIO

SCRATCH = ".goal-tmp"


class Batch:
    """Files that change together: each is first written beside its place, where a failure changes nothing."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes | None] = {}
        self._private: set[str] = set()
        self._scratch: dict[str, str] = {}

    def put(self, path: str, content: bytes | None, *, private: bool = False, scratch: str = "") -> None:
        """None deletes the file. Private files are their owner's alone. Markdown is flushed to the disk.

        `scratch` starts the name of the file that is written first, so that what a crash leaves can be found.
        """
        self.contents[path] = content
        self._scratch[path] = f"{scratch or path}.{os.urandom(4).hex()}{SCRATCH}"
        self._private.update([path] if private else [])

    def read(self, path: str) -> bytes | None:
        """The file as it will be."""
        return self.contents[path] if path in self.contents else read_bytes(path)

    def drop_private(self) -> None:
        self.contents = {path: data for path, data in self.contents.items() if path not in self._private}

    def apply(self) -> None:
        written = {path: content for path, content in self.contents.items() if content is not None}
        try:
            for path, content in written.items():
                self._prepare(path, content)
            for path in written:
                os.replace(self._scratch[path], path)
        except BaseException:
            for path in written:
                remove(self._scratch[path])
            raise
        for path in self.contents.keys() - written.keys():
            remove(path)

    def _prepare(self, path: str, content: bytes) -> None:
        private = path in self._private
        os.makedirs(os.path.dirname(path), mode=0o700 if private else 0o777, exist_ok=True)
        with open(self._scratch[path], "xb", opener=_private if private else None) as file:
            file.write(content)
            if not private or path.endswith(".md"):
                file.flush()
                os.fsync(file.fileno())
        if not private and os.path.exists(path):
            os.chmod(self._scratch[path], os.stat(path).st_mode)


def write_atomically(path: str, data: bytes, *, private: bool = False) -> None:
    batch = Batch()
    batch.put(path, data, private=private)
    batch.apply()


def read_bytes(path: str) -> bytes | None:
    """None where there is no file to read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def read_tail(path: str, limit: int) -> bytes:
    """A file's last `limit` bytes at most. Empty if there is no such file."""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - limit))
            return file.read(limit)
    except FileNotFoundError:
        return b""


def remove_scratch_files(folder: str) -> None:
    for name in list_folder(folder):
        if name.endswith(SCRATCH):
            remove(os.path.join(folder, name))


def is_unwritable(error: OSError) -> bool:
    return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def open_private(path: str) -> BinaryIO:
    """Open for appending, readable by its owner alone."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    return open(path, "ab", buffering=0, opener=_private)


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def is_inside(root: str, path: str) -> bool:
    """Whether `path`, from `root`, is still under it once links are followed."""
    return os.path.realpath(os.path.join(root, path)).startswith(os.path.join(os.path.realpath(root), ""))


def list_folder(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
