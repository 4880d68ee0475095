from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.cli.status_change import waiting_lines
from gitgoal.goals.listing import as_listed, days_stale, rolled_up, summaries
from gitgoal.model.errors import NoGoal
from gitgoal.model.status import OPEN
from gitgoal.model.text import inert
from gitgoal.views.json.run import place_json
from gitgoal.views.terminal.goal import status
from gitgoal.views.terminal.worktrees import place_lines
from gitgoal.workspace.resolve import SET_HINT, current, current_or_latest
from gitgoal.workspace.worktrees import Place, places

SECTION = "Goals"
_LISTED = 10


def command(
    env: Env,
    goal: GoalName = None,
    short: Annotated[
        bool, Option("--line", help="Print one short line, for a status line, a shell prompt or tmux.")
    ] = False,
) -> None:
    """Say where the current goal stands, and what runs are going on. This is what bare `git goal` does."""
    if short:
        from gitgoal.cli.hooks.status_line import line

        text = line(goal)
        env.reply(lambda: {"line": inert(text)}, text.splitlines)
        return
    ws, ink = env.ws, env.ink
    try:
        state = current(ws, goal, reading=True)
    except NoGoal as error:
        if goal or ws.caller.goal:
            raise
        message, runs = error.message, _runs(env, None)
        hint = error.hint
        env.reply(
            lambda: {"goal": None, "reason": message, "runs": list(map(place_json, runs))},
            lambda: [
                f"{message[0].upper()}{message[1:]}.",
                *_instead(env, hint),
                *_run_lines(env, runs),
            ],
        )
        return
    runs = _runs(env, state.id if goal else None)

    def lines() -> list[str]:
        under_way = state.status == "active" and any(each.state.id == state.id for each in runs)
        own = status(ink, as_listed(ws, state), env.stale(state), under_way)
        return [*own, *waiting_lines(env, state), *_run_lines(env, runs)]

    env.reply_goal(state, lines, goal=state.id, runs=list(map(place_json, runs)))


def _instead(env: Env, hint: str) -> list[str]:
    """With no current goal: the one that ended last, or those to choose from."""
    if hint == SET_HINT:
        try:
            last = [f"The last one: {env.headline(current_or_latest(env.ws, None, reading=True))}"]
        except NoGoal:
            last = []
        return [*last, _queue_hint(env) or hint]
    from gitgoal.views.terminal.listing import table

    rows = [row for row in rolled_up(summaries(env.ws)) if row.status in OPEN]
    if len(rows) < 2:
        return [hint]
    shown = rows[:_LISTED]
    stale = {row.id for row in shown if days_stale(env.ws, row) is not None}
    more = [f"…and {len(rows) - len(shown):,} more: git goal list"] if len(rows) > len(shown) else []
    choose = "Name one, or make it this branch's goal: git goal bind GOAL"
    return ["", *table(env.ink, shown, stale), *more, "", choose]


def _queue_hint(env: Env) -> str | None:
    from gitgoal.goals.queue import queued

    waiting = [] if env.ws.caller.agent else queued(env.ws)
    return f"Start the first in the queue: git goal resume {waiting[0].id}" if waiting else None


def _run_lines(env: Env, runs: list[Place]) -> list[str]:
    listed = [each._replace(state=as_listed(each.ws, each.state)) for each in runs]
    return place_lines(env.ink, listed, env.ws.repo.root)


def _runs(env: Env, goal_id: str | None) -> list[Place]:
    """A worktree with no run in it is of interest only until its goal has ended here too."""
    found = places(env.ws, goal_id)
    headers = env.ws.index().headers if found else {}
    return [
        each
        for each in found
        if each.run or (each.state.id in headers and headers[each.state.id].status in OPEN)
    ]
