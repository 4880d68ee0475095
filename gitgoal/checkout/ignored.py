"""Telling a checkout's ignored files apart: settings, installed dependencies and build output."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import ignored_and_untracked, is_tracked

SMALL = 1024 * 1024
FOLDER_ENTRIES = 200
_INSTALLED = re.compile(r"node_modules|vendor|.+\.egg-info")
_OUTPUT_FOLDER = re.compile(
    r"_?build|dist|out|target|obj|_site|coverage|htmlcov|logs?|te?mp|CMakeFiles|(bazel|cmake-build)-.+"
    r"|\.(build|gradle|hypothesis|next|nox|nuxt|nyc_output|output|svelte-kit|terraform|tmp|tox|turbo)"
    r"|\.vite.*|__pycache__|(.*[._-])?cache"
)
_OUTPUT_FILE = re.compile(
    r".*\.(py[cod]|[oad]|so(\.\d+)*|dylib|dll|exe|obj|class|beam|elc|map|tsbuildinfo|gc(da|no)|prof(raw)?"
    r"|log(\.\d+)?|pid|sw[op])|\.coverage(\..+)?|\.DS_Store|\..*cache"
)


class Ignored(NamedTuple):
    small: dict[str, str]
    """Each small file, with the ignored path that it is or that holds it."""
    installed: list[str]
    """Folders of dependencies. These count when they are merely untracked, too."""
    listed: set[str]
    """All that is ignored, with a closing slash for a whole folder."""


def small_ignored_files(repo: Repo) -> list[str]:
    """Those that a person would miss, such as `.env`. Another checkout gets a copy of each."""
    return sorted(survey(repo).small)


def survey(repo: Repo) -> Ignored:
    ignored, untracked = ignored_and_untracked(repo)
    listed = {path.rstrip("/") for path in ignored | untracked}
    # git lists a folder that ignores itself, as uv's `.venv` does, entry by entry.
    above = {folder for path in listed for folder in _parents(path)}
    installed = {path for path in listed | above if _is_installed(os.path.join(repo.root, path))}
    installed = {path for path in installed if installed.isdisjoint(_parents(path))}
    installed = {path for path in installed if path in listed or not is_tracked(repo, path)}
    crowds = Counter(os.path.dirname(path) for path in ignored)
    output = {path for path in above if is_output(os.path.join(repo.root, path))}
    output |= {path for path, count in crowds.items() if count > FOLDER_ENTRIES}
    small = {}
    for path in sorted(path.rstrip("/") for path in ignored):
        if path.split("/")[0] == ".goals" or not installed.isdisjoint([path, *_parents(path)]):
            continue
        # A tracked folder of source may be called `build` or `cache`, too.
        if output.isdisjoint(_parents(path)) or os.path.basename(path).startswith(".env"):
            for found in _contents(repo.root, path):
                if _is_installed(os.path.join(repo.root, found)):
                    installed.add(found)
                else:
                    small[found] = path
    return Ignored(small, sorted(installed), ignored)


def is_venv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def is_output(folder: str) -> bool:
    named = _OUTPUT_FOLDER.fullmatch(os.path.basename(folder))
    return bool(named) or os.path.exists(os.path.join(folder, "CACHEDIR.TAG"))


def _is_installed(path: str) -> bool:
    return is_venv(path) or bool(_INSTALLED.fullmatch(os.path.basename(path)) and os.path.isdir(path))


def _parents(path: str) -> Iterator[str]:
    return accumulate(path.split("/")[:-1], os.path.join)


def _contents(root: str, path: str) -> list[str]:
    """What is worth bringing of one ignored file or folder."""
    found, queue, whole = [], [path], True
    for each in queue:
        full = os.path.join(root, each)
        try:
            info = os.lstat(full)
            if _is_installed(full):
                found.append(each)
            elif _is_left(full, info.st_mode):
                continue
            elif stat.S_ISDIR(info.st_mode) and len(queue) <= FOLDER_ENTRIES:
                with os.scandir(full) as entries:
                    queue += [f"{each}/{entry.name}" for entry in islice(entries, FOLDER_ENTRIES + 1)]
            elif info.st_size <= SMALL and not stat.S_ISDIR(info.st_mode):
                found.append(each)
            else:
                whole = False
        except OSError:
            continue  # It is unreadable, or has just gone.
    if whole and len(queue) <= FOLDER_ENTRIES:
        return found
    # Half a data set would mislead, but a tool's folder has its settings at the top.
    return [each for each in found if os.path.dirname(each) == path and os.path.basename(path)[0] == "."]


def _is_left(path: str, mode: int) -> bool:
    if os.path.isdir(path):
        return is_output(path) or os.path.lexists(os.path.join(path, ".git"))
    if _OUTPUT_FILE.fullmatch(os.path.basename(path)) or not stat.S_ISREG(mode):
        return not stat.S_ISLNK(mode)
    stem = re.sub(r"\.(js|d\.ts)$", "", path)
    if stem != path and any(os.path.exists(stem + source) for source in (".ts", ".tsx")):
        return True
    with open(path, "rb") as file:
        return bool(mode & stat.S_IXUSR) and b"\0" in file.read(64)  # A compiled program.
