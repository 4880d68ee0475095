import os

from gitgoal.cli import git_hooks
from gitgoal.cli.env import Env
from gitgoal.store.goals import FOLDER
from gitgoal.workspace.resolve import SET_HINT

SECTION = "Set-up"


def command(env: Env) -> None:
    """Prepare this clone: make .goals/ and install the git hooks.

    Goals also work without this. It commits nothing, and is safe to repeat.
    """
    has_goals = env.ws.store.goal_paths()
    os.makedirs(os.path.join(env.ws.repo.root, FOLDER), exist_ok=True)
    step = (
        "Work on a goal in a branch: git goal start GOAL"
        if has_goals
        else f"There is no goal yet. {SET_HINT}"
    )
    git_hooks.install(env, [step])
