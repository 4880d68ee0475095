"""Runs that are going on, work that waits to land, and copies of the user's own work."""

import shlex
import time
from collections.abc import Mapping, Sequence

from gitgoal.model.state import GoalState
from gitgoal.model.text import inert, one_line, some
from gitgoal.store.local import Run, RunWork
from gitgoal.views.terminal.goal import headline, key_result_lines, stop_lines
from gitgoal.views.terminal.ink import Ink
from gitgoal.views.words import ago

_COPIES_SHOWN = 3


def work_lines(ink: Ink, state: GoalState, work: RunWork, run: Run | None, *, shown: bool) -> list[str]:
    """`shown` says that the goal itself stands above."""
    place = "your checkout" if work.root == work.home else work.root
    head = f"A run left {state.id} in {place}, on {state.unlanded}"
    if run:
        head = f"{run.agent} is working on {state.id} in {place} (started {ago(time.time() - run.started)})"
    lines = (
        []
        if shown
        else [headline(ink, state), *key_result_lines(ink, state.key_results), *stop_lines(ink, state)]
    )
    return ["", ink(one_line(head), "bold"), *(f"  {line}" for line in [*lines, *review_lines(ink, state)])]


def review_lines(ink: Ink, state: GoalState) -> list[str]:
    if not state.unlanded:
        return []
    return [
        f"{ink('Review:', 'bold')} git diff HEAD...{one_line(shlex.quote(state.unlanded))}",
        f"{ink('Take it:', 'bold')} git goal land {state.id}",
    ]


def copy_lines(ink: Ink, at_risk: Sequence[str], rescued: Mapping[str, Sequence[str]]) -> list[str]:
    lines = (
        [f"  {some(list(at_risk))}: changed in a turn that never ended; git goal undo brings it back"]
        if at_risk
        else []
    )
    lines += [
        f"  {some(list(paths), 4)}: in {folder}" for folder, paths in list(rescued.items())[:_COPIES_SHOWN]
    ]
    if len(rescued) > _COPIES_SHOWN:
        lines.append(f"  …and {len(rescued) - _COPIES_SHOWN:,} earlier, beside those")
    heading = ink("Copies of uncommitted work that an agent replaced, kept for 30 days", "bold")
    return ["", heading, *map(inert, lines)] if lines else []
