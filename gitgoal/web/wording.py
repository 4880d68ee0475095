"""The page's own ways of putting things, as template filters."""

import re

from gitgoal.model.event import Block, Event, Evidence
from gitgoal.model.text import clip
from gitgoal.workspace.references import is_commit_id

_HAPPENINGS = {
    "progress": ("Check-in", "active"),
    "evidence": ("Audit", "plain"),
    "turn": ("Turn", "active"),
    "drift": ("Drift", "warn"),
    "pause": ("Paused", "warn"),
    "resume": ("Resumed", "plain"),
    "block": ("Blocked", "bad"),
    "request": ("Completion asked for", "plain"),
    "complete": ("Completed", "good"),
    "close": ("Closed", "plain"),
    "abandon": ("Abandoned", "plain"),
    "reopen": ("Reopened", "plain"),
    "retract": ("Retraction", "plain"),
}
_COMMAND = re.compile(r"(git goal .+?(?=, |$))")


def happening(event: Event) -> str:
    if isinstance(event, Block) and event.status == "noted":
        return "Blocker noted"
    return (
        "Backfill"
        if isinstance(event, Evidence) and event.backfill
        else _HAPPENINGS.get(event.kind, (event.kind,))[0]
    )


def tone(event: Event) -> str:
    return _HAPPENINGS.get(event.kind, ("", "plain"))[1]


def commands(step: str) -> list[tuple[str, str]]:
    """A next step as pairs: some words, and the command that follows them."""
    pieces = [*_COMMAND.split(step), ""]
    return list(zip(pieces[::2], pieces[1::2], strict=True))


def reference(name: str) -> str:
    return f"commit {name[:7]}" if is_commit_id(name) else clip(name, 60)


FILTERS = {each.__name__: each for each in (happening, tone, commands, reference)}


def references_of(event: Event) -> list[str]:
    return [*event.evidence, *([event.commit] if isinstance(event, Evidence) and event.commit else [])]
