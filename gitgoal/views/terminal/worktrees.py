"""Runs that are going on, and the worktrees that runs have left."""

import shlex
import time
from collections.abc import Sequence

from gitgoal.model.text import one_line
from gitgoal.views.terminal.goal import headline, key_result_lines, stop_lines
from gitgoal.views.terminal.ink import Ink
from gitgoal.views.words import ago
from gitgoal.workspace.worktrees import Place


def place_lines(ink: Ink, places: Sequence[Place], here: str) -> list[str]:
    return [line for place in places for line in ("", *_place(ink, place, here))]


def _place(ink: Ink, place: Place, here: str) -> list[str]:
    state, run, repo = place.state, place.run, place.ws.repo
    who = f"{run.agent} is working on {state.id} (started {ago(time.time() - run.started)})" if run else ""
    if repo.root == here:
        return [one_line(who)]
    lines = [headline(ink, state), *key_result_lines(ink, state.key_results), *stop_lines(ink, state)]
    if not state.open:
        lines += review_lines(ink, repo.branch() or "HEAD", repo.root)
    elif not run:
        resume = "" if state.status in ("active", "budget_limited") else f"git goal resume {state.id}, then "
        lines.append(f"{ink('Next:', 'bold')} {resume}git goal run {state.id} --worktree (or --keep-best)")
    head = f"{who or f'A run left {state.id}'} in {repo.root}, on {repo.branch() or 'no branch'}"
    return [ink(one_line(head), "bold"), *(f"  {line}" for line in lines)]


def review_lines(ink: Ink, branch: str, root: str) -> list[str]:
    branch, root = one_line(shlex.quote(branch)), one_line(shlex.quote(root))
    return [
        f"{ink('Review:', 'bold')} git diff HEAD...{branch}",
        f"{ink('Take it:', 'bold')} git merge {branch} && git worktree remove {root}",
    ]
