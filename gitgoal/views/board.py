"""Every goal in its place in the tree, with its health. The page and the reports both start from this."""

import os
import time
from typing import NamedTuple

from gitgoal.goals.listing import days_stale, summaries, tree_of
from gitgoal.model.pace import ON_TRACK, Pace, Span, pace_of, span_of
from gitgoal.model.state import Summary
from gitgoal.model.status import ENDED, OPEN, WAITING
from gitgoal.model.tree import Node
from gitgoal.workspace.workspace import Workspace


class Row(NamedTuple):
    node: Node
    pace: Pace | None
    stale: int | None

    @property
    def summary(self) -> Summary:
        return self.node.summary

    @property
    def ended(self) -> bool:
        return self.summary.status in ENDED and not self.summary.unlanded

    @property
    def lagging(self) -> bool:
        return self.pace is not None and self.pace.health != ON_TRACK

    @property
    def span(self) -> Span | None:
        return span_of(self.summary)


def project_name(ws: Workspace) -> str:
    return os.path.basename(ws.repo.root)


class Board:
    def __init__(self, ws: Workspace) -> None:
        self.now = time.time()
        open_first = sorted(summaries(ws), key=lambda row: (row.status in ENDED, row.status == "queued"))
        self._tree = tree_of(ws, open_first)
        self.rows = {
            node.summary.id: Row(node, pace_of(node.summary, self.now), days_stale(ws, node.summary))
            for node in self._tree.nodes
        }

    def around(self, wanted: set[str]) -> list[Row]:
        """These goals, their ancestors, and their children, which count towards them even when ended."""
        children = {child for goal_id in wanted for child in self.rows[goal_id].node.children}
        return [self.rows[node.summary.id] for node in self._tree.leading_to(wanted | children)]

    def open(self) -> list[Row]:
        return [row for row in self.rows.values() if row.summary.status in OPEN or row.summary.unlanded]

    def waiting(self) -> list[Row]:
        """The goals that cannot go on without a person."""
        return [row for row in self.rows.values() if row.summary.status in WAITING or row.summary.unlanded]

    def count(self, health: str) -> int:
        return sum(row.pace is not None and row.pace.health == health for row in self.open())
