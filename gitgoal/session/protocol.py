"""What a client's hook tells us, and how each client wants our answer."""

from typing import Any, NamedTuple

LAUNCH_VARIABLE = "GIT_GOAL_LAUNCH"
_COMMON = {"start": "SessionStart", "end": "SessionEnd"}
_CLAUDE = {**_COMMON, "prompt": "UserPromptSubmit", "tool": "PreToolUse", "stop": "Stop"}
EVENTS = {
    "claude": _CLAUDE,
    "codex": _CLAUDE,
    "gemini": {**_COMMON, "prompt": "BeforeAgent", "request": "BeforeModel", "stop": "AfterAgent"},
    "opencode": {},
}
"""Each client's names for our events. opencode's plugin calls us by our own."""
PER_REQUEST = ("gemini", "opencode")
"""These take the goal with each model request, and keep none of it in their history."""
_SANDBOX = "If your sandbox cannot write to `.git`, report with the tools of the `goal` MCP server instead."


class Call:
    def __init__(self, client: str, event: str, data: dict[str, Any], launch: str | None) -> None:
        self.client, self.event, self.data, self.launch = client, event, data, launch
        self.session = self.text("session_id").strip()

    def text(self, key: str) -> str:
        value = self.data.get(key)
        return value if isinstance(value, str) else ""

    @property
    def command_name(self) -> str:
        """Codex refuses a slash command that it does not know."""
        return "$git-goal" if self.client == "codex" else "/git-goal"


class Reply(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    answer: str = ""
    """For the person, in place of a turn."""
    go_on: str = ""
    """Sends the agent back to work."""
    refusal: str = ""
    """Denies a tool call."""


def render(call: Call, reply: Reply) -> dict[str, Any]:
    if call.client == "opencode":
        return {key: text for key, text in reply._asdict().items() if text}
    if call.client == "codex" and call.launch and "</goal-data>" in reply.context:
        reply = reply._replace(context=f"{reply.context.rstrip()}\n\n{_SANDBOX}")
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    specific: dict[str, Any] = {}
    if reply.refusal:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    elif reply.go_on and call.client == "claude":
        # A block's reason would reach the model twice, and be shown as a failure.
        specific = {"additionalContext": reply.go_on}
    elif reply.go_on or reply.answer:
        output |= {"decision": "block", "reason": reply.go_on or reply.answer}
    elif reply.context and call.event == "request":
        messages = [*call.data["llm_request"]["messages"], {"role": "user", "content": reply.context}]
        specific = {"llm_request": {"messages": messages}}
    elif reply.context:
        specific = {"additionalContext": reply.context}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": EVENTS[call.client][call.event], **specific}
    return output
