"""Many goals in the terminal."""

from collections.abc import Container, Sequence
from functools import cache

from gitgoal.model.state import Summary
from gitgoal.model.text import one_line
from gitgoal.views.ink import Ink, fit, pad, percent, width


def table(ink: Ink, rows: Sequence[Summary], stale: Container[str]) -> list[str]:
    labels = [
        row.status + (", stale" if row.id in stale else ", unverified" * row.unverified) for row in rows
    ]
    id_column = min(50, max([2, *(width(row.id) for row in rows)]))
    status_column = max([6, *map(len, labels)])
    room = max(20, ink.columns - id_column - status_column - 28)

    @cache
    def middle(status: str, label: str, progress: float, satisfied: int, total: int) -> str:
        coloured = ink(label, "yellow") if "," in label else ink.status(status)
        met = f"{satisfied}/{total}" if total else "-"
        return f"{pad(coloured, status_column)}  {ink.bar(progress, 10)} {percent(progress):>4}  {met:>5}"

    header = f"{'ID':{id_column}}  {'STATUS':{status_column}}  {'PROGRESS':15}  {'MET':>5}  TITLE"
    return [ink(header, "dim")] + [
        f"{pad(row.id, id_column)}  {middle(row.status, label, row.progress, row.satisfied, row.total)}  "
        f"{fit(one_line(row.title), room)}"
        for row, label in zip(rows, labels, strict=True)
    ]
