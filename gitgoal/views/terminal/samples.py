"""Measurements of past commits in the terminal."""

from collections.abc import Sequence

from gitgoal.git.commits import Commit
from gitgoal.history.backfill import Backfill
from gitgoal.history.bisect import Bisection
from gitgoal.history.sampler import Sample
from gitgoal.model.event import Result
from gitgoal.model.goal import KeyResult
from gitgoal.model.text import clip, one_line, plural
from gitgoal.model.values import format_number, format_time
from gitgoal.views.terminal.columns import fit
from gitgoal.views.terminal.goal import trend_lines
from gitgoal.views.terminal.ink import Ink

_MAX_SUSPECTS = 20


def _reading(result: Result, unit: str = "") -> str:
    return (
        format_number(result["value"], unit) if "value" in result else "fails" if result["exit"] else "passes"
    )


def _dated(commit: Commit) -> str:
    return f"{commit.short} {format_time(commit.at)[:10]}"


def sample_line(sample: Sample) -> str:
    parts = [f"{kr_id} {_reading(result)}" for kr_id, result in sample.results.items()]
    parts += [f"{kr_id} skipped" for kr_id in sample.skipped]
    return f"{_dated(sample.commit)}  {clip(', '.join(parts), 200)}"


def _skipped_lines(ink: Ink, samples: Sequence[Sample]) -> list[str]:
    """One line for each reason, with the commits that it held for."""
    commits: dict[tuple[str, str], list[str]] = {}
    for sample in samples:
        for key in sample.skipped.items():
            commits.setdefault(key, []).append(sample.commit.short)
    return [
        f"{ink('Skipped', 'yellow')} {kr_id} at {', '.join(shorts)}: {one_line(reason)}"
        for (kr_id, reason), shorts in commits.items()
    ]


def backfill_lines(ink: Ink, done: Backfill) -> list[str]:
    state, recorded = done.state, [sample for sample in done.samples if sample.results]
    known = f" {plural(done.known, 'commit')} had been recorded before." if done.known else ""
    what = plural(len(recorded), "past commit") if recorded else "nothing new"
    lines = [f"Recorded {what} on {ink(state.id, 'bold')}.{known}"]
    for each in state.key_results:
        if any(each.kr.id in sample.results for sample in recorded) and (trend := trend_lines(ink, each)):
            lines += [f"  {one_line(each.kr.text)}  {ink(f'[{each.kr.id}]', 'dim')}", *trend]
    return [*lines, *_skipped_lines(ink, done.samples)]


def _at(sample: Sample, kr: KeyResult) -> str:
    return f"{_reading(sample.results[kr.id], kr.unit)} at {sample.commit.short}"


def bisection_lines(ink: Ink, found: Bisection) -> list[str]:
    kr, (newest, *others) = found.kr, found.suspects
    harm = f"{'broke' if kr.check else 'worsened'} {kr.id}"
    suspects = [
        fit(one_line(f"{_dated(commit)} {commit.author}: {commit.subject}"), ink.columns - 2)
        for commit in found.suspects[:_MAX_SUSPECTS]
    ]
    if others:
        lines = [f"One of {len(found.suspects):,} commits {harm}; the skipped ones hide which:"]
    else:
        lines = [f"{ink(newest.short, 'bold')} {harm}:"]
    lines += [f"  {line}" for line in suspects]
    if more := len(found.suspects) - len(suspects):
        lines.append(f"  ...and {more:,} more")
    if found.threshold is not None:
        if found.before and found.before.results:
            lines.append(f"  {_at(found.before, kr)} → {_at(found.samples[newest.id], kr)}")
        limit = format_number(found.threshold, kr.unit)
        lines.append(f"Searched from {_at(found.good, kr)} to {_at(found.bad, kr)} for worse than {limit}.")
    lines += _skipped_lines(ink, list(found.samples.values()))
    return lines if others else [*lines, f"{ink('Next:', 'bold')} git show {newest.short}"]
