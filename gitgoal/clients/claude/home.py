"""What Claude Code would lose of the user's settings in a worktree. Most of them it finds by itself."""

import os
import re
from typing import Any

from gitgoal.clients.adapter import json_object, table_at, text_of, words_at

_FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
_PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")


def _read(*names: str) -> dict[str, Any]:
    return json_object(text_of(os.path.join(*names))) or {}


def _project(checkout: str) -> dict[str, Any]:
    state = _read(os.environ.get(_FOLDER_VARIABLE) or os.path.expanduser("~"), ".claude.json")
    return table_at(state, "projects", checkout)


def _stands_apart(checkout: str) -> bool:
    """A worktree does not lead back to a main checkout whose `.git` lies elsewhere, as a submodule's does."""
    git_dir = text_of(os.path.join(checkout, ".git")).removeprefix("gitdir: ").rstrip("\n")
    return bool(git_dir) and not os.path.exists(os.path.join(checkout, git_dir, "commondir"))


def carried_rules(checkout: str, worktree: str) -> dict[str, list[str]]:
    """Permission rules that hold in `checkout`, and would not in `worktree`."""
    trusted, apart = _project(checkout).get("hasTrustDialogAccepted") is True, _stands_apart(checkout)
    own = _read(os.environ.get(_FOLDER_VARIABLE) or os.path.expanduser("~/.claude"), "settings.json")
    projects = [_read(checkout, name) for name in _PROJECT_FILES]
    carried = {}
    for kind in ("allow", "ask", "deny"):
        files = [own, *projects] if trusted or kind != "allow" else [own]
        rules = [rule for file in files for rule in words_at(table_at(file, "permissions"), kind)]
        moved = [_moved(rule, checkout, worktree) for rule in rules]
        # Untrusted, as the worktree then is, a project's rules still restrict but allow nothing.
        carried[kind] = [rule for rule in moved if rule not in rules or (apart and kind == "allow")]
    return carried


def _moved(rule: str, checkout: str, worktree: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    for above, short in (("", ""), (home, "~")):
        if checkout.startswith(f"{above}/") and worktree.startswith(f"{above}/"):
            old, new = (short + folder.removeprefix(above) for folder in (checkout, worktree))
            rule = re.sub(rf"{re.escape(old)}(?![\w.-])", new.replace("\\", r"\\"), rule)
    return rule


def carried_servers(checkout: str) -> tuple[dict[str, Any], list[str]]:
    """The MCP servers that the user added for `checkout`, and the names of those they turned off there."""
    project = _project(checkout) if _stands_apart(checkout) else {}
    added, off = table_at(project, "mcpServers"), words_at(project, "disabledMcpServers")
    declined = [name for name in words_at(project, "disabledMcpjsonServers") if name not in added]
    return {name: server for name, server in added.items() if name not in off}, [*off, *declined]
