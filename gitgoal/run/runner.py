"""A whole run: where it works, and going on through the queue."""

import time

from gitgoal.goals import queue
from gitgoal.goals.status import require_active, require_readable
from gitgoal.guard.seal import approve_queued, require_approved
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.run.keep_best import require_measures
from gitgoal.run.loop import Loop
from gitgoal.run.options import RunOptions, RunResult, RunWatcher
from gitgoal.run.requests import require_fit
from gitgoal.run.stopping import notify_stop
from gitgoal.store.local import Run
from gitgoal.workspace.resolve import current_or_latest, find
from gitgoal.workspace.workspace import Workspace


def run_goal(
    ws: Workspace, name: str | None, options: RunOptions, watcher: RunWatcher | None = None
) -> RunResult:
    """Work on a goal, and on those queued after it, until the decision is to stop."""
    watcher = watcher or RunWatcher()
    if options.worktree or options.keep_best:
        return _run_apart(ws, name, options, watcher)
    with ws.runs.alone():
        ws.refuse_pinned_agent("start a run")
        state, earlier = current_or_latest(ws, name), list[RunResult]()
        approve_queued(ws, [each.goal for each in queue.queued(ws)])
        while True:
            result, left = _run_one(ws, state, options, watcher)
            following = result.state.promoted
            if not following or not left:
                return result._replace(earlier=earlier)
            watcher.finished_goal(result)
            earlier.append(result)
            state, options = find(ws, following), left
            require_approved(ws, state.goal)


def _run_apart(ws: Workspace, name: str | None, options: RunOptions, watcher: RunWatcher) -> RunResult:
    from gitgoal.run.isolation import isolated

    ws.refuse_pinned_agent("start a run")
    state = current_or_latest(ws, name)
    _refuse_early(ws, state, options)
    with isolated(ws, state) as there:
        state, branch = find(there, state.id), there.repo.branch()
        if not state.open:
            raise GoalError(
                f"{state.id} is {state.status} on the branch {branch}", f"Review it, then: git merge {branch}"
            )
        return _run_one(there, state, options, watcher)[0]._replace(worktree=there.repo.root, branch=branch)


def _run_one(
    ws: Workspace, state: GoalState, options: RunOptions, watcher: RunWatcher
) -> tuple[RunResult, RunOptions | None]:
    """Returns also the options for another goal, if the run's limits leave room for one."""
    _refuse_early(ws, state, options)
    loop = Loop(ws, state, options, watcher)
    with ws.runs.running(
        Run(
            goal=state.id, root=ws.repo.root, agent=options.adapter.name, started=time.time(), job=options.job
        )
    ):
        result = loop.run()
    if result.decision.stops:
        notify_stop(ws, result.state, result.decision)
    spent = loop.turns, time.time() - loop.started
    over = options.one_turn or loop.stop.signalled or options.limits.reached(*spent)
    return result, None if over else options._replace(limits=options.limits.less(*spent))


def _refuse_early(ws: Workspace, state: GoalState, options: RunOptions) -> None:
    require_active(state)
    require_readable(state)
    require_fit(ws, state, options)
    if options.keep_best:
        require_measures(state)
    if operation := ws.repo.operation():
        raise GoalError(f"a {operation} is under way", "Finish or abort it first.")
