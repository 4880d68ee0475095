"""The `.goals/` folder of one worktree: reading it through the cache, and writing to it."""

import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from gitgoal.model.errors import FileError, GoalError, Problem
from gitgoal.model.event import Event
from gitgoal.model.goal import Goal, pack, unpack
from gitgoal.model.text import digest
from gitgoal.store.cache import Cache, signature
from gitgoal.store.files import Local, list_folder, remove, write_atomically
from gitgoal.store.settings import Settings, parse_settings

FOLDER = ".goals"
MAX_FILE_BYTES = 1024 * 1024
Entry = tuple[Any, str, Any]
"""A file's signature, the digest of its content, and what was parsed from it."""


class Header(NamedTuple):
    """Enough of a goal to choose it."""

    path: str
    id: str
    status: str
    objective_digest: str
    parent: str | None


def goal_path(stem: str) -> str:
    return f"{FOLDER}/{stem}.md"


def events_path(goal_id: str) -> str:
    return f"{FOLDER}/events/{goal_id}"


def event_path(goal_id: str, name: str) -> str:
    return f"{events_path(goal_id)}/{name}.md"


def is_goal_file(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(".md") and lower != "readme.md" and name[0] != "."


def is_event_file(name: str) -> bool:
    return name.endswith(".md") and name[0] != "."


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3]


def parse_goal_file(path: str, content: bytes) -> Goal:
    from gitgoal.store.markdown.goal_file import parse_goal

    try:
        return parse_goal(stem_of(path), content)
    except FileError as error:
        raise error.in_file(path) from None


def _packed_goal(path: str, content: bytes) -> tuple[Any, ...]:
    return pack(parse_goal_file(path, content))


def _packed_event(path: str, content: bytes) -> tuple[Any, ...]:
    from gitgoal.store.markdown.event_file import parse_event

    return tuple(parse_event(stem_of(path), content))


class Store:
    """Paths here are relative to the repository's root, with forward slashes."""

    def __init__(self, root: str, local: Local) -> None:
        self.root = root
        self.cache = Cache(local)

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def read(self, path: str) -> bytes:
        full = f"{self.root}/{path}"
        try:
            info = os.lstat(full)
            if not stat.S_ISREG(info.st_mode):
                raise FileError(1, "this is a link or a folder", "Replace it with the file itself.", path)
            if info.st_size > MAX_FILE_BYTES:
                raise FileError(1, "the file is over 1 MiB", "Move the bulk of it to another file.", path)
            with open(full, "rb") as file:
                return file.read()
        except OSError as error:
            raise FileError(1, f"it cannot be read ({error.strerror})", "Check that file.", path) from None

    def unchanged(self, paths: Iterable[str], known: dict[str, Entry]) -> tuple[dict[str, Entry], list[str]]:
        """The entries that `stat` alone shows to be current, and the paths that need a closer look."""
        entries, others, root, now_ns = {}, [], f"{self.root}/", time.time_ns()
        for path in paths:
            entry = known.get(path)
            try:
                if entry and entry[0] and entry[0] == signature(os.lstat(root + path), now_ns):
                    entries[path] = entry
                    continue
            except OSError:
                pass
            others.append(path)
        return entries, others

    def entry(self, path: str, known: Entry | None, parse: Callable[[str, bytes], Any]) -> Entry:
        """`known` itself if it still holds. As in git's index, content decides where `stat` cannot."""
        now_ns = time.time_ns()
        try:
            current = signature(os.lstat(f"{self.root}/{path}"), now_ns)
        except OSError:
            current = None
        if known and current and known[0] == current:
            return known
        content = self.read(path)
        content_digest = digest(content)
        try:
            parsed = known[2] if known and known[1] == content_digest else parse(path, content)
        except FileError as error:
            raise error.in_file(path) from None
        return current, content_digest, parsed

    def _cached(self, path: str, parse: Callable[[str, bytes], Any]) -> Any:
        name = f"files/{path.rpartition('/')[2]}"
        known = self.cache.load(name).get(path)
        entry = self.entry(path, known, parse)
        if entry != known:
            self.cache.save(name, {path: entry})
        return entry[2]

    def goal(self, path: str) -> Goal:
        self.refuse_links(FOLDER)
        return unpack(self._cached(path, _packed_goal))

    def settings(self) -> Settings:
        for path in (f"{FOLDER}/config.yml", f"{FOLDER}/config.yaml"):
            if self.exists(path):
                return Settings._make(self._cached(path, lambda _, content: tuple(parse_settings(content))))
        return Settings()

    def goal_paths(self) -> list[str]:
        self.refuse_links(FOLDER)
        return [
            f"{FOLDER}/{name}" for name in sorted(list_folder(f"{self.root}/{FOLDER}")) if is_goal_file(name)
        ]

    def event_files(self, goal_id: str) -> list[str]:
        names = list_folder(f"{self.root}/{events_path(goal_id)}")
        return sorted([name for name in names if is_event_file(name)])

    def log(self, goal_id: str, *, remember: bool = True) -> tuple[list[Event], list[Problem]]:
        """The goal's events in order, and the files among them that cannot be read."""
        folder = events_path(goal_id)
        names = self.event_files(goal_id)
        if not names:
            return [], []
        self.refuse_links(folder)
        known, paths = self.cache.load(f"logs/{goal_id}"), [f"{folder}/{name}" for name in names]
        (entries, changed), problems = self.unchanged(paths, known), []
        for path in changed:
            try:
                entries[path] = self.entry(path, known.get(path), _packed_event)
            except FileError as error:
                problems.append(error.problem)
        if remember and any(entries.get(path) != known.get(path) for path in changed):
            self.cache.save(f"logs/{goal_id}", entries)
        return [Event._make(entries[path][2]) for path in paths if path in entries], problems

    def known_events(self, goal_id: str) -> dict[str, Event]:
        """What was last parsed at each path, unchecked: compare its digest before relying on it."""
        return {path: Event._make(entry[2]) for path, entry in self.cache.load(f"logs/{goal_id}").items()}

    def refuse_links(self, folder: str) -> None:
        """A link in a cloned repository must not lead reads or writes out of it."""
        while folder:
            if os.path.islink(f"{self.root}/{folder}"):
                raise FileError(1, "this is a symbolic link", "Replace it with a real folder.", folder)
            folder = folder.rpartition("/")[0]

    def write(self, path: str, content: bytes) -> None:
        """Call with the write lock held."""
        if len(content) > MAX_FILE_BYTES:
            raise GoalError(f"{path} would be over 1 MiB", "Put long text in a file of its own, and name it.")
        self.refuse_links(path.rpartition("/")[0])
        write_atomically(f"{self.root}/{path}", content, scratch=f"{self.root}/{FOLDER}/.writing")

    def delete(self, path: str) -> None:
        folder = path.rpartition("/")[0]
        self.refuse_links(folder)
        remove(f"{self.root}/{path}")
        with suppress(OSError):  # Only an empty folder goes.
            os.rmdir(f"{self.root}/{folder}")
