"""What a report says, whatever its format: what moved, what is blocked or stale, and what agents spent."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from gitgoal.model.event import Drift, Event, Evidence, Progress, Turn
from gitgoal.model.goal import Goal, Usage
from gitgoal.model.scoring import KeyResultState
from gitgoal.model.state import GoalState, project, qualified_status, unticked
from gitgoal.model.status import SATISFIED, WAITING
from gitgoal.model.values import format_number
from gitgoal.views.board import Board, Row, project_name
from gitgoal.views.words import percent, proof_line, run_state
from gitgoal.workspace.workspace import Workspace

_NOTES = 3


class Move(NamedTuple):
    """A key result that stands elsewhere than when the period began."""

    before: KeyResultState
    after: KeyResultState

    def __str__(self) -> str:
        kr, old, new = self.after.kr, self.before.current, self.after.current
        if not kr.target or new is None:
            return f"{self.after.reason} ({self.after.source or 'claimed'})"
        was = "" if old is None else f"{format_number(old, kr.unit)} → "
        target = str(kr.target).replace(">=", "≥").replace("<=", "≤")  # These need no escaping in Markdown.
        return f"{was}{format_number(new, kr.unit)} (target {target}, {self.after.source})"


class Entry(NamedTuple):
    row: Row
    state: GoalState
    before: GoalState
    events: list[Event]
    """What happened in the period."""
    new: bool

    @property
    def moves(self) -> list[Move]:
        return [
            Move(old, new)
            for old, new in zip(self.before.key_results, self.state.key_results, strict=True)
            if old.current != new.current or _changed_state(old, new)
        ]

    @property
    def notes(self) -> Sequence[Event]:
        said = [event for event in self.events if isinstance(event, Progress | Drift) and event.note]
        return [event for event in said if not event.cause][-_NOTES:][::-1]

    @property
    def just_ended(self) -> bool:
        return self.state.ending is not None and self.state.ending in self.events

    @property
    def proof(self) -> str:
        return proof_line(self.state) if self.just_ended else ""

    @property
    def moved(self) -> bool:
        estimated = self.before.estimate != self.state.estimate
        return bool(self.moves or self.notes or self.just_ended or estimated)

    @property
    def change(self) -> str:
        """`40% → 55%`, and what else there is to say of the goal as a whole."""
        was, now = percent(self.before.progress), percent(self.state.progress)
        ending = qualified_status(self.state) if self.just_ended else ""
        parts = ["new" if self.new else "", ending, now if was == now or self.new else f"{was} → {now}"]
        return ", ".join(filter(None, parts))

    @property
    def obstacle(self) -> str | None:
        if self.state.status in WAITING:
            return self.state.reason
        if self.state.unlanded:
            return run_state(self.state)
        return self.state.blocker.note if self.state.blocker else None

    @property
    def spent(self) -> Usage:
        return _spent(self.events)


def _changed_state(old: KeyResultState, new: KeyResultState) -> bool:
    return old.state != new.state and (old.source is not None or new.state == SATISFIED)


def _spent(events: list[Event]) -> Usage:
    return project(Goal("", ""), [event for event in events if isinstance(event, Turn)]).usage


class Report:
    """The goals that have not ended, and those with an event since `since`; or with `everything`, all."""

    def __init__(self, ws: Workspace, since: float, *, everything: bool = False) -> None:
        self.project, self.since = project_name(ws), since
        self.board = Board(ws)
        self.now = self.board.now
        entries = {key: _entry(ws.load(ws.paths[key]), row, since) for key, row in self.board.rows.items()}
        wanted = {key for key, each in entries.items() if everything or each.events or not each.row.ended}
        self.entries = [entries[row.summary.id] for row in self.board.around(wanted)]
        self.moved = [each for each in self.entries if each.moved]
        self.blocked = [each for each in self.entries if each.obstacle is not None]
        self.stale = [each for each in self.entries if each.row.stale is not None]
        self.spenders = [each for each in self.entries if each.spent.turns]
        self.spent = _spent([event for each in self.spenders for event in each.events])
        self.problems = ws.problems

    @property
    def period(self) -> str:
        return " to ".join(time.strftime("%Y-%m-%d", time.gmtime(at)) for at in (self.since, self.now))


def _entry(state: GoalState, row: Row, since: float) -> Entry:
    # A backfilled reading is dated at an old commit, and is nobody's news.
    events = [
        event
        for event in state.events
        if event.at >= since and not (isinstance(event, Evidence) and event.backfill)
    ]
    new = (row.summary.created or 0) >= since
    if not events:
        return Entry(row, state, state, events, new)
    ticked = state.ending.ticked if state.ending and state.ending.at >= since else ()
    ended_before = state.ending is not None and state.ending.at < since
    goal = state.goal if ended_before else unticked(state.goal, ticked)._replace(status="active")
    return Entry(row, state, project(goal, [e for e in state.events if e.at < since]), events, new)
