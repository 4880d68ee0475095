import sys

from gitgoal.cli.env import Env

SECTION = "Agents"


def command(env: Env) -> None:
    """Serve the goal to an agent over MCP, on stdin and stdout.

    The agent can read the goal, record progress or drift, report a blocker, ask for completion and pause. It
    cannot change a definition or a budget.
    """
    from gitgoal.mcp.server import build_server

    if sys.stdin.isatty():
        env.tell("hint", "an agent client starts this, as in: claude mcp add goal -- git goal mcp")
    build_server().run("stdio")
