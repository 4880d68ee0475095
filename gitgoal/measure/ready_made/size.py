"""`size`: the bytes of a file, a folder or a glob."""

import os
from collections.abc import Iterator
from glob import glob

from gitgoal.measure.figure import Figure, Unreadable, listed


def read_size(root: str, path: str) -> Figure:
    names = [path] if os.path.exists(f"{root}/{path}") else glob(path, root_dir=root, recursive=True)
    try:
        sizes = {file: size for name in names for file, size in _sizes(os.path.normpath(f"{root}/{name}"))}
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    if not sizes:
        raise Unreadable(f"there is no file at {path}; if it is built, add a check that builds it")
    largest = sorted(sizes, key=lambda file: (-sizes[file], file))
    listing = [f"{os.path.relpath(file, root)}: {sizes[file]:,} B" for file in largest]
    return Figure(sum(sizes.values()), "B", listing=listed(listing))


def _sizes(path: str) -> Iterator[tuple[str, int]]:
    """A link inside a folder is not followed."""
    if not os.path.isdir(path):
        yield path, os.path.getsize(path)
        return
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.name not in (".git", ".goals") and not entry.is_symlink():
                yield from _sizes(entry.path)
