"""Whole-file reads and writes that never leave a torn file."""

import errno
import json
import os
from typing import Any, BinaryIO

_SCRATCH = ".goal-tmp"


def write_atomically(path: str, data: bytes, *, private: bool = False, scratch: str | None = None) -> None:
    """Private files are readable by their owner alone; all others are flushed to the disk.

    `scratch` starts the name of the file that is written first, so that what a crash leaves can be found.
    """
    os.makedirs(os.path.dirname(path), mode=0o700 if private else 0o777, exist_ok=True)
    scratch = f"{scratch or path}.{os.urandom(4).hex()}{_SCRATCH}"
    try:
        with open(scratch, "xb", opener=_private if private else None) as file:
            file.write(data)
            if not private:
                file.flush()
                os.fsync(file.fileno())
        if not private and os.path.exists(path):
            os.chmod(scratch, os.stat(path).st_mode)
        os.replace(scratch, path)
    except BaseException:
        remove(scratch)
        raise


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
        if name.endswith(_SCRATCH):
            remove(os.path.join(folder, name))


def is_unwritable(error: OSError) -> bool:
    return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def open_private(path: str) -> BinaryIO:
    """Open for appending, readable by its owner alone."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    return open(path, "ab", opener=_private)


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


class Local:
    """A folder of private state under the git directory. Losing it loses no goal data."""

    def __init__(self, git_dir: str) -> None:
        self.folder = os.path.join(git_dir, "goal")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def names(self, folder: str) -> list[str]:
        """The JSON documents in `folder`, without their ending."""
        return sorted(name[:-5] for name in list_folder(self.path(folder)) if name.endswith(".json"))

    def read(self, name: str) -> Any:
        """A JSON document, or None if it is missing or damaged."""
        try:
            with open(self.path(f"{name}.json"), "rb") as file:
                return json.load(file)
        except (OSError, ValueError):
            return None

    def write(self, name: str, document: Any) -> None:
        write_atomically(self.path(f"{name}.json"), json.dumps(document).encode(), private=True)

    def delete(self, name: str) -> None:
        remove(self.path(f"{name}.json"))

    def append(self, name: str, record: Any) -> None:
        """Add a line to a journal. The leading newline fences off a line that a crash cut short."""
        with open_private(self.path(f"{name}.jsonl")) as file:
            file.write(b"\n" + json.dumps(record).encode())

    def records(self, name: str) -> list[Any]:
        try:
            with open(self.path(f"{name}.jsonl"), "rb") as file:
                lines = file.read().split(b"\n")[1:]
        except OSError:
            return []
        records = []
        for line in lines:
            try:
                records.append(json.loads(line))
            except ValueError:
                continue
        return records

    def clear(self, name: str) -> None:
        remove(self.path(f"{name}.jsonl"))
