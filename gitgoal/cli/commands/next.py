import os
from collections.abc import Sequence
from typing import Annotated

from typer import Argument

from gitgoal.cli.creating import creation_options, describe
from gitgoal.cli.env import Writing
from gitgoal.cli.options import Criteria, Keys, Limits
from gitgoal.goals import queue
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.state import GoalState
from gitgoal.model.values import parse_count
from gitgoal.views.terminal.queue import queue_lines

SECTION = "Goals"
_USAGE = 'Use: git goal next "OBJECTIVE", next list, next move GOAL POSITION, or next manage'


def command(
    env: Writing,
    *,
    words: Annotated[list[str] | None, Argument(metavar="OBJECTIVE | list | move | manage")] = None,
    criteria: Criteria,
    keys: Keys,
    limits: Limits,
) -> int:
    """Queue a goal. It becomes active when the current one completes.

    \b
      next OBJECTIVE           queue a goal, with the options of `set`
      next list                show the queue
      next move GOAL POSITION  move a goal: 1, 2, ... or last
      next manage              reorder, edit and delete on a terminal screen
    """
    first, *rest = words or ["list"]
    if first not in ("list", "ls", "move", "manage") or env.after_dashes:
        if rest:
            raise BadValue(f"unexpected argument {rest[0]!r}", _USAGE)
        _enqueue(env, first, criteria, keys, limits)
        return 0
    has_options = any(option is not None for option in (*criteria, *keys, *limits))
    if has_options or len(rest) != (2 if first == "move" else 0):
        raise BadValue(f"that is not how `next {first}` is used", _USAGE)
    env.ws.refuse_agent("see or change the queue")
    if first == "move":
        position = max(len(queue.queued(env.ws)), 1) if rest[1] == "last" else parse_count(rest[1])
        _reply(env, queue.move(env.ws, rest[0], position))
        return 0
    if first == "manage":
        _manage(env)
    env.ws.report(env.ws.index().problems)
    _reply(env, queue.queued(env.ws))
    return int(bool(env.ws.problems))


def _enqueue(env: Writing, objective: str, criteria: Criteria, keys: Keys, limits: Limits) -> None:
    created = queue.enqueue(env.ws, objective, **creation_options(env, criteria, keys, limits))
    ids = [each.id for each in queue.queued(env.ws)]
    position = ids.index(created.state.id) + 1 if created.state.id in ids else None
    verb = f"Queued, at place {position}:" if position else "No goal was open, so it is active at once:"
    env.reply_goal(
        created.state,
        lambda: describe(env, created._replace(open_goals=0), criteria.kr or (), verb),
        new=created.new,
        position=position,
    )


def _manage(env: Writing) -> None:
    if not (env.ws.caller.terminal and os.isatty(1)) or env.json:
        raise GoalError(
            "`next manage` needs a terminal", "In a script, use: git goal next move GOAL POSITION"
        )
    from gitgoal.cli.queue_screen import QueueScreen

    if queue.queued(env.ws):
        QueueScreen(env.ws).run()


def _reply(env: Writing, states: Sequence[GoalState]) -> None:
    env.reply(
        lambda: {"queue": [each | {"position": n} for n, each in enumerate(env.goals_json(states), 1)]},
        lambda: (
            queue_lines(states, env.ink.columns)
            or ['The queue is empty. Add to it: git goal next "OBJECTIVE"']
        ),
    )
