"""Who is calling: a person or an agent. This catches a wandering agent; it is no sandbox."""

import os
from typing import NamedTuple

RUN_VARIABLE = "GIT_GOAL_RUN"
AGENT_VARIABLE = "GIT_GOAL_AGENT"
GOAL_VARIABLE = "GIT_GOAL"
_MARKERS = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    RUN_VARIABLE: "agent",
}
# Our opencode plugin sets the first.
_SESSION_VARIABLES = ("GIT_GOAL_SESSION", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")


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
        agent = env.get(AGENT_VARIABLE) or next(
            (name for key, name in _MARKERS.items() if env.get(key)), None
        )
        return cls(
            agent=agent,
            run=env.get(RUN_VARIABLE) or None,
            session=next(filter(None, map(env.get, _SESSION_VARIABLES)), None),
            terminal=not agent and os.isatty(0),
            goal=env.get(GOAL_VARIABLE) or None,
        )
