"""What the commands that touch git hooks tell the user."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from gitgoal.branches.hooks.install import Hooks
from gitgoal.branches.hooks.scripts import EVENTS, shelf_of
from gitgoal.branches.start import keep_inferred
from gitgoal.cli.env import Env
from gitgoal.model.text import inert


def shown(env: Env, paths: Iterable[Path]) -> list[str]:
    root = env.ws.repo.root
    return [
        str(path.relative_to(root) if path.is_relative_to(root) else path) for path in dict.fromkeys(paths)
    ]


def install(env: Env, after: Sequence[str] = ()) -> None:
    hooks = Hooks(env.ws.repo)
    placed = hooks.install()
    keep_inferred(env.ws)
    files = [each.path for each in placed]
    shelves = [shelf for shelf in [shelf_of(hooks.folder)] if os.path.isdir(shelf)]
    lines = ["Installed the git hooks: new branches find their goal, and their commits name it."]
    for name, beside in zip(shown(env, files), {e.path: e.beside for e in placed}.values(), strict=True):
        lines.append(f"  {name}" + (f"  (beside {beside})" if beside else ""))
    lines += [f"Your own hooks still run first, from {name}/." for name in shown(env, shelves)]
    if any(map(hooks.in_checkout, files)):
        lines.append("Commit these changes to share them. They do nothing where git goal is not installed.")
    if hooks.serves_other_repositories:
        lines.append(
            "core.hooksPath may give these to other repositories. They act only where .goals/ exists."
        )
    data = {"hooks": EVENTS, "files": shown(env, [*files, *shelves])}
    env.reply(lambda: data, lambda: map(inert, [*lines, *after]))


def suggest_hooks(env: Env) -> None:
    if not env.json and not Hooks(env.ws.repo).installed():
        env.tell("hint", "For a Goal: trailer on this branch's commits: git goal hooks install")
