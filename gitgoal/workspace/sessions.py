"""What this clone remembers of each agent session. The per-prompt hook reads this, so it stays light."""

from gitgoal.model.state import GoalState
from gitgoal.model.text import digest
from gitgoal.store.local import Session, TurnMark
from gitgoal.workspace.workspace import Workspace


def _name(session_id: str) -> str:
    plain = session_id.isascii() and session_id.replace("-", "").replace("_", "").isalnum()
    return session_id if plain and len(session_id) < 100 else digest(session_id)


def load_session(ws: Workspace, session_id: str | None) -> Session | None:
    return ws.local.sessions.get(_name(session_id)) if session_id else None


def save_session(ws: Workspace, session: Session) -> Session:
    ws.local.sessions.put(_name(session.id), session)
    return session


def forget_session(ws: Workspace, session: Session) -> None:
    ws.local.sessions.delete(_name(session.id))


def all_sessions(ws: Workspace) -> list[Session]:
    """In every worktree of the clone, the latest first."""
    return sorted(ws.local.sessions.all().values(), key=lambda session: -session.seen)


def latest_session(ws: Workspace, agent: str | None = None) -> Session | None:
    """In this worktree. `agent` is a client's name, or what it calls itself to an MCP server."""
    here = (each for each in all_sessions(ws) if each.root == ws.repo.root)
    return next((each for each in here if not agent or agent.partition("-")[0] == each.client), None)


def callers_session(ws: Workspace) -> Session | None:
    if ws.caller.session or ws.caller.run or not ws.caller.agent:
        return load_session(ws, ws.caller.session)
    # Neither Gemini CLI's shell nor an MCP server is told the session's id.
    return latest_session(ws, ws.caller.agent)


def turn_mark(state: GoalState, started: float) -> TurnMark:
    newest = state.log[-1].name if state.log else ""
    return {"since": started, "started": started, "after": newest, "events": len(state.log)}
