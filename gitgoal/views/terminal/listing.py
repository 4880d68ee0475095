"""Many goals in the terminal."""

import time
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gitgoal.model.pace import ON_TRACK, Pace, pace_of
from gitgoal.model.state import Summary
from gitgoal.model.text import one_line, plural
from gitgoal.model.tree import Node
from gitgoal.views.terminal.ink import HEALTH_COLOURS, Ink, fit, pad, width
from gitgoal.views.words import percent

_MAX_DEPTH = 12
"""Deeper goals are not indented further."""
_MIN_TITLE = 20


class _Layout(NamedTuple):
    weakest: bool = True
    bar: bool = True
    met: bool = True
    due: bool = True


_LAYOUTS = [
    _Layout(),
    _Layout(weakest=False),
    _Layout(weakest=False, bar=False),
    _Layout(weakest=False, bar=False, met=False),
    _Layout(weakest=False, bar=False, met=False, due=False),
]
"""Ever narrower: the first that leaves room for the titles is taken."""


def table(
    ink: Ink,
    rows: Sequence[Summary],
    stale: Container[str],
    children: Mapping[str, Sequence[str]] | None = None,
) -> list[str]:
    titles = [one_line(row.title) for row in rows]
    for position, row in enumerate(rows if children else ()):
        if children and row.id in children:
            titles[position] += f" (with {plural(len(children[row.id]), 'sub-goal')})"
    return _table(ink, rows, stale, [row.id for row in rows], titles)


def tree_table(ink: Ink, nodes: Sequence[Node], stale: Container[str]) -> list[str]:
    last_child = {node.parent: node.summary.id for node in nodes}
    rails: dict[str | None, str] = {}
    names = []
    for node in nodes:
        goal_id, rail = node.summary.id, rails.get(node.parent, "")
        branch, onward = ("└ ", "  ") if last_child[node.parent] == goal_id else ("├ ", "│ ")
        names.append(rail + branch + goal_id if node.depth else goal_id)
        rails[goal_id] = rail + onward if 0 < node.depth < _MAX_DEPTH else rail
    rows = [node.summary for node in nodes]
    return _table(ink, rows, stale, names, [one_line(row.title) for row in rows])


def _table(
    ink: Ink, rows: Sequence[Summary], stale: Container[str], names: list[str], titles: list[str]
) -> list[str]:
    labels = [_label(row, row.id in stale) for row in rows]
    id_column = min(50, max([2, *map(width, names)]))
    status_column = max([6, *map(len, labels)])
    wanted = min(_MIN_TITLE, max(map(width, titles), default=0))
    for layout in _LAYOUTS:
        pace_header, paces = _pace_cells(ink, rows, layout)
        progress_header = f"{'PROGRESS':15}" if layout.bar else "DONE"
        header = f"{'ID':{id_column}}  {'STATUS':{status_column}}  {progress_header}  "
        header += f"{'MET':>5}  {pace_header}" if layout.met else pace_header
        if (room := ink.columns - len(header)) >= wanted:
            break

    @cache
    def middle(status: str, label: str, progress: float, satisfied: int, total: int) -> str:
        coloured = ink(label, "yellow") if "," in label else ink.status(status)
        bar = f"{ink.bar(progress, 10)} " if layout.bar else ""
        met = f"{f'{satisfied}/{total}' if total else '-':>5}  " if layout.met else ""
        return f"{pad(coloured, status_column)}  {bar}{percent(progress):>4}  {met}"

    titled = room >= min(wanted, 10)
    return [ink(f"{header}TITLE" if titled else header.rstrip(), "dim")] + [
        f"{pad(name, id_column)}  {middle(row.status, label, row.progress, row.satisfied, row.total)}"
        f"{pace}{fit(title, room) if titled else ''}".rstrip()
        for row, name, label, pace, title in zip(rows, names, labels, paces, titles, strict=True)
    ]


def _label(row: Summary, stale: bool) -> str:
    if stale:
        return f"{row.status}, stale"
    return f"{row.status}, unverified" if row.unverified else row.status


def _health(pace: Pace, layout: _Layout) -> tuple[str, str]:
    named = layout.weakest and pace.weakest and pace.health != ON_TRACK
    return pace.health, f"{pace.label}: {pace.weakest}" if named else pace.label


def _pace_cells(ink: Ink, rows: Sequence[Summary], layout: _Layout) -> tuple[str, list[str]]:
    """The heading and the cells of the columns that only goals with a due date fill."""
    now = time.time()
    paces = [pace_of(row, now) if row.due else None for row in rows]
    if not any(paces):
        return "", [""] * len(rows)
    healths = [_health(pace, layout) if pace else (ON_TRACK, "") for pace in paces]
    column = min(32, max(width(text) for _, text in set(healths)))

    @cache
    def cell(due: str | None, health: str, text: str) -> str:
        date = f"{due or '':10}  " if layout.due else ""
        return f"{date}{pad(ink(fit(text, column), HEALTH_COLOURS[health]), column)}  "

    cells = [cell(row.due, *health) for row, health in zip(rows, healths, strict=True)]
    due_header = f"{'DUE':10}  " if layout.due else ""
    return f"{due_header}{'HEALTH':{column}}  ", cells
