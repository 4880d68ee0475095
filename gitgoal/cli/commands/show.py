from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.tracker.leftovers import outdated
from gitgoal.tracker.listing import paced_summary
from gitgoal.tracker.resolve import current_or_latest
from gitgoal.tracker.schedules import schedules
from gitgoal.views.data import show_json
from gitgoal.views.goal import next_line, show
from gitgoal.views.schedules import schedule_json, schedule_lines

SECTION = "Goals"


def command(
    env: Env,
    goal: GoalName = None,
    at: Annotated[str | None, Option(metavar="REV", help="Show it as it stood in this commit.")] = None,
) -> None:
    """Show a goal: its key results, budget, notes and next step.

    With no goal open, shows the one that ended last.
    """
    if at is not None:
        _show_past(env, goal, at)
        return
    state = current_or_latest(env.ws, goal, reading=True)
    stale, old, paced = env.stale(state), outdated(env.ws, state), paced_summary(env.ws, state)
    jobs = schedules(env.ws, state.id)
    job_lines = [line for job in jobs for line in schedule_lines(env.ink, job)]
    env.reply(
        lambda: (
            show_json(state, stale is not None, old, paced) | {"schedules": list(map(schedule_json, jobs))}
        ),
        lambda: show(env.ink, state, stale, old, summary=paced, schedule=job_lines),
        page=True,
    )


def _show_past(env: Env, goal: str | None, revision: str) -> None:
    from gitgoal.model.text import one_line
    from gitgoal.tracker.past import goal_at
    from gitgoal.views.timeline import local_time

    state, commit, old = goal_at(env.ws, goal, revision)
    heading = f"As of {commit.short}, {local_time(commit.at)}: {one_line(commit.subject)}"

    def lines() -> list[str]:
        shown = show(env.ink, state, None, old, now=commit.at)
        return [env.ink(heading, "yellow"), "", *(shown[:-2] if next_line(env.ink, state) else shown)]

    env.reply(lambda: show_json(state, False, old) | {"commit": commit.id, "next": None}, lines, page=True)
