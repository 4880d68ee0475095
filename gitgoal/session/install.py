"""Adding our hooks to a project's settings, and taking out only those."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitgoal.model.errors import GoalError
from gitgoal.session import wiring
from gitgoal.store.files import is_inside, remove, write_atomically
from gitgoal.workspace.workspace import Workspace

Settings = dict[str, Any]
Plan = dict[str, bytes | None]
"""The new content of each file that changes, by its path in the worktree. None deletes it."""

_HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
# In the shared file, ours would take the place of each teammate's own status line.
_STATUS_FILE = ".claude/settings.local.json"


def install(ws: Workspace, client: str) -> list[str]:
    """Returns the files that changed."""
    ws.refuse_pinned_agent("change a client's hooks")
    return apply(ws, installation(ws, wiring.require_client(client)))


def uninstall(ws: Workspace, client: str) -> list[str]:
    ws.refuse_pinned_agent("change a client's hooks")
    return apply(ws, removal(ws, wiring.require_client(client)))


def installation(ws: Workspace, client: str) -> Plan:
    plan: Plan = {}
    if client in _HOOK_FILES:
        plan |= _edited(ws, _HOOK_FILES[client], lambda settings: _add_hooks(settings, client))
    if client == "claude" and not has_status_line(ws.repo.root):
        plan |= _edited(
            ws, _STATUS_FILE, lambda own: own.update(statusLine=wiring.status_line(wiring.INSTALLED))
        )
    for path, text in _own_files(client).items():
        old = content_of(ws, path)
        if old is not None and wiring.MARK.encode() not in old:
            ws.warnings.append(f"{path} is not ours, so it stays as it is")
        elif old != text.encode():
            plan[path] = text.encode()
    return plan


def removal(ws: Workspace, client: str) -> Plan:
    plan: Plan = {
        path: None for path in _own_files(client) if wiring.MARK.encode() in (content_of(ws, path) or b"")
    }
    if client in _HOOK_FILES:
        plan |= _edited(ws, _HOOK_FILES[client], lambda settings: _drop_hooks(settings, client))
    if client == "claude":
        plan |= _edited(ws, _STATUS_FILE, _drop_status_line)
    return plan


def apply(ws: Workspace, plan: Plan) -> list[str]:
    for path, content in plan.items():
        full = os.path.realpath(os.path.join(ws.repo.root, path))
        if content is not None:
            write_atomically(full, content)
            continue
        remove(full)
        with suppress(OSError):
            os.removedirs(os.path.dirname(full))
    return list(plan)


def content_of(ws: Workspace, path: str) -> bytes | None:
    full = Path(ws.repo.root, path)
    if not is_inside(ws.repo.root, path):
        raise GoalError(f"{path} is a link that leads out of the repository", "Replace it with a real file.")
    return full.read_bytes() if full.exists() else None


def has_status_line(*folders: str) -> bool:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    paths = [Path(folder, name) for folder in folders for name in (_HOOK_FILES["claude"], _STATUS_FILE)]
    return any(
        path.is_file() and b'"statusLine"' in path.read_bytes() for path in (home / "settings.json", *paths)
    )


def _own_files(client: str) -> dict[str, str]:
    return {
        "claude": {".claude/skills/git-goal/SKILL.md": wiring.claude_skill()},
        "gemini": {".gemini/commands/git-goal.toml": wiring.gemini_command()},
        "opencode": {".opencode/plugins/git-goal.js": wiring.opencode_plugin(wiring.INSTALLED)},
    }.get(client, {})


def _edited(ws: Workspace, path: str, edit: Callable[[Settings], None]) -> Plan:
    old = content_of(ws, path) or b""
    try:
        before, settings = (json.loads(old.strip() or b"{}") for _ in range(2))
        edit(settings)
    except json.JSONDecodeError as error:
        raise GoalError(
            f"{path}:{error.lineno}: this is not plain JSON ({error.msg}), so nothing was changed",
            "Correct it, or take out its comments, then run this again.",
        ) from None
    except (AttributeError, TypeError, ValueError):
        raise GoalError(
            f"{path} does not hold settings as the client reads them", "Correct it first."
        ) from None
    if settings == before:
        return {}
    indent = re.search(rb"\n([ \t]+)\S", old)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    return {path: text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode() if settings else None}


def _is_ours(hook: Settings, client: str) -> bool:
    return str(hook.get("command")).startswith(f"{wiring.INSTALLED[0]} hook agent {client} ")


def _add_hooks(settings: Settings, client: str) -> None:
    for event, group in wiring.hook_groups(client, wiring.INSTALLED).items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        if not any(_is_ours(hook, client) for each in groups for hook in each.get("hooks", ())):
            groups.append(group)


def _drop_hooks(settings: Settings, client: str) -> None:
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in list(groups) if isinstance(groups, list) else ():
            theirs = [hook for hook in group.get("hooks", ()) if not _is_ours(hook, client)]
            if theirs == group.get("hooks", []):
                continue
            group["hooks"] = theirs
            if not theirs:
                groups.remove(group)
            if not groups:
                del hooks[event]
            if not hooks:
                del settings["hooks"]


def _drop_status_line(settings: Settings) -> None:
    if settings.get("statusLine") == wiring.status_line(wiring.INSTALLED):
        del settings["statusLine"]
