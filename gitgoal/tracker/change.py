"""One change to the goals: files written together, then one commit."""

import os
import time
from typing import Any

from gitgoal.git.commit import commit_only, message, stage
from gitgoal.git.repo import GitError
from gitgoal.model.errors import FileError
from gitgoal.model.event import Event, next_name
from gitgoal.model.state import GoalState
from gitgoal.model.text import digest
from gitgoal.model.values import parse_bool
from gitgoal.store.event_file import clean_note, render_event
from gitgoal.store.goals import event_path
from gitgoal.tracker.workspace import Workspace


class Change:
    """Collects files, and writes nothing until `save`. Hold the workspace's lock throughout."""

    def __init__(self, ws: Workspace, state: GoalState | None = None) -> None:
        self._ws = ws
        self._files: dict[str, bytes | None] = {}
        self._newest = {state.id: state.log[-1].name} if state and state.log else {}
        self._events: dict[str, tuple[str, Event]] = {}

    def event(
        self, goal_id: str, kind: str, note: str = "", *, at: float | None = None, **data: Any
    ) -> Event:
        """Add an event, leaving out empty fields. It is the caller's word unless `agent` says otherwise."""
        if goal_id not in self._newest:
            log = self._ws.store.log(goal_id)[0]
            self._newest[goal_id] = log[-1].name if log else ""
        now = round(time.time(), 3)
        name = self._newest[goal_id] = next_name(now, self._newest[goal_id], os.urandom(3).hex())
        event = Event(name, now if at is None else at, kind, self._ws.repo.author(), clean_note(note), {})
        return self.put(goal_id, event, **{"agent": self._ws.caller.agent, **data})

    def put(self, goal_id: str, event: Event, /, **data: Any) -> Event:
        """Add an event that has its name, or replace it with one that has more fields."""
        filled = {key: value for key, value in data.items() if value not in (None, "", [], {}, ())}
        event = event._replace(data=event.data | filled)
        content = render_event(event).encode(errors="replace")
        path, event = event_path(goal_id, event.name), event._replace(digest=digest(content))
        self._files[path], self._events[path] = content, (goal_id, event)
        return event

    def write(self, path: str, content: bytes | None) -> None:
        """None deletes the file."""
        self._files[path] = content

    def save(self, goal_id: str, subject: str) -> None:
        ws = self._ws
        pinned = ws.pinned_ids()
        # Noted first, so that whatever a crash leaves on disk goes in with the next commit.
        noted = {path: None if content is None else digest(content) for path, content in self._files.items()}
        ws.local.append("pending", noted)
        for owner, event in self._events.values():
            if owner in pinned:
                ws.local.append(f"pins/{owner}", [event.name, event.digest])
        for path, content in self._files.items():
            if content is None:
                ws.store.delete(path)
            else:
                ws.store.write(path, content)
        try:
            if ws.commit:
                commit_only(ws.repo, self._pending(), message(subject, goal_id), verify=verifies(ws))
                ws.local.clear("pending")
            elif not ws.repo.operation():
                stage(ws.repo, [path for path, content in self._files.items() if content is not None])
        except GitError as error:
            ws.warnings.append(
                f"saved on disk, but not committed: {error.message}\n"
                "Do not record it again. It goes in with the next git goal commit."
            )

    def _pending(self) -> list[str]:
        """Our uncommitted files, except any that someone else has touched since."""
        noted = {path: mark for record in self._ws.local.records("pending") for path, mark in record.items()}
        return [path for path, mark in noted.items() if path in self._files or self._digest(path) == mark]

    def _digest(self, path: str) -> str | None:
        try:
            return digest(self._ws.store.read(path)) if self._ws.store.exists(path) else None
        except FileError:
            return ""


def verifies(ws: Workspace) -> bool:
    return ws.verify and not parse_bool(ws.repo.settings.get("goal.noverify") or "false")


def record(
    ws: Workspace, state: GoalState, subject: str, kind: str, note: str = "", **data: Any
) -> GoalState:
    """Commit one event, and return how the goal then stands."""
    change = Change(ws, state)
    event = change.event(state.id, kind, note, **data)
    change.save(state.id, subject)
    return ws.with_events(state, event)
