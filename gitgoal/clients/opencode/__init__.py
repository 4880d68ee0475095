"""opencode. Its hooks are our plugin, which calls us by our own names for events."""

from typing import Any

from gitgoal.clients.protocol import Call, Client, Reply


class Opencode(Client):
    name = "opencode"
    marker = "OPENCODE"
    package, key_variable = "opencode-ai", "ANTHROPIC_API_KEY"
    events = {}
    goal_per_request = True
    hooks_report_cost = True

    def render(self, call: Call, reply: Reply) -> dict[str, Any]:
        return {key: text for key, text in vars(reply).items() if text}


CLIENT = Opencode()
