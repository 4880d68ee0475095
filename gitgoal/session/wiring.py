"""The hooks and command files that each client needs, whether for one session or for good."""

import json
import shlex
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from gitgoal.model.errors import BadValue
from gitgoal.session.protocol import EVENTS

MARK = "Written by `git goal agent install`."
INSTALLED = ("git-goal",)
"""How settings that a team shares name the program."""
# A stop hook runs the goal's commands, which have time limits of their own. So can a prompt's /git-goal.
_SECONDS = {"start": 60, "prompt": 900, "request": 30, "tool": 30, "stop": 6 * 3600, "end": 3}
_DESCRIPTION = "Set, show, pause, resume, complete or clear the goal (help lists the forms)"
_BODY = (
    "The user typed the git-goal command. Its hook has already acted on it, so do not repeat that. "
    "Work toward the goal that came with this message. If none came, do nothing, and tell the user "
    "that the hooks of git goal are not running."
)


def require_client(name: str) -> str:
    if name not in EVENTS:
        raise BadValue(f"{name!r} is not a client with hooks", f"Choose from {', '.join(EVENTS)}.")
    return name


def hook_groups(client: str, program: Sequence[str], *flags: str) -> dict[str, dict[str, Any]]:
    """Our one group of hooks for each of the client's events."""
    groups = {}
    for event, name in EVENTS[client].items():
        # Clients read exit 2, and Gemini CLI a missing program too, as "block".
        command = f"{shlex.join([*program, 'hook', 'agent', client, event, *flags])} || true"
        timeout = _SECONDS[event] * (1000 if client == "gemini" else 1)
        matcher = {"matcher": "Bash|mcp__goal__.*"} if event == "tool" else {}
        hook = {"type": "command", "command": command, "timeout": timeout}
        if client == "codex" and event in ("start", "prompt"):
            hook["additionalContextLimit"] = 0  # Or a long goal loses its middle.
        groups[name] = {**matcher, "hooks": [hook]}
    return groups


def status_line(program: Sequence[str]) -> dict[str, Any]:
    # By itself it is redrawn only after a message, and its first drawing can come before the session's link.
    return {"type": "command", "command": shlex.join([*program, "status", "--line"]), "refreshInterval": 3}


def claude_skill() -> str:
    return (
        f"---\n# {MARK}\nname: git-goal\ndescription: {_DESCRIPTION}\n"
        'argument-hint: "[OBJECTIVE | pause | resume | help]"\n'
        f"disable-model-invocation: true\n---\n\n{_BODY}\n"
    )


def gemini_command() -> str:
    """It expands to what was typed, since the prompt hook sees only the expansion."""
    return f'# {MARK}\ndescription = "{_DESCRIPTION}"\nprompt = "/git-goal {{{{args}}}}"\n'


def opencode_plugin(program: Sequence[str], *flags: str) -> str:
    settings = {
        "program": [*program, "hook", "agent", "opencode"],
        "flags": flags,
        "description": _DESCRIPTION,
    }
    source = files("gitgoal.clients.opencode").joinpath("plugin.js").read_text(encoding="utf-8")
    return f"// {MARK}\nconst SETTINGS = {json.dumps(settings)};\n\n{source}"
