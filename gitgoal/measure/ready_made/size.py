"""`size`: the bytes of a file, a folder or a glob."""

import os
import re
from glob import glob

from gitgoal.measure.figure import Figure, Unreadable, listed

# Or deleting a cache would count as a gain.
_LEFT_OUT = re.compile(r"\.git|\.goals|__pycache__|\.\w+_cache|\.DS_Store")


def read_size(root: str, path: str) -> Figure:
    names = [path] if os.path.exists(f"{root}/{path}") else glob(path, root_dir=root, recursive=True)
    try:
        sizes = _sizes(os.path.realpath(root), [os.path.realpath(f"{root}/{name}") for name in names])
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    if not sizes:
        raise Unreadable(f"there is no file at {path}; if it is built, add a check that builds it")
    largest = sorted(sizes, key=lambda file: (-sizes[file], file))
    listing = [f"{os.path.relpath(file, root)}: {sizes[file]:,} B" for file in largest]
    return Figure(sum(sizes.values()), "B", listing=listed(listing))


def _sizes(root: str, paths: list[str]) -> dict[str, int]:
    """Each file once, by its real path. A link in a folder is followed unless it leaves the checkout."""
    sizes, seen = {}, set()
    while paths:
        path = paths.pop()
        if path in seen:
            continue
        seen.add(path)
        if os.path.isfile(path):
            sizes[path] = os.path.getsize(path)
        elif os.path.isdir(path):
            with os.scandir(path) as found:
                entries = [each for each in found if not _LEFT_OUT.fullmatch(each.name)]
            linked = [os.path.realpath(each) for each in entries if each.is_symlink()]
            paths += [each.path for each in entries if not each.is_symlink()]
            paths += [each for each in linked if each.startswith(f"{root}/")]
    return sizes
