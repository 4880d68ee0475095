"""The goals at the two ends of a branch. This runs none of their commands."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from gitgoal.git.span import Span, changed_files, code_commits
from gitgoal.history.revision import Past, goals_at
from gitgoal.model.errors import NoGoal, Problem
from gitgoal.model.event import Event
from gitgoal.model.goal import OPEN, Usage
from gitgoal.model.state import GoalState, project
from gitgoal.store.goals import FOLDER
from gitgoal.workspace.bindings import bindings, bound_goal
from gitgoal.workspace.resolve import current
from gitgoal.workspace.workspace import Workspace


class Pair(NamedTuple):
    """One goal at both ends. It is missing from at most one."""

    state: GoalState
    """At the head or, if it was removed, at the base."""
    before: GoalState | None
    path: str
    removed: bool = False

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def completed_here(self) -> bool:
        before, state = self.before, self.state
        return state.status == "completed" and not (
            before and before.status == "completed" and before.ending == state.ending
        )

    @property
    def measurable(self) -> bool:
        """Whether the head still answers for its key results."""
        state = self.state
        held = state.in_force or self.completed_here or (state.status == "completed" and self._was_in_force)
        return held and not self.removed

    @property
    def binding(self) -> bool:
        """Whether the gate takes it: it is in force at either end, or the branch completed it."""
        return self.measurable or self._was_in_force

    @property
    def _was_in_force(self) -> bool:
        return self.before is not None and self.before.in_force

    @property
    def new_events(self) -> list[Event]:
        known = {event.name for event in self.before.log} if self.before else set()
        return [event for event in self.state.events if event.name not in known]

    @property
    def spent(self) -> Usage:
        """By the branch's own turns."""
        return project(self.state.goal, self.new_events).usage


class Comparison(NamedTuple):
    span: Span
    serves: str | None
    """The branch's goal."""
    pairs: list[Pair]
    goal_files: dict[str, str]
    """What happened to each changed file under `.goals/`."""
    unread: list[Problem]
    """Files that cannot be read at the base."""


class _AllBut(Container[str]):
    def __init__(self, ids: Container[str]) -> None:
        self._ids = ids

    def __contains__(self, goal_id: object) -> bool:
        return goal_id not in self._ids


def compare_ends(ws: Workspace, span: Span, head_name: str | None = None) -> Comparison:
    """Every goal that the branch touched or serves, or that is in force at either end."""
    files = changed_files(ws.repo, span, [FOLDER])
    logged = {path.split("/")[2] for path in files if path.startswith(f"{FOLDER}/events/")}
    serves = _served(ws, span, head_name)
    head = goals_at(ws.repo, span.head) if span.head else _checked_out(ws, files, {*logged, serves})
    ws.report(head.problems)
    # An untouched goal is the same at both ends, so its log is read once, from the cache.
    untouched = {key for key, path in head.paths.items() if path not in files and key not in logged}
    base = goals_at(ws.repo, span.base, _AllBut(untouched)) if files else Past({}, {}, [])
    pairs = [
        Pair(state, state if key in untouched else base.states.get(key), head.paths[key])
        for key, state in head.states.items()
        if key not in untouched or state.in_force or key == serves
    ]
    unreadable = {problem.file for problem in head.problems}
    pairs += [
        Pair(state, state, base.paths[key], removed=True)
        for key, state in base.states.items()
        if key not in head.paths and base.paths[key] not in unreadable
    ]
    pairs.sort(key=lambda pair: (pair.id != serves, pair.id))
    serves = serves if pairs and pairs[0].id == serves else None
    return Comparison(span, serves, pairs, files, base.problems)


def _served(ws: Workspace, span: Span, head_name: str | None) -> str | None:
    if span.head in (None, ws.repo.commit_id()) and head_name in (None, "HEAD", ws.repo.branch()):
        return bound_goal(ws, span.tip)
    named = {goal_id for commit in code_commits(ws.repo, span) for goal_id in commit.goals}
    return bindings(ws).get(head_name or "") or (named.pop() if len(named) == 1 else None)


def _checked_out(ws: Workspace, files: Container[str], wanted: Container[str | None]) -> Past:
    """Every goal's path, and the state of those that may matter."""
    index = ws.index()
    states = {
        header.id: ws.load(header.path)
        for header in index.headers.values()
        if header.status in OPEN
        or header.path in files
        or header.id in wanted
        or (header.status == "completed" and index.goal(header).guard)
    }
    return Past(states, {key: header.path for key, header in index.headers.items()}, index.problems)


def named_pairs(ws: Workspace, pairs: Sequence[Pair], names: Sequence[str]) -> list[Pair]:
    """The named goals, which may be ones that the branch removed or left alone."""
    by_id, chosen = {pair.id: pair for pair in pairs}, {}
    for name in names:
        try:
            state = by_id[name].state if name in by_id else current(ws, name)
        except NoGoal:
            removed = [pair for pair in pairs if pair.removed and pair.id.startswith(name)]
            if len(removed) != 1:
                raise
            state = removed[0].state
        chosen[state.id] = by_id.get(state.id) or Pair(state, state, ws.paths[state.id])
    return list(chosen.values())
