from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.cli.status_change import waiting_lines
from gitgoal.model.errors import NoGoal
from gitgoal.model.goal import OPEN
from gitgoal.tracker.elsewhere import Place, places
from gitgoal.tracker.resolve import SET_HINT, current
from gitgoal.views.elsewhere import place_json, place_lines
from gitgoal.views.goal import next_line, status

SECTION = "Goals"


def command(env: Env, goal: GoalName = None) -> None:
    """Say where the current goal stands, and what runs are going on. This is what bare `git goal` does."""
    ws, ink = env.ws, env.ink
    try:
        state = current(ws, goal, reading=True)
    except NoGoal as error:
        if goal or ws.caller.goal:
            raise
        message, runs = error.message, _runs(env, None)
        hint = (_queue_hint(env) if error.hint == SET_HINT else None) or error.hint
        env.reply(
            lambda: {"goal": None, "reason": message, "runs": list(map(place_json, runs))},
            lambda: [f"{message[0].upper()}{message[1:]}.", hint, *place_lines(ink, runs, ws.repo.root)],
        )
        return
    runs = _runs(env, state.id if goal else None)

    def lines() -> list[str]:
        own = status(ink, state, env.stale(state))
        under_way = state.status == "active" and any(each.state.id == state.id for each in runs)
        own = [line for line in own if not (under_way and [line] == next_line(ink, state))]
        return [*own, *waiting_lines(env, state), *place_lines(ink, runs, ws.repo.root)]

    env.reply_goal(state, lines, goal=state.id, runs=list(map(place_json, runs)))


def _queue_hint(env: Env) -> str | None:
    from gitgoal.tracker.queue import queued

    waiting = [] if env.ws.caller.agent else queued(env.ws)
    return f"Start the first in the queue: git goal resume {waiting[0].id}" if waiting else None


def _runs(env: Env, goal_id: str | None) -> list[Place]:
    """A worktree with no run in it is of interest only until its goal has ended here too."""
    found = places(env.ws, goal_id)
    headers = env.ws.index().headers if found else {}
    return [
        each
        for each in found
        if each.run or (each.state.id in headers and headers[each.state.id].status in OPEN)
    ]
