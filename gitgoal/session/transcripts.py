"""What a client's transcript says that its hooks do not."""

import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from glob import escape, glob
from typing import Any, NamedTuple

from gitgoal.clients.adapter import growth, json_object
from gitgoal.clients.codex import home
from gitgoal.session.protocol import Call


class Activity(NamedTuple):
    usage: Mapping[str, float] = {}
    last_reply: float | None = None
    person_waits: bool = False
    """The person has typed a message that the client holds back until the agent stops."""


def activity_since(call: Call, since: float) -> Activity:
    try:
        return _READERS[call.client](call, since)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Activity()  # The formats are the clients' own, and may change.


def _records(path: str, *marks: str) -> Iterator[tuple[float, dict[str, Any]]]:
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            record = json_object(line) if any(mark in line for mark in marks) else None
            if record and "timestamp" in record:
                yield datetime.fromisoformat(record["timestamp"]).timestamp(), record


def _total(replies: dict[Any, tuple[float, float]], since: float) -> Activity:
    fresh = [(at, tokens) for at, tokens in replies.values() if at >= since]
    usage = {"output_tokens": sum(tokens for _, tokens in fresh)}
    return Activity(usage, max((at for at, _ in fresh), default=None))


def _claude(call: Call, since: float) -> Activity:
    path = call.text("transcript_path")
    replies, waiting = {}, 0
    subagents = glob(f"{escape(path.removesuffix('.jsonl'))}/subagents/**/*.jsonl", recursive=True)
    for each in (path, *subagents):
        for at, record in _records(each, '"output_tokens"', '"queue-operation"'):
            if record.get("type") == "assistant":
                # A message is written once for each of its blocks.
                replies[record["message"]["id"]] = at, record["message"]["usage"]["output_tokens"]
            elif record.get("type") == "queue-operation" and at >= since:
                waiting = max(0, waiting + (1 if record["operation"] == "enqueue" else -1))
    return _total(replies, since)._replace(person_waits=waiting > 0)


def _codex(call: Call, since: float) -> Activity:
    replies: dict[int, tuple[float, float]] = {}
    subagents = home.session_logs(call.session)[1:]
    for log in (call.text("transcript_path"), *subagents):
        before = 0
        for at, record in _records(log, '"token_count"'):
            total = home.total_in(record["payload"])
            if total is not None and total != before:
                replies[len(replies)] = at, growth(before, total)
                before = total
    return _total(replies, since)


def _gemini(call: Call, since: float) -> Activity:
    path = call.text("transcript_path")
    subagents = glob(f"{escape(os.path.join(os.path.dirname(path), call.session))}/*.jsonl")
    replies = {
        record["id"]: (at, record["tokens"].get("output", 0) + record["tokens"].get("thoughts", 0))
        for each in (path, *subagents)
        for at, record in _records(each, '"tokens"')
        if record.get("tokens")
    }
    return _total(replies, since)


def _opencode(call: Call, since: float) -> Activity:
    """It has no transcript file, so our plugin keeps the list."""
    steps = call.data["steps"]
    done = _total({number: (step["at"], step["tokens"]) for number, step in enumerate(steps)}, since)
    cost = round(sum(step["cost"] for step in steps if step["at"] >= since), 6)
    return done._replace(usage={**done.usage, "cost": cost})


_READERS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode}
