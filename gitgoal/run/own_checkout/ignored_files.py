"""What an agent made in its worktree that git ignores."""

import os
from collections.abc import Iterator

from gitgoal.checkout.ignored import small_ignored_files
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import ignored, is_litter
from gitgoal.store.files import read_bytes, remove
from gitgoal.workspace.workspace import Workspace


def newly_ignored(ws: Workspace) -> dict[str, str]:
    """What the agent made, or changed, that git ignores."""
    repo, home = ws.repo, ws.home
    new = {path for path in ignored(repo) - ignored(home) if not is_litter(path)}
    small = [
        path
        for path in small_ignored_files(repo)
        if read_bytes(f"{repo.root}/{path}") != read_bytes(f"{home.root}/{path}")
    ]
    return dict.fromkeys(
        sorted({*new, *(path for path in small if not path.startswith(tuple(new)))}), "git ignores it"
    )


def remove_built_since(repo: Repo, moment_ns: int) -> None:
    """Or the build output of code that is gone would be measured in its place."""
    root = repo.root
    for path in ignored(repo):
        inside = (
            os.path.join(top, name)
            for top, names in _without_dependencies(f"{root}/{path}")
            for name in names
        )
        for full in inside if path.endswith("/") else [f"{root}/{path}"]:
            if os.lstat(full).st_ctime_ns >= moment_ns - 10**7:
                remove(full)


def _without_dependencies(folder: str) -> Iterator[tuple[str, list[str]]]:
    for top, folders, names in os.walk(folder):
        if os.path.basename(top.rstrip("/")) in ("node_modules", "vendor") or "pyvenv.cfg" in names:
            folders.clear()
        else:
            yield top, names
