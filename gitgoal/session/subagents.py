"""Keeping a subagent from updating the goal. This catches a wandering agent; it is no sandbox."""

import re

from gitgoal.clients.protocol import Call, Reply

_READING = ("status", "show", "list", "ls", "active", "context", "evidence", "log", "diff", "lint", "help")
_COMMAND = (
    r"""(?:^|[;&|(`\n]|-l?c\s+["'])\s*(?:\w+=\S*\s+)*(?:\S*/)?git(?:-|(?:\s+-[Cc]\s*\S+|\s+--\S+)*\s+)goal"""
)
_WRITING_TOOL = r"(?:mcp_+)?goal_++(?!read_)"


def guard(call: Call) -> Reply:
    if call.data.get("agent_id") and _updates_goal(call):
        return Reply(refusal="A subagent cannot update the goal. Put this in your report to the main agent.")
    return Reply()


def _updates_goal(call: Call) -> bool:
    if re.match(_WRITING_TOOL, call.text("tool_name")):
        return True
    script = str(call.data.get("tool_input", {}).get("command", ""))
    return any(
        "--record" in rest if name == "assess" else name not in _READING
        for name, rest in re.findall(rf"{_COMMAND}[ \t]+([a-z]+)([^;&|\n]*)", script)
    )
