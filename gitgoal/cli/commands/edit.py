from typing import Annotated

from typer import Option

from gitgoal.cli.editor import edit_in_editor
from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName, Keys, Limits
from gitgoal.goals.define import edit
from gitgoal.workspace.resolve import current, find_path

SECTION = "Goals"


def command(
    env: Writing,
    *,
    goal: GoalName = None,
    objective: Annotated[str | None, Option(metavar="TEXT", help="What should be true.")] = None,
    keys: Keys,
    limits: Limits,
) -> None:
    """Change a goal with flags or, with none, in git's editor.

    An empty value, as in --due '', removes a key. A repeatable flag replaces the whole list.
    """
    ws, edits = env.ws, {"objective": objective, **keys._asdict(), **limits._asdict()}
    if any(value is not None for value in edits.values()):
        state = edit(ws, goal, edits)
    else:
        state = edit_in_editor(env, find_path(ws, goal) if goal and goal != "." else ws.paths[current(ws).id])
    env.reply_goal(state, lambda: [f"Saved {env.headline(state)}"])
