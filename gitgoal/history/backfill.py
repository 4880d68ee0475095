"""`backfill`: measure past commits, so that a new goal has a history on its first day."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from gitgoal.checkout.checkout import temporary_checkout
from gitgoal.git.commits import Commit, commit_named, is_ancestor, is_shallow, main_line
from gitgoal.git.repo import Repo
from gitgoal.guard.seal import fingerprint
from gitgoal.history.recorded import SETUP_HINT, commands_of, passes_in_checkout, recorded_results
from gitgoal.history.sampler import Sample, Sampler, SampleWatcher
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.event import Evidence
from gitgoal.model.goal import KeyResult
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.model.text import plural
from gitgoal.model.values import parse_time
from gitgoal.store.local import Backfilled
from gitgoal.workspace.change import Change, reload_unchanged
from gitgoal.workspace.resolve import current
from gitgoal.workspace.workspace import Workspace

DEFAULT_SAMPLES = 10


class Backfill(NamedTuple):
    state: GoalState
    samples: list[Sample]
    """Oldest first. Those with results were recorded."""
    known: int
    """How many of the chosen commits had been recorded before."""


def backfill(
    ws: Workspace,
    name: str | None,
    *,
    since: str | None = None,
    samples: int = DEFAULT_SAMPLES,
    key_results: Sequence[str] = (),
    setup: str | None = None,
    watcher: SampleWatcher | None = None,
) -> Backfill:
    """Measure commits spread evenly over the main line, and record them as history in one commit."""
    state = current(ws, name)
    krs = commands_of(ws, state, key_results, "backfill")
    commits = _spread(_commits(ws.repo, since), samples)
    if not since and is_shallow(ws.repo):
        ws.warnings.append("this clone is shallow, so its history is short. For all: git fetch --unshallow")
    recorded = {kr.id: recorded_results(state, kr) for kr in krs}
    wanted = {commit: [kr for kr in krs if commit.id not in recorded[kr.id]] for commit in commits}
    wanted = {commit: missing for commit, missing in wanted.items() if missing}
    journal = _Journal(ws, state.id, setup)
    measured = _measure(ws, wanted, journal, setup, watcher or SampleWatcher())
    _doubt_failing_checks(ws, state, krs, measured)
    state = _record(ws, state, [sample for sample in measured if sample.results])
    journal.clear()
    return Backfill(state, measured, len(commits) - len(wanted))


def _commits(repo: Repo, since: str | None) -> list[Commit]:
    """Oldest first, from `since` itself on."""
    head = repo.commit_id()
    if not head:
        raise GoalError("there is no commit to measure yet", "Commit the code first.")
    start = _as_date(repo, since) if since else 0.0
    if start is None:
        first = commit_named(repo, since or "")
        if not is_ancestor(repo, first.id, head):
            raise GoalError(f"{since} is not in this branch's history", "Name an earlier commit of it.")
        return [first, *reversed(main_line(repo, head, first.id))]
    commits = [commit for commit in main_line(repo, head) if commit.at >= start]
    if not commits:
        raise GoalError(f"no commit changes the code{f' since {since}' if since else ''}", "See: git log")
    return commits[::-1]


def _as_date(repo: Repo, text: str) -> float | None:
    try:
        return None if repo.commit_id(text) else parse_time(text)
    except BadValue:
        return None


def _spread(commits: list[Commit], count: int) -> list[Commit]:
    """`count` of them at even steps, with the oldest and the newest."""
    if len(commits) <= count:
        return commits
    return [commits[round(step * (len(commits) - 1) / max(count - 1, 1))] for step in range(count)]


class _Journal:
    """What was measured and is not yet recorded, so that an interrupted backfill goes on where it stopped."""

    def __init__(self, ws: Workspace, goal_id: str, setup: str | None) -> None:
        self._journal, self._goal_id = ws.local.backfilled, goal_id
        self._setup = ws.repo.settings.get("goal.setup") if setup is None else setup
        self._kept = {each.commit: each for each in self._journal.get(goal_id) if each.setup == self._setup}

    def sample(self, commit: Commit, krs: Sequence[KeyResult]) -> Sample:
        if not (kept := self._kept.get(commit.id)):
            return Sample(commit, "", {}, {})
        current = [kr.id for kr in krs if kept.results.get(kr.id, {}).get("hash") == kr.fingerprint()]
        return Sample(commit, kept.tree, {kr_id: kept.results[kr_id] for kr_id in current}, {})

    def keep(self, sample: Sample) -> None:
        kept = Backfilled(
            commit=sample.commit.id, tree=sample.tree, results=sample.results, setup=self._setup
        )
        self._journal.append(self._goal_id, kept)

    def clear(self) -> None:
        self._journal.delete(self._goal_id)


def _measure(
    ws: Workspace,
    wanted: dict[Commit, list[KeyResult]],
    journal: _Journal,
    setup: str | None,
    watcher: SampleWatcher,
) -> list[Sample]:
    samples = {commit: journal.sample(commit, krs) for commit, krs in wanted.items()}
    # Newest first: a command that cannot work in a fresh worktree shows at once.
    left = [commit for commit in reversed(wanted) if len(samples[commit].results) < len(wanted[commit])]
    if left:
        watcher.planned(len(wanted), len(wanted) - len(left))
        with temporary_checkout(ws, "HEAD", setup) as checkout:
            sampler = Sampler(checkout, watcher)
            for commit in left:
                kept = samples[commit].results
                sample = sampler.measure(commit, [kr for kr in wanted[commit] if kr.id not in kept])
                samples[commit] = sample._replace(results=kept | sample.results)
                journal.keep(samples[commit])
    return list(samples.values())


def _doubt_failing_checks(
    ws: Workspace, state: GoalState, krs: Sequence[KeyResult], samples: Sequence[Sample]
) -> None:
    """A check that fails everywhere may only lack ignored files. Where that is certain, it is no history."""
    for kr in krs:
        ran = [sample for sample in samples if kr.id in sample.results]
        if not (kr.check and ran and all(sample.results[kr.id]["exit"] for sample in ran)):
            continue
        refuted = [sample for sample in ran if passes_in_checkout(state, kr, sample.tree)]
        for sample in ran if refuted else ():
            del sample.results[kr.id]
            sample.skipped[kr.id] = "it fails in a fresh worktree on code that passes in your checkout"
        if len(ran) > 1 and not refuted:
            ws.warnings.append(f"{kr.id} failed at every commit. {SETUP_HINT}")


def _record(ws: Workspace, state: GoalState, samples: Sequence[Sample]) -> GoalState:
    if not samples:
        return state
    with ws.lock():
        state = reload_unchanged(ws, state)
        change = Change(ws, state)
        for commit, tree, results, _ in samples:
            at = min(commit.at, round(time.time(), 3))
            measured = Evidence(
                at=at, backfill=True, dirty=False, results=results, commit=commit.id, tree=tree
            )
            change.add(state.id, replace(measured, definition=fingerprint(state.goal)))
        change.save(state.id, f"backfill {plural(len(samples), 'commit')} on {state.id}")
        return ws.reload(state)
