"""What this clone remembers of each agent session. The per-prompt hook reads this, so it stays light."""

from typing import Any, NamedTuple

from gitgoal.model.text import digest
from gitgoal.workspace.workspace import Workspace


class Session(NamedTuple):
    id: str
    client: str = ""
    root: str = ""
    """The worktree that it was attached in, or else last seen in."""
    goal: str | None = None
    attached: bool = False
    """Whether a person set it to work on `goal`. If not, it is only reminded."""
    unstarted: bool = False
    """Attached, and no prompt has come since."""
    seen: float = 0
    """When a hook last heard from it."""
    told: str | None = None
    """The goal that its history last showed it."""
    prompt: str = ""
    """How the latest prompt began, where that tells the main agent's requests from a subagent's."""
    tree: str = ""
    """The code as the last audit saw it."""
    turn: dict[str, Any] | None = None
    stretch: tuple[int, float] = (0, 0)
    """The turns and seconds spent since the person last spoke."""
    queued: dict[str, str] | None = None
    """The goals that the person queued from this session, with their seals."""
    scheduled: tuple[str, ...] = ()
    """Prompts that the agent has scheduled for itself, and that would pass for the person's commands."""

    @property
    def holder(self) -> str:
        return f"session:{self.id}"


def _name(session_id: str) -> str:
    plain = session_id.isascii() and session_id.replace("-", "").replace("_", "").isalnum()
    return f"sessions/{session_id if plain and len(session_id) < 100 else digest(session_id)}"


def _read(ws: Workspace, name: str) -> Session | None:
    try:
        return Session(**ws.shared.read(name))
    except TypeError:
        return None


def load_session(ws: Workspace, session_id: str | None) -> Session | None:
    return _read(ws, _name(session_id)) if session_id else None


def save_session(ws: Workspace, session: Session) -> Session:
    ws.shared.write(_name(session.id), session._asdict())
    return session


def forget_session(ws: Workspace, session: Session) -> None:
    ws.shared.delete(_name(session.id))


def all_sessions(ws: Workspace) -> list[Session]:
    """In every worktree of the clone, the latest first."""
    sessions = (_read(ws, f"sessions/{name}") for name in ws.shared.names("sessions"))
    return sorted(filter(None, sessions), key=lambda session: -session.seen)


def latest_session(ws: Workspace, agent: str | None = None) -> Session | None:
    """In this worktree. `agent` is a client's name, or what it calls itself to an MCP server."""
    here = (each for each in all_sessions(ws) if each.root == ws.repo.root)
    return next((each for each in here if not agent or agent.partition("-")[0] == each.client), None)


def callers_session(ws: Workspace) -> Session | None:
    if ws.caller.session or ws.caller.run or not ws.caller.agent:
        return load_session(ws, ws.caller.session)
    # Neither Gemini CLI's shell nor an MCP server is told the session's id.
    return latest_session(ws, ws.caller.agent)
