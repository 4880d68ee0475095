"""Which goal the checked-out branch is bound to."""

import os

from gitgoal.store.cache import signature_of
from gitgoal.tracker.workspace import Workspace


def bindings(ws: Workspace) -> dict[str, str]:
    """Each bound branch's goal, from `branch.NAME.goal`. Cached, since hooks cannot afford to start git."""
    current = signature_of(os.path.join(ws.repo.common_dir, "config"))
    cached = ws.store.cache.load("bindings")
    if not current or cached.get("signature") != current:
        settings = ws.repo.config(r"^branch\..*\.goal$", "--local")
        goals = {key.removeprefix("branch.").removesuffix(".goal"): value for key, value in settings.items()}
        cached = {"signature": current, "goals": goals}
        ws.store.cache.save("bindings", cached)
    found: dict[str, str] = cached["goals"]
    return found


def bound_goal(ws: Workspace) -> str | None:
    branch = ws.repo.branch()
    return bindings(ws).get(branch) if branch else None
