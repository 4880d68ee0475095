from typing import Annotated

from typer import Option

from gitgoal.cli.creating import creation_options, describe
from gitgoal.cli.env import Writing
from gitgoal.cli.options import Criteria, Keys, Limits, Objective
from gitgoal.goals.define import create

SECTION = "Goals"


def command(
    env: Writing,
    objective: Objective,
    criteria: Criteria,
    keys: Keys,
    limits: Limits,
    replace: Annotated[bool, Option("--replace", help="Abandon the current goal for this one.")] = False,
) -> None:
    """Set a goal. Alias: add."""
    created = create(env.ws, objective, replace=replace, **creation_options(env, criteria, keys, limits))
    env.reply_goal(
        created.state,
        lambda: describe(env, created, criteria.kr or ()),
        new=created.new,
        replaced=created.replaced,
    )
