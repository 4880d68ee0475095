"""Runs and scheduled jobs as JSON."""

from gitgoal.goals.listing import family_of
from gitgoal.model.values import format_time
from gitgoal.schedule.jobs import Schedule
from gitgoal.views.json.goal import Json, family_json, goal_json
from gitgoal.workspace.worktrees import Place


def place_json(place: Place) -> Json:
    run = place.run
    return {
        "goal": goal_json(place.state, False) | family_json(family_of(place.ws, place.state)),
        "root": place.ws.repo.root,
        "branch": place.ws.repo.branch(),
        "running": run is not None,
        "agent": run and run.agent,
        "started": format_time(run.started) if run else None,
    }


def schedule_json(schedule: Schedule) -> Json:
    job, firings = schedule.job, schedule.firings
    return {
        **{key: getattr(job, key) for key in ("id", "goal", "cron", "branch", "root", "retries")},
        **{
            key: getattr(firings, key)
            for key in ("outcome", "reason", "failures", "total_failures", "skipped")
        },
        "last_run": format_time(firings.last_run) if firings.last_run else None,
        "next_run": format_time(schedule.next_run),
        "idle": schedule.idle,
        "log": schedule.log,
    }
