"""The projection: a goal's definition and its log, folded into where it stands."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from gitgoal.model.errors import GoalError, Problem
from gitgoal.model.event import AUDITS, ENDINGS, Event
from gitgoal.model.goal import ENDED, OPEN, Goal, Usage, format_usage
from gitgoal.model.scoring import SATISFIED, KeyResultState, Tally, overall
from gitgoal.model.values import DAY, parse_time


class GoalState(NamedTuple):
    goal: Goal
    status: str
    reason: str
    """Why the goal stopped or ended."""
    key_results: tuple[KeyResultState, ...]
    progress: float
    estimate: float | None
    usage: Usage
    log: Sequence[Event]
    """Every event, retracted ones too."""
    events: Sequence[Event]
    """The events that count."""
    recent: Sequence[Event]
    """The events since the goal was last resumed or reopened."""
    hold: Event | None
    ending: Event | None
    last_progress: float | None
    proved: bool
    """Whether a key result was once recorded unsatisfied."""
    errors: Sequence[Problem] = ()

    @property
    def id(self) -> str:
        return self.goal.id

    @property
    def open(self) -> bool:
        return self.status in OPEN

    @property
    def in_force(self) -> bool:
        """Open, or completed and guarded."""
        return self.open or (self.status == "completed" and self.goal.guard)

    @property
    def unmet(self) -> list[KeyResultState]:
        return [each for each in self.key_results if each.state != SATISFIED]

    @property
    def verified(self) -> bool:
        """Completed by the completion rule, not forced or written by hand."""
        return self.status == "completed" and bool(self.ending and self.ending.data.get("verified"))

    @property
    def unverified(self) -> bool:
        return self.status == "completed" and not self.verified

    @property
    def ready(self) -> bool:
        """As recorded, nothing stands between the goal and its completion but the audit."""
        return self.open and not self.unmet and not self.goal.ongoing

    @property
    def budget_left(self) -> dict[str, float]:
        limits = self.goal.budget.given().items()
        return {name: max(0, limit - (getattr(self.usage, name) or 0)) for name, limit in limits}

    @property
    def promoted(self) -> str | None:
        """The queued goal that this one's completion made active."""
        following = self.ending.data.get("next") if self.ending and self.status == "completed" else None
        return None if following is None else str(following)

    @property
    def turns(self) -> list[Event]:
        return [event for event in self.events if event.kind == "turn"]

    @property
    def blocker(self) -> Event | None:
        """The newest blocker, unless a key result has gained since it was reported."""
        for event in self.recent[::-1] if self.open else ():
            if event.kind == "block":
                return event
            if event.data.get("gained") and not self.hold:
                break
        return None


def project(
    goal: Goal,
    log: Sequence[Event],
    ledger: Mapping[str, Mapping[str, float]] | None = None,
    errors: Sequence[Problem] = (),
) -> GoalState:
    """Fold `log`, sorted by name. `ledger` has the usage of this machine's turns, by turn id."""
    events = _without_retracted(log)
    tallies = [Tally(kr) for kr in goal.key_results]
    by_id = {tally.kr.id: tally for tally in tallies}
    spent: dict[str, Mapping[str, float]] = {}
    hold = ending = estimate = last_progress = None
    restart = 0
    for position, event in enumerate(events):
        kind = event.kind
        if kind == "progress":
            last_progress, estimate = event.at, event.data.get("pct", estimate)
            for kr_id in event.claimed_ids():
                if kr_id in by_id:
                    by_id[kr_id].take_claim(event)
        elif kind in AUDITS:
            if sum([tally.take_audit(event) for tally in tallies]):
                last_progress = event.at
            if kind == "turn":
                spent[event.data.get("id", event.name)] = event.data.get("usage", {})
        elif kind == "pause" or (kind == "block" and event.data.get("status") != "noted"):
            hold = hold if hold and _outlasts(hold, event) else event
        elif kind in ("resume", "reopen"):
            hold, ending, restart, last_progress = None, None, position + 1, event.at
            for tally in tallies if kind == "reopen" else ():
                tally.was_unsatisfied = False
        elif kind in ENDINGS:
            hold, ending = None, event
    usage = _total({**(ledger or {}), **spent})
    status, reason = _status(goal, hold, ending, usage)
    key_results = tuple([tally.score() for tally in tallies])
    progress = overall(key_results) if key_results else 100.0 if status == "completed" else estimate or 0.0
    if status == "closed" and ending:
        progress = ending.data.get("score", progress)
    return GoalState(
        goal=goal,
        status=status,
        reason=reason,
        key_results=key_results,
        progress=progress,
        estimate=estimate,
        usage=usage,
        log=log,
        events=events,
        recent=events[restart:],
        hold=hold if status in OPEN else None,
        ending=ending if status in ENDED else None,
        last_progress=last_progress,
        proved=any(tally.was_unsatisfied for tally in tallies),
        errors=errors,
    )


def _outlasts(hold: Event, later: Event) -> bool:
    """A broken pin stays in view, and an agent cannot end a wait for a person by stopping another way."""
    waits, still_waits = (event.data.get("status") == "needs_input" for event in (hold, later))
    return hold.data.get("cause") == "pin" or (waits and not still_waits and bool(later.agent))


def _without_retracted(log: Sequence[Event]) -> Sequence[Event]:
    retracted: set[str] = set()
    for event in reversed(log):
        if event.kind == "retract" and event.name not in retracted:
            retracted.add(event.data["event"])
    return [event for event in log if event.name not in retracted] if retracted else log


def _total(turns: Mapping[str, Mapping[str, float]]) -> Usage:
    if not turns:
        return Usage(0, 0, 0, 0)

    def total(name: str) -> float | None:
        amounts = [usage[name] for usage in turns.values() if usage.get(name) is not None]
        return round(sum(amounts), 6) if amounts else None

    return Usage(len(turns), total("output_tokens"), total("seconds") or 0, total("cost"))


def unticked(goal: Goal, kr_ids: Container[str]) -> Goal:
    """The goal as it was before its completion ticked these boxes."""
    key_results = (kr._replace(box=False) if kr.id in kr_ids else kr for kr in goal.key_results)
    return goal._replace(key_results=tuple(key_results))


def refuse_ended(state: GoalState) -> None:
    if state.status in ENDED:
        raise GoalError(f"{state.id} is {state.status}", f"Open it again first: git goal reopen {state.id}")


def spent_budget(budget: Usage, usage: Usage) -> str | None:
    """Says which budget is used up, if one is."""
    for name, limit, used in zip(Usage._fields, budget, usage, strict=True):
        if limit is not None and (used or 0) >= limit:
            return f"the budget is spent: {format_usage(name, used or 0, limit)}"
    return None


def _status(goal: Goal, hold: Event | None, ending: Event | None, usage: Usage) -> tuple[str, str]:
    # Whoever broke the pin may also have written the file's status, so the log outranks it.
    if hold and (goal.status in OPEN or hold.data.get("cause") == "pin"):
        return "paused" if hold.kind == "pause" else hold.data.get("status", "blocked"), hold.note
    if goal.status != "active":
        return goal.status, ending.note if ending and goal.status in ENDED else ""
    spent = spent_budget(goal.budget, usage)
    return ("budget_limited", spent) if spent else ("active", "")


class Summary(NamedTuple):
    """What a list needs of a goal. Flat, so that thousands load from the cache at once."""

    id: str
    title: str
    status: str
    progress: float
    satisfied: int
    total: int
    created: float | None
    last_progress: float | None
    unverified: bool
    owner: str | None
    start: str | None
    due: str | None
    parent: str | None
    tags: tuple[str, ...]
    order: float | None
    weakest: str | None


def summarise(state: GoalState) -> Summary:
    goal, unmet = state.goal, state.unmet
    return Summary(
        id=goal.id,
        title=goal.title,
        status=state.status,
        progress=state.progress,
        satisfied=len(state.key_results) - len(unmet),
        total=len(state.key_results),
        created=goal.created,
        last_progress=state.last_progress,
        unverified=state.unverified,
        owner=goal.owner,
        start=goal.start,
        due=goal.due,
        parent=goal.parent,
        tags=goal.tags,
        order=goal.order,
        weakest=min(unmet, key=lambda each: each.progress).kr.id if unmet else None,
    )


def qualified_status(goal: GoalState | Summary) -> str:
    """The status, with a mark on a completion that no audit backs."""
    return f"{goal.status} (unverified)" if goal.unverified else goal.status


def stale_days(summary: Summary, now: float, limit: float) -> int | None:
    """For an active goal without progress for over `limit` days: how many days."""
    since = summary.last_progress or summary.created
    if summary.status != "active" or since is None or now - since <= limit * DAY:
        return None
    if summary.start:
        since = max(since, parse_time(summary.start))
    return int((now - since) // DAY) if now - since > limit * DAY else None
