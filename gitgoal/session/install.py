"""Adding our hooks to a project's settings, and taking out only those."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gitgoal.clients.wiring import MARK, Edit, Wiring, wiring_of
from gitgoal.model.errors import GoalError
from gitgoal.store.files import is_inside, remove, write_atomically
from gitgoal.workspace.workspace import Workspace

Plan = dict[str, bytes | None]
"""The new content of each file that changes, by its path in the worktree. None deletes it."""


def install(ws: Workspace, client: str) -> list[str]:
    """Returns the files that changed."""
    ws.refuse_pinned_agent("change a client's hooks")
    return apply(ws, installation(ws, wiring_of(client)))


def uninstall(ws: Workspace, client: str) -> list[str]:
    ws.refuse_pinned_agent("change a client's hooks")
    return apply(ws, removal(ws, wiring_of(client)))


def installation(ws: Workspace, wiring: Wiring) -> Plan:
    plan = _edits(ws, wiring.additions(ws.repo.root))
    for path, text in wiring.own_files().items():
        old = content_of(ws, path)
        if old is not None and MARK.encode() not in old:
            ws.warnings.append(f"{path} is not ours, so it stays as it is")
        elif old != text.encode():
            plan[path] = text.encode()
    return plan


def removal(ws: Workspace, wiring: Wiring) -> Plan:
    ours = [path for path in wiring.own_files() if MARK.encode() in (content_of(ws, path) or b"")]
    return dict.fromkeys(ours) | _edits(ws, wiring.removals())


def _edits(ws: Workspace, edits: Mapping[str, Edit]) -> Plan:
    return {
        path: content for name, edit in edits.items() for path, content in _edited(ws, name, edit).items()
    }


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


def _edited(ws: Workspace, path: str, edit: Edit) -> Plan:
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
