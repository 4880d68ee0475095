"""One thing that happened to a goal. docs/file-format.md lists each kind's fields."""

import re
from typing import Any, NamedTuple

from gitgoal.model.values import format_time, parse_time

NAME = r"\d{8}T\d{6}(?:\.\d+)?Z"
AUDITS = ("evidence", "turn")
STATUS_AFTER = {"complete": "completed", "close": "closed", "abandon": "abandoned"}
ENDINGS = tuple(STATUS_AFTER)
KINDS = ("progress", "drift", "pause", "resume", "block", "request", "reopen", "retract", *AUDITS, *ENDINGS)


class Event(NamedTuple):
    name: str
    at: float
    kind: str
    by: str
    note: str
    data: dict[str, Any]
    digest: str = ""

    @property
    def agent(self) -> str | None:
        """The agent or model that said this; None for a person."""
        return self.data.get("agent")

    @property
    def speaker(self) -> str:
        """Whose word this is. Only a run's own notes and stops have a cause."""
        return self.agent or ("git goal" if "cause" in self.data else self.by)

    def claimed_ids(self) -> set[str]:
        """The key results that a check-in speaks of."""
        get = self.data.get
        return {*get("values", ()), *get("add", ()), *get("done", ()), *get("undone", ())}


def next_name(at: float, newest: str | None, suffix: str) -> str:
    """A name that sorts after `newest`, even when the clock is behind it."""

    def name_at(moment: float) -> str:
        return f"{format_time(moment).replace('-', '').replace(':', '')}-{suffix}"

    stamp = re.match(NAME, newest or "")
    if not newest or not stamp:
        return name_at(at)
    # A hand-named event without milliseconds sorts after its whole second.
    step = 0.001 if re.search(r"\.\d{3}Z", stamp[0]) else 1
    return name_at(max(at, parse_time(stamp[0]) + step))
