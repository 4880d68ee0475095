"""The answer to a change of status."""

from collections.abc import Sequence

from gitgoal.cli.env import Env
from gitgoal.model.state import GoalState
from gitgoal.model.status import WAITING
from gitgoal.model.text import one_line, some
from gitgoal.views.terminal.goal import next_line, stop_lines


def reply_status(env: Env, state: GoalState, details: Sequence[str] = ()) -> None:
    ink = env.ink
    env.reply_goal(
        state,
        lambda: [
            env.headline(state),
            *details,
            *stop_lines(ink, state),
            *waiting_lines(env, state),
            *next_line(ink, state),
        ],
        **({"waiting": waiting(env, state)} if state.status in WAITING else {}),
    )


def waiting(env: Env, state: GoalState) -> list[str]:
    """The queued goals that a stopped goal holds up. Agents do not see them."""
    if state.status not in (*WAITING, "paused") or env.ws.caller.agent:
        return []
    from gitgoal.goals.queue import queued

    return [each.id for each in queued(env.ws)]


def waiting_lines(env: Env, state: GoalState) -> list[str]:
    """What the goal's status means for the queue."""
    if state.promoted:
        return [f"Next in the queue, and now active: {one_line(state.promoted)}"]
    held_up = waiting(env, state)
    return [f"Waiting in the queue until it completes: {some(held_up)}"] if held_up else []
