"""Jobs that cron fires: what each runs, and how its firings went."""

import os
import shlex
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitgoal.model.errors import GoalError
from gitgoal.model.goal import Goal
from gitgoal.model.state import GoalState
from gitgoal.model.text import digest, some
from gitgoal.program import PROGRAM
from gitgoal.store.files import open_private, remove
from gitgoal.workspace.workspace import Workspace

DEFAULT_RETRIES = 2


class Job(NamedTuple):
    id: str
    goal: str
    root: str
    branch: str | None = None
    cron: str = ""
    retries: int = DEFAULT_RETRIES
    flags: Mapping[str, Any] = {}
    """The options of `continue`."""
    args: Sequence[str] = ()
    """What follows `--`."""
    path: str | None = None
    """PATH, the only variable that a job keeps."""
    seal: str | None = None
    """Stands in for the pin of a job that was only printed."""

    @property
    def holder(self) -> str:
        return f"schedule:{self.id}"


class Firings(NamedTuple):
    last_run: float | None = None
    outcome: str | None = None
    reason: str | None = None
    failures: int = 0
    """Failed tries in the last run."""
    total_failures: int = 0
    skipped: str | None = None
    """Why the newest firing did nothing, if it did nothing."""


class Schedule(NamedTuple):
    job: Job
    firings: Firings
    next_run: float
    idle: str | None
    """Why a firing would do nothing now."""
    log: str


def new_job(ws: Workspace, state: GoalState, times: str, **details: Any) -> Job:
    """A job for this checkout and branch. The same goal at the same times is the same job."""
    from gitgoal.goals.status import require_open
    from gitgoal.schedule.cron import parse_cron

    ws.refuse_agent("create a schedule")
    require_open(state)
    times, root, branch = parse_cron(times), ws.repo.root, ws.repo.branch()
    if not branch:
        raise GoalError("a schedule needs a branch, and HEAD is detached", "Switch to one: git switch BRANCH")
    folders = [os.path.abspath(folder) for folder in os.get_exec_path() if os.path.isdir(folder)]
    path = os.pathsep.join(dict.fromkeys(folders))
    return Job(
        digest(f"{root}\0{state.id}\0{times}")[:6], state.id, root, branch, times, path=path, **details
    )


def add_job(ws: Workspace, state: GoalState, job: Job) -> Schedule:
    """Register the job with cron, and pin its goal."""
    from gitgoal.git.snapshot import take_snapshot
    from gitgoal.guard.pinning import hold_pin
    from gitgoal.schedule import cron

    log = log_path(ws, job.id)
    command = f"{launcher(job, ['continue', job.goal, '--job', job.id])} >>{shlex.quote(log)} 2>&1"
    with ws.lock():
        cron.set_line(job.id, cron.crontab_line(job.cron, command, job.id))
        hold_pin(ws, state, job.holder, take_snapshot(ws.repo))
        open_private(log).close()
        ws.shared.write(f"schedules/{job.id}", job._asdict())
    return _schedule(ws, job)


def launcher(job: Job, words: Sequence[str], path: str | None = None) -> str:
    """A shell command that runs this very installation in the job's checkout."""
    command = shlex.join([*PROGRAM, *words])
    return f"cd {shlex.quote(job.root)} && {f'PATH={shlex.quote(path)} ' if path else ''}{command}"


def seal_of(ws: Workspace, goal: Goal) -> str:
    """A digest of the goal's definition and its protected files."""
    from gitgoal.git.snapshot import matching, take_snapshot

    files = take_snapshot(ws.repo).files if goal.protect else {}
    protected = [(path, files.get(path)) for path in sorted(matching(ws.repo, goal.protect or ()))]
    return digest(repr((goal.fingerprint(), protected)))


def remove_jobs(ws: Workspace, name: str | None) -> list[Job]:
    """Remove the job with this id, or every job of this goal; with no name, the only job."""
    from gitgoal.guard.pinning import release_pin
    from gitgoal.schedule import cron

    ws.refuse_agent("remove a schedule")
    chosen = _named(ws, name)
    for job in chosen:
        cron.set_line(job.id, None)
        if os.path.isdir(job.root):
            release_pin(ws.at(job.root), job.goal, job.holder)
        ws.shared.delete(f"schedules/{job.id}")
        ws.shared.delete(f"firings/{job.id}")
        remove(log_path(ws, job.id))
    return chosen


def _named(ws: Workspace, name: str | None) -> list[Job]:
    from gitgoal.workspace.resolve import current

    known = jobs(ws)
    if not known:
        raise GoalError("nothing is scheduled", "To schedule a goal: git goal schedule add -h")
    name = current(ws).id if name == "." else name
    exact = [job for job in known if name in (job.id, job.goal)]
    near = [job for job in known if job.goal.startswith(name or "") or job.id.startswith(name or "")]
    if exact or len(near) == 1:
        return exact or near
    choices = some([f"{job.id} ({job.goal})" for job in near or known])
    raise GoalError(
        "several jobs could be meant" if near else f"there is no job {name!r}", f"Choose from: {choices}"
    )


def jobs(ws: Workspace) -> list[Job]:
    documents = (ws.shared.read(f"schedules/{name}") for name in ws.shared.names("schedules"))
    return sorted([Job(**each) for each in documents if each], key=lambda job: (job.goal, job.id))


def schedules(ws: Workspace, goal_id: str | None = None) -> list[Schedule]:
    """This clone's jobs, for one goal or for all. It does not read the crontab."""
    return [_schedule(ws, job) for job in jobs(ws) if goal_id in (None, job.goal)]


def _schedule(ws: Workspace, job: Job) -> Schedule:
    from gitgoal.schedule.cron import next_time

    try:
        idle = why_idle(ws if job.root == ws.repo.root else ws.at(job.root), job)
    except (GoalError, OSError):
        idle = "its checkout or its goal cannot be read"
    return Schedule(job, _firings(ws, job), next_time(job.cron, time.time()), idle, log_path(ws, job.id))


def why_idle(ws: Workspace, job: Job) -> str | None:
    """Why a firing must do nothing now. `ws` is the job's checkout."""
    from gitgoal.workspace.resolve import by_id

    if ws.runs.live(job.goal) or ws.runs.here():
        return "a run is still going on"
    if operation := ws.repo.operation():
        return f"a {operation} is under way"
    if job.branch and (branch := ws.repo.branch()) != job.branch:
        return f"the checkout is on {branch or 'no branch'}, not {job.branch}"
    state = by_id(ws, job.goal)
    if not state:
        return "the goal is gone"
    if state.status != "active":
        return "the goal needs input" if state.status == "needs_input" else f"the goal is {state.status}"
    pin = ws.local.read(f"pins/{job.goal}") or {}
    if job.cron and job.holder not in pin.get("holders", ()):
        return "its pin is gone (add the job again)"
    return None


def log_path(ws: Workspace, job_id: str) -> str:
    return ws.shared.path(f"firings/{job_id}.log")


def _firings(ws: Workspace, job: Job) -> Firings:
    return Firings(**ws.shared.read(f"firings/{job.id}") or {})


def note_firing(ws: Workspace, job: Job, **news: Any) -> None:
    """Update a registered job's record with fields of `Firings`."""
    with ws.lock():
        if job in jobs(ws):
            known = _firings(ws, job)
            total = known.total_failures + news.get("failures", 0)
            ws.shared.write(f"firings/{job.id}", known._asdict() | news | {"total_failures": total})
