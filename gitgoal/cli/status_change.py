"""The answer to a change of status."""

from gitgoal.cli.env import Env
from gitgoal.model.state import GoalState
from gitgoal.views.goal import headline, next_line, stop_lines


def reply_status(env: Env, state: GoalState) -> None:
    ink = env.ink
    env.reply_goal(state, lambda: [headline(ink, state), *stop_lines(ink, state), *next_line(ink, state)])
