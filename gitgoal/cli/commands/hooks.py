"""Install or remove the git hooks."""

from gitgoal.branches.hooks.install import Hooks
from gitgoal.cli import git_hooks
from gitgoal.cli.env import Env
from gitgoal.model.text import inert

SECTION = "Set-up"


def install(env: Env) -> None:
    """Add the git hooks.

    They bind new branches, and give their commits a Goal: trailer.
    Your own hooks, core.hooksPath, pre-commit, husky and lefthook keep working.
    """
    git_hooks.install(env)


def uninstall(env: Env) -> None:
    """Remove the hooks, and put yours back as they were."""
    hooks = Hooks(env.ws.repo)
    files = git_hooks.shown(env, hooks.uninstall())
    for name in git_hooks.shown(env, hooks.shelved()):
        env.ws.warnings.append(f"{name} was not put back, since something else has taken its place")
    said = "Removed the git hooks from:" if files else "The git hooks are not installed."
    env.reply(lambda: {"files": files}, lambda: [said, *(f"  {inert(name)}" for name in files)])


SUBCOMMANDS = {"install": install, "uninstall": uninstall}
