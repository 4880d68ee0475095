"""Every goal at once: their headers and summaries, each kept in one cache file."""

import os
import time
from collections.abc import Callable, Container
from typing import Any

from gitgoal.model.errors import FileError, Problem
from gitgoal.model.goal import Goal
from gitgoal.model.state import GoalState, Summary, project, summarise
from gitgoal.model.text import digest
from gitgoal.store.cache import signature
from gitgoal.store.goals import Entry, Header, Store, events_path, parse_goal_file

# Past this many changed goals, writing a cache file for each costs more than it is likely to save.
_FEW = 30


def objective_digest(objective: str) -> str:
    return digest(" ".join(objective.split()))


class Index:
    """One scan of the goal files. Make a new one to see later changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed: dict[str, Goal] = {}
        self._projected = 0
        self._entries: dict[str, Entry] = {}
        self.problems: list[Problem] = []
        known = store.cache.load("headers")
        for path in store.goal_paths():
            try:
                self._entries[path] = store.entry(path, known.get(path), self._header)
            except FileError as error:
                self.problems.append(error.problem)
        if self._entries != known:
            store.cache.save("headers", self._entries)
        self.headers = self._without_duplicates([Header._make(entry[2]) for entry in self._entries.values()])

    def _header(self, path: str, content: bytes) -> tuple[str, ...]:
        goal = self._parsed[path] = parse_goal_file(path, content)
        return path, goal.id, goal.status, objective_digest(goal.objective)

    def _without_duplicates(self, headers: list[Header]) -> dict[str, Header]:
        by_id: dict[str, Header] = {}
        for header in headers:
            other = by_id.setdefault(header.id, header)
            if other is not header:
                # The file named after the id keeps it, as it does when looked up directly.
                if header.path.endswith(f"/{header.id}.md"):
                    by_id[header.id], header, other = header, other, header
                message = f"the id {header.id!r} is also used by {other.path}"
                self.problems.append(Problem(header.path, 1, message, "Give one of them a new `id:`."))
        return by_id

    def goal(self, header: Header) -> Goal:
        return self._parsed.get(header.path) or parse_goal_file(header.path, self._store.read(header.path))

    def summaries(self, special: Container[str], load: Callable[[Header], GoalState]) -> list[Summary]:
        """`special` goals depend on more than their files, so `load` projects them afresh."""
        known = self._store.cache.load("summaries")
        entries: dict[str, Any] = {}
        summaries = []
        for header in self.headers.values():
            key = None if header.id in special else self._key(header)
            entry = known.get(header.id)
            if not (key and entry and entry[0] == key):
                try:
                    state = load(header) if header.id in special else self._project(header)
                except FileError as error:
                    self.problems.append(error.problem)
                    continue
                self.problems += state.errors
                entry = (None if state.errors else key, tuple(summarise(state)))
            entries[header.id] = entry
            summaries.append(Summary._make(entry[1]))
        if entries != known:
            self._store.cache.save("summaries", entries)
        return summaries

    def _project(self, header: Header) -> GoalState:
        self._projected += 1
        few = self._projected <= _FEW
        log, problems = self._store.log(header.id, remember=few)
        return project(self._store.goal(header.path) if few else self.goal(header), log, errors=problems)

    def _key(self, header: Header) -> list[Any] | None:
        """Changes whenever the goal's file or any of its events does."""
        folder, now_ns = f"{self._store.root}/{events_path(header.id)}", time.time_ns()
        key: list[Any] = [header.path, self._entries[header.path][1]]
        try:
            for name in self._store.event_files(header.id):
                key += name, signature(os.lstat(f"{folder}/{name}"), now_ns)
        except OSError:
            return None
        return None if None in key else key
