from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName
from gitgoal.model.text import one_line, plural, some

SECTION = "Agents"


def command(
    env: Writing,
    goal: GoalName = None,
    turn: Annotated[int | None, Option(metavar="N", help="Default: the last turn.")] = None,
) -> None:
    """Take back a turn: its code, its claims and its notes.

    A completed goal is reopened. After a turn in your checkout, this brings back what the agent discarded.
    """
    from gitgoal.run.undo import undo

    done = undo(env.ws, goal, turn)
    code = (
        f"took back its changes to {one_line(some(done.files))}"
        if done.files
        else "it left no code to take back"
    )
    lines = [f"Undid {f'turn {done.number}' if done.number else 'an unfinished turn'}: {code}"]
    lines += [f"  Committed {done.commit[:7]}"] if done.commit else []
    lines += [f"  Withdrew {plural(done.withdrawn, 'check-in')}"] if done.withdrawn else []
    lines += ["  Reopened the goal"] if done.reopened else []
    told = {"turn": done.number, "files": done.files, "commit": done.commit, "withdrawn": done.withdrawn}
    env.reply_goal(done.state, lambda: [*lines, env.headline(done.state)], undone=told)
