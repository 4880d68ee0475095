"""The server. No tool changes a definition or a budget, resumes a goal or forces its completion."""

from inspect import getdoc
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from gitgoal import __version__
from gitgoal.mcp import tools

_INSTRUCTIONS = (
    "This repository's goals. Call read_goal before you start work, and report as you go. "
    "Evidence decides when a goal is met: call request_completion rather than saying that it is done."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_APPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# A goal's commands are the repository's code, and may do anything. Clients ask before such a tool.
_RUNS_COMMANDS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=True)
_TOOLS: dict[Any, ToolAnnotations] = {
    tools.read_goal: _READS,
    tools.record_progress: _APPENDS,
    tools.record_drift: _APPENDS,
    tools.report_blocker: _APPENDS,
    tools.request_completion: _RUNS_COMMANDS,
    tools.pause_goal: _APPENDS,
}


def build_server() -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "git-goal", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    for tool, annotations in _TOOLS.items():
        server.add_tool(tool, description=getdoc(tool), annotations=annotations, structured_output=False)
    return server
