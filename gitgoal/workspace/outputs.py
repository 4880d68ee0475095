"""Command output and transcripts. They may hold secrets, so they stay under the git directory."""

import os

from gitgoal.model.event import Event, Turn
from gitgoal.model.text import digest
from gitgoal.store.files import Batch, read_bytes
from gitgoal.workspace.workspace import Workspace


def save_outputs(ws: Workspace, goal_id: str, event_name: str, outputs: dict[str, str], batch: Batch) -> None:
    if any(outputs.values()):
        ws.local.outputs.put(f"{goal_id}/{event_name}", outputs, batch)


def load_outputs(ws: Workspace, goal_id: str, event: Event) -> dict[str, str]:
    """What each key result's command printed. Empty for an audit made in another clone."""
    return ws.local.outputs.get(f"{goal_id}/{event.name}") or {}


def transcript_path(ws: Workspace, goal_id: str, turn_id: str) -> str:
    # The id comes from a file that anyone could have committed, so it never becomes a path as it is.
    return os.path.join(ws.local.transcripts(goal_id), f"{digest(turn_id)}.log")


def load_transcript(ws: Workspace, goal_id: str, turn: Turn) -> str | None:
    content = read_bytes(transcript_path(ws, goal_id, turn.id))
    return None if content is None else content.decode(errors="replace")
