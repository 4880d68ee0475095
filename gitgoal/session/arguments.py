"""Giving a client our hooks for one launch, beside its user's own arguments and settings."""

import json
import os
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from gitgoal.clients.adapter import Launch, scratch_file
from gitgoal.clients.claude import headless as claude
from gitgoal.clients.codex import headless as codex
from gitgoal.clients.opencode import headless as opencode
from gitgoal.program import PROGRAM
from gitgoal.session import wiring
from gitgoal.session.install import has_status_line
from gitgoal.store.files import write_atomically

_FLAG = "launched"


def _claude(args: Sequence[str], root: str, scratch: str) -> Launch:
    args, settings = claude.own_settings(args, os.getcwd())
    for event, group in wiring.hook_groups("claude", PROGRAM, _FLAG).items():
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    settings.setdefault("permissions", {}).setdefault("allow", []).extend(claude.allow_rules([]))
    if not has_status_line(root, os.getcwd()):
        settings.setdefault("statusLine", wiring.status_line(PROGRAM))
    plugin = {
        ".claude-plugin/plugin.json": '{"name": "git-goal"}',
        "skills/git-goal/SKILL.md": wiring.claude_skill(),
    }
    for name, text in plugin.items():
        write_atomically(f"{scratch}/plugin/{name}", text.encode(), private=True)
    path = scratch_file(scratch, "settings.json", json.dumps(settings))
    return Launch(["claude", f"--settings={path}", f"--plugin-dir={scratch}/plugin", *args])


def _codex(args: Sequence[str], root: str, scratch: str) -> Launch:
    settings: dict[str, Any] = codex.goal_server()
    trusted = {}
    for event, group in wiring.hook_groups("codex", PROGRAM, _FLAG).items():
        settings[f"hooks.{event}"] = [group]
        # Codex skips a hook unless it is given its hash. This trusts ours, and no other.
        name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        identity = group | {"event_name": name, "hooks": [hook | {"async": False} for hook in group["hooks"]]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        key = f"/<session-flags>/config.toml:{name}:0:0"
        trusted[key] = {"trusted_hash": f"sha256:{sha256(text.encode()).hexdigest()}"}
    settings["hooks.state"] = trusted
    ours = codex.overrides(settings)
    # Overrides that follow a subcommand cancel those before it, so ours go beside the user's last.
    own = [
        at for at, word in enumerate(args) if re.match(r"-c|--config(=|$)", word) and "--" not in args[:at]
    ]
    at = own[-1] if own else 0
    return Launch(["codex", *args[:at], *ours, *args[at:]])


def _gemini(args: Sequence[str], root: str, scratch: str) -> Launch:
    return Launch(["gemini", *args])


def _opencode(args: Sequence[str], root: str, scratch: str) -> Launch:
    plugin = Path(scratch_file(scratch, "git-goal.js", wiring.opencode_plugin(PROGRAM, _FLAG)))
    return Launch(
        ["opencode", *args], env=opencode.config_environment({"plugin": [plugin.as_uri()]}, os.getcwd())
    )


LAUNCHES: dict[str, Callable[[Sequence[str], str, str], Launch]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
}
