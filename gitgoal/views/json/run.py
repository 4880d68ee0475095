"""Runs and scheduled jobs as JSON."""

from gitgoal.model.state import GoalState
from gitgoal.model.values import format_time
from gitgoal.schedule.jobs import Schedule
from gitgoal.store.local import Run, RunWork
from gitgoal.views.json.goal import Json, goal_json
from gitgoal.workspace.workspace import run_branch


def work_json(state: GoalState, work: RunWork, run: Run | None) -> Json:
    """A run that is going on, or the work that one has left."""
    return {
        "goal": goal_json(state, False),
        "root": work.root,
        "branch": work.branch if work.root == work.home else run_branch(state.id),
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
