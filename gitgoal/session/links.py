"""Attaching an agent session to a goal, and letting it go."""

import time

from gitgoal.git.snapshot import take_snapshot
from gitgoal.goals.status import require_open, require_readable
from gitgoal.guard.pinning import hold_pin, release_pin
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.model.text import some
from gitgoal.model.values import DAY
from gitgoal.store.local import Session
from gitgoal.workspace.leftovers import load_leftovers
from gitgoal.workspace.resolve import current
from gitgoal.workspace.sessions import (
    all_sessions,
    forget_session,
    latest_session,
    load_session,
    save_session,
)
from gitgoal.workspace.workspace import Workspace

_SHORTEST_PREFIX = 4


def attach(ws: Workspace, session: Session, state: GoalState) -> Session:
    """Set the session to work on the goal, pinned as it now stands. Only ever on a person's word."""
    require_open(state)
    require_readable(state)
    snapshot = take_snapshot(ws.repo)
    with ws.lock():
        if (session.goal, session.root) != (state.id, ws.repo.root):
            session = detach(ws, session)
        hold_pin(ws, state, session.holder, snapshot)
        tree = session.tree if session.turn else snapshot.tree(load_leftovers(ws))
        attached = replace(session, goal=state.id, root=ws.repo.root, attached=True, unstarted=True)
        return save_session(
            ws, replace(attached, tree=tree, stretch=(0, 0), drafting=False, seen=time.time())
        )


def detach(ws: Workspace, session: Session) -> Session:
    """Stop holding the session. Its link stays, so it is still reminded."""
    if session.attached and session.goal:
        try:
            there = ws if session.root == ws.repo.root else ws.at(session.root)
        except (GoalError, OSError):
            pass  # The worktree is gone, and its pins with it.
        else:
            release_pin(there, session.goal, session.holder)
    return save_session(ws, replace(session, attached=False, unstarted=False, drafting=False, turn=None))


def link(ws: Workspace, name: str | None, session_name: str | None) -> tuple[GoalState, Session]:
    ws.refuse_agent("attach a session to a goal")
    state = current(ws, name)
    session = _named(ws, session_name) if session_name is not None else latest_session(ws)
    if not session:
        raise GoalError(
            "no agent session has been seen in this worktree",
            "Start one with `git goal agent NAME`, or add the hooks with `git goal agent install NAME`.",
        )
    return state, attach(ws, session, state)


def unlink(ws: Workspace, name: str | None, session_name: str | None) -> tuple[str, Session]:
    """With no session named: the latest one that is linked, to the goal if one is named."""
    ws.refuse_agent("unlink a session")
    sessions = [_named(ws, session_name)] if session_name is not None else all_sessions(ws)
    # A goal that was deleted can still be named in full.
    linked = {session.goal for session in sessions}
    goal_id = current(ws, name).id if name and name not in linked else name
    for session in sorted(sessions, key=lambda each: each.root != ws.repo.root):
        if session.goal and goal_id in (None, session.goal):
            return session.goal, save_session(ws, replace(detach(ws, session), goal=None))
    which = f"the session {session_name} is not" if session_name else "no session is"
    raise GoalError(f"{which} linked to {goal_id or 'a goal'}", "See the links: git goal active")


def _named(ws: Workspace, name: str) -> Session:
    """By id or unique prefix. An id that no hook has seen may be that of a session still to start."""
    if len(name.strip()) < _SHORTEST_PREFIX:
        raise BadValue(f"{name!r} is too short for a session's id", "Leave it out for the latest session.")
    if exact := load_session(ws, name):
        return exact
    matches = [session for session in all_sessions(ws) if session.id.startswith(name)]
    if len(matches) > 1:
        raise GoalError(f"{name!r} fits several sessions", f"Choose from: {some([s.id for s in matches])}")
    return matches[0] if matches else Session(id=name)


def sweep(ws: Workspace) -> None:
    """Let go of the pins of clients that were killed, and forget old sessions that have no link."""
    for session in all_sessions(ws):
        idle = time.time() - session.seen > 7 * DAY
        if idle and session.attached:
            detach(ws, session)
        elif idle and not session.goal:
            forget_session(ws, session)
