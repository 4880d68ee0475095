from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.model.errors import BadValue
from gitgoal.model.goal import STATUSES
from gitgoal.tracker.listing import days_stale, summaries, with_status
from gitgoal.views.listing import table

SECTION = "Goals"


def command(
    env: Env,
    everything: Annotated[bool, Option("--all", "-a", help="Include goals that have ended.")] = False,
    status: Annotated[
        list[str] | None, Option(metavar="S", help="Only goals with this status. Repeatable.")
    ] = None,
) -> None:
    """List goals, newest first. Alias: ls."""
    statuses = [each.lower().replace("-", "_") for each in status or ()]
    for unknown in set(statuses) - set(STATUSES):
        raise BadValue(f"{unknown!r} is not a status", f"Choose from: {', '.join(STATUSES)}")
    ws = env.ws
    every = summaries(ws)
    rows = with_status(every, statuses, everything)
    stale = {row.id for row in rows if days_stale(ws, row) is not None}

    def as_json() -> dict[str, object]:
        from gitgoal.views.data import goal_json

        return {"goals": [goal_json(ws.load(ws.paths[row.id]), row.id in stale) for row in rows]}

    def as_text() -> list[str]:
        if rows or ws.problems:
            return table(env.ink, rows, stale) if rows else []
        if every:
            return ["No goal matches. See them all: git goal list --all"]
        return ['No goals yet. Set one: git goal set "OBJECTIVE" --check "COMMAND"']

    env.reply(as_json, as_text, page=True)
