"""Command output and transcripts. They may hold secrets, so they stay under the git directory."""

from gitgoal.model.event import Event
from gitgoal.model.text import digest
from gitgoal.workspace.workspace import Workspace


def save_outputs(ws: Workspace, goal_id: str, event_name: str, outputs: dict[str, str]) -> None:
    if any(outputs.values()):
        ws.shared.write(f"output/{goal_id}/{event_name}", outputs)


def load_outputs(ws: Workspace, goal_id: str, event: Event) -> dict[str, str]:
    """What each key result's command printed. Empty for an audit made in another clone."""
    return ws.shared.read(f"output/{goal_id}/{event.name}") or {}


def transcript_path(ws: Workspace, goal_id: str, turn_id: str) -> str:
    # The id comes from a file that anyone could have committed, so it never becomes a path as it is.
    return ws.shared.path(f"transcripts/{goal_id}/{digest(turn_id)}.log")


def load_transcript(ws: Workspace, goal_id: str, turn: Event) -> str | None:
    try:
        with open(
            transcript_path(ws, goal_id, turn.data.get("id", "")), encoding="utf-8", errors="replace"
        ) as file:
            return file.read()
    except FileNotFoundError:
        return None
