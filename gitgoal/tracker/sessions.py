"""Which goal each agent session is linked to."""

from gitgoal.model.text import digest
from gitgoal.tracker.workspace import Workspace


def linked_goal(ws: Workspace, session: str) -> str | None:
    link = ws.shared.read(f"sessions/{digest(session)}")
    return link.get("goal") if link else None
