"""Who is calling: a person or an agent. This catches a wandering agent; it is no sandbox."""

import os
from typing import NamedTuple

from gitgoal import clients
from gitgoal.program import AGENT_VARIABLE, GOAL_VARIABLE, RUN_VARIABLE, SESSION_VARIABLE


class Caller(NamedTuple):
    agent: str | None = None
    run: str | None = None
    """The id of our own run, when the caller is its agent."""
    session: str | None = None
    terminal: bool = False
    """A person at a terminal or on our page."""
    goal: str | None = None
    """The goal named by GIT_GOAL."""

    @classmethod
    def from_environment(cls) -> "Caller":
        env = os.environ
        known = clients.every()
        marked = next((client.name for client in known if env.get(client.marker)), None)
        agent = env.get(AGENT_VARIABLE) or marked or ("agent" if env.get(RUN_VARIABLE) else None)
        sessions = (env.get(name) for name in (SESSION_VARIABLE, *(each.session_variable for each in known)))
        return cls(
            agent=agent,
            run=env.get(RUN_VARIABLE) or None,
            session=next(filter(None, sessions), None),
            terminal=not agent and os.isatty(0),
            goal=env.get(GOAL_VARIABLE) or None,
        )
