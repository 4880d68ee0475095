"""Where each key result stood at the merge base, and how well that is known."""

import re
import time
from collections.abc import Sequence

from gitgoal.audit.findings import CLAIMED, MEASURED, RECORDED, Baseline, Baselines
from gitgoal.checkout.environment import checkout_environment, installed_from, run_setup
from gitgoal.checkout.missing import MissingFiles
from gitgoal.gate.pairs import Pair
from gitgoal.git.repo import GitError
from gitgoal.git.snapshot import take_snapshot
from gitgoal.git.worktree import temporary_worktree
from gitgoal.measure.auditor import Auditor, Measurement, Watcher
from gitgoal.model.event import Event
from gitgoal.model.goal import KeyResult
from gitgoal.model.scoring import UNKNOWN, KeyResultState
from gitgoal.model.state import GoalState, project
from gitgoal.workspace.workspace import Workspace


def recorded_baselines(pairs: Sequence[Pair]) -> Baselines:
    return {
        pair.id: {each.kr.id: _comparable(pair, _recorded(each)) for each in pair.before.key_results}
        for pair in pairs
        if pair.before
    }


def _recorded(each: KeyResultState, note: str = "", tree: str | None = None) -> Baseline:
    if not each.kr.command:
        return Baseline(each, CLAIMED)
    if each.state == UNKNOWN or not each.event:
        return Baseline(each, None, note, unknown=each.source == "measured")
    return Baseline(each, RECORDED, note, outdated=each.event.data.get("tree") != tree)


def _comparable(pair: Pair, baseline: Baseline) -> Baseline:
    was = baseline.state.kr
    now = next((kr for kr in pair.state.goal.key_results if kr.id == was.id), was)
    if was.fingerprint() == now.fingerprint():
        return baseline
    return baseline._replace(basis=None, note="it is measured in another way now")


def measure_base(
    ws: Workspace, commit: str, pairs: Sequence[Pair], *, setup: str | None, jobs: int, watcher: Watcher
) -> Baselines:
    """Run the base's own commands in a temporary worktree. Where that fails, fall back to the record."""
    baselines = recorded_baselines(pairs)
    wanted = [(pair, pair.before, krs) for pair in pairs if pair.before and (krs := _to_run(ws, pair))]
    if not wanted:
        return baselines
    key_results = [kr for _, _, krs in wanted for kr in krs]
    tree, measured = None, {}
    try:
        with temporary_worktree(ws.repo, commit) as base:
            tree = take_snapshot(base).tree()
            watcher.moved_to("the base")
            if setup or ws.repo.settings.get("goal.setup"):
                watcher.began("setup", "the set-up step")
            failure = run_setup(ws.repo, base.root, setup or None)
            watcher.ended("setup")
            if not failure:
                measured = _measure(ws, base.root, key_results, jobs, watcher)
            if installed_from(ws.repo, base.root):
                ws.warnings.append(
                    "your Python environment now holds the base's code, from a folder that is gone.\n"
                    "Install your project again, and have the set-up step make an environment of its own."
                )
    except GitError as error:
        failure = f"it could not be checked out: {error.message}"
    if failure:
        ws.warnings.append(f"the base was not measured: {failure}")
    for pair, before, krs in wanted:
        results = {kr.id: measured[kr][0].result for kr in krs if kr in measured}
        fresh = {each.kr.id: each for each in _with_results(before, results).key_results}
        for each in before.key_results:
            if each.kr in measured:
                baseline = _best(each, fresh[each.kr.id], measured[each.kr][1], tree)
            elif each.kr in krs:
                # Not the failure's own words: they quote output, and this goes into public comments.
                why = "the base's set-up failed" if tree else "the base could not be checked out"
                baseline = _recorded(each, why if failure else "its command names the main checkout", tree)
            else:
                continue
            baselines[pair.id][each.kr.id] = _comparable(pair, baseline)
    return baselines


def _to_run(ws: Workspace, pair: Pair) -> list[KeyResult]:
    commands = {kr.id: kr.command for kr in pair.state.goal.key_results if kr.command}
    earlier = pair.before.goal.key_results if pair.before and pair.measurable else ()
    # An agent chooses the base, so it may not bring in a command that the pin has not seen.
    return [
        kr
        for kr in earlier
        if kr.command and kr.id in commands and (kr.command == commands[kr.id] or not ws.caller.agent)
    ]


def _measure(
    ws: Workspace, folder: str, key_results: list[KeyResult], jobs: int, watcher: Watcher
) -> dict[KeyResult, tuple[Measurement, str | None]]:
    """Each result, with the ignored path that it seems to have missed."""
    auditor = Auditor(folder, watcher=watcher, env=checkout_environment(ws.repo, folder))
    # A command that spells out the main checkout's path would measure the head twice.
    here = [
        kr for kr in key_results if not re.search(rf"{re.escape(ws.repo.root)}(?![\w.-])", kr.command or "")
    ]
    missing = MissingFiles(ws.repo, folder)
    return {
        kr: (measurement, missing.needed_by(kr.command or "", measurement))
        for kr, measurement in auditor.measure_all(here, jobs).items()
    }


def _with_results(state: GoalState, results: dict[str, dict[str, object]]) -> GoalState:
    return project(
        state.goal, [*state.log, Event("base", time.time(), "evidence", "", "", {"results": results})]
    )


def _best(recorded: KeyResultState, fresh: KeyResultState, missing: str | None, tree: str | None) -> Baseline:
    if missing:
        fallback = _recorded(recorded, f"the base's worktree lacks {missing}; give it a set-up step", tree)
        return fallback._replace(unknown=fallback.unknown or (not fallback.basis and fresh.state == UNKNOWN))
    if fresh.state == UNKNOWN:
        return _recorded(recorded, f"at the base, {fresh.reason}", tree)._replace(unknown=True)
    return Baseline(fresh, MEASURED)
