"""The pin: a goal's definition, protected files and log as they stood when a person started the work."""

import os
from collections.abc import Sequence
from typing import Any

from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import Snapshot, hash_files, matching
from gitgoal.guard.goalposts import carry_over, compare
from gitgoal.guard.weakened_tests import watched, weakening
from gitgoal.model.errors import FileError
from gitgoal.model.event import Event
from gitgoal.model.goal import Goal, KeyResult, Target, Usage
from gitgoal.store.files import Local
from gitgoal.store.goals import Store, event_path


class Pin:
    """Kept under the worktree's git directory for as long as a run, a session or a schedule holds it."""

    def __init__(self, repo: Repo, store: Store, local: Local, document: dict[str, Any]) -> None:
        self._repo, self._store, self._local = repo, store, local
        self.goal = _goal_from_json(document["goal"])
        self.path: str = document["path"]
        self.holders: list[str] = document.get("holders", [])
        self._files: dict[str, str] = document.get("files", {})
        self._events: dict[str, str] = document.get("events", {})

    def save(self) -> None:
        document = pin_document(self.goal, self.path) | {"holders": self.holders}
        self._local.write(f"pins/{self.goal.id}", document | {"files": self._files, "events": self._events})

    def delete(self) -> None:
        self._local.delete(f"pins/{self.goal.id}")
        self._local.clear(f"pins/{self.goal.id}")

    def take(self, goal: Goal, path: str, log: Sequence[Event], snapshot: Snapshot) -> None:
        """Accept everything as it now stands."""
        self.goal, self.path = goal, path
        self._take_files(snapshot)
        self._events = {event.name: event.digest for event in log}
        self._local.clear(f"pins/{goal.id}")

    def _take_files(self, snapshot: Snapshot) -> None:
        self._files = self._guarded_files(snapshot)
        if self.goal.protect is None:
            # Tests are compared by content later, so git must have the uncommitted ones.
            uncommitted = self._files.keys() & (snapshot.modified | snapshot.untracked)
            regular = [path for path in uncommitted if os.path.isfile(f"{self._repo.root}/{path}")]
            hash_files(self._repo, regular, store=True)

    def _guarded_files(self, snapshot: Snapshot) -> dict[str, str]:
        protect = self.goal.protect
        paths = watched(self.goal, snapshot.files) if protect is None else matching(self._repo, protect)
        return {path: snapshot.files[path] for path in paths if path in snapshot.files}

    def follow_edit(self, before: Goal, after: Goal, snapshot: Snapshot) -> None:
        """Re-pin just what a person's edit changed."""
        earlier = self._guarded_files(snapshot)
        self.goal = carry_over(self.goal, before, after)
        now = self._guarded_files(snapshot)
        # Files that were guarded all along keep their pinned content, changed or not.
        kept = {path: blob for path, blob in self._files.items() if path in now or path not in snapshot.files}
        unpinned = earlier.keys() - self._files.keys()
        self._take_files(snapshot)
        self._files = {path: blob for path, blob in now.items() if path not in unpinned} | kept

    def admit(self, log: Sequence[Event]) -> None:
        """Take in the events that arrived between turns, by a pull or by hand."""
        self._events = {event.name: event.digest for event in log} | self._known_events()
        self.save()
        self._local.clear(f"pins/{self.goal.id}")

    def _known_events(self) -> dict[str, str]:
        return self._events | dict(self._local.records(f"pins/{self.goal.id}"))

    def breaks(self, log: Sequence[Event], snapshot: Snapshot, *, mid_turn: bool = False) -> list[str]:
        """What has changed under the pin. `mid_turn`, events that git goal did not write count too."""
        return [
            *self._definition_breaks(),
            *self._protected_breaks(snapshot),
            *self._log_breaks(log, mid_turn),
        ]

    def _definition_breaks(self) -> list[str]:
        if not self._store.exists(self.path):
            return [f"{self.path} was deleted"]
        try:
            return [str(shift) for shift in compare(self.goal, self._store.goal(self.path))]
        except FileError as error:
            return [f"the goal's file no longer reads ({error.message})"]

    def _changed_files(self, snapshot: Snapshot) -> list[str]:
        return sorted({path for path, _ in self._guarded_files(snapshot).items() ^ self._files.items()})

    def _protected_breaks(self, snapshot: Snapshot) -> list[str]:
        def verb(path: str) -> str:
            return "added" if path not in self._files else "edited" if path in snapshot.files else "removed"

        changed = self._changed_files(snapshot) if self.goal.protect else []
        return [f"the protected file {path} was {verb(path)}" for path in changed]

    def _log_breaks(self, log: Sequence[Event], mid_turn: bool) -> list[str]:
        known = self._known_events()
        found = {event.name: event for event in log}
        breaks = []
        for name, pinned in known.items():
            if name not in found or found[name].digest != pinned:
                edited = self._store.exists(event_path(self.goal.id, name))
                breaks.append(f"the event {name} was {'edited' if edited else 'deleted'}")
        for event in log if mid_turn else ():
            only_words = event.kind in ("progress", "drift") and not event.data
            # An agent whose sandbox hides the pin can still say what it may say anyway, under its own name.
            own_word = event.agent and event.kind in ("progress", "drift", "block", "request")
            if event.name not in known and not (only_words or own_word):
                breaks.append(
                    f"the {event.kind} event {event.name} was not written by git goal in this checkout"
                )
        return breaks

    def weakened_tests(self, snapshot: Snapshot) -> list[str]:
        findings = []
        for path in self._changed_files(snapshot) if self.goal.protect is None else ():
            old = self._repo.run("cat-file", "blob", self._files[path]) if path in self._files else None
            if old and old.returncode:
                findings.append(f"{path} was changed")
            elif finding := weakening(
                path, old.stdout if old else None, _content(f"{self._repo.root}/{path}")
            ):
                findings.append(finding)
        return findings


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def pin_document(goal: Goal, path: str) -> dict[str, Any]:
    # By name, not by position: a schedule's pin outlives upgrades.
    key_results = [kr._asdict() for kr in goal.key_results]
    return {
        "goal": goal._asdict() | {"key_results": key_results, "budget": goal.budget.given()},
        "path": path,
    }


def _goal_from_json(fields: dict[str, Any]) -> Goal:
    key_results = [
        KeyResult(**kr | {"target": kr["target"] and Target(*kr["target"])}) for kr in fields["key_results"]
    ]
    values: dict[str, Any] = fields | {"key_results": key_results, "budget": Usage(**fields["budget"])}
    values |= {key: tuple(value) for key, value in values.items() if isinstance(value, list)}
    return Goal(**values)
