"""What the loop needs of an agent client. Each module in `clients/` provides one, as `ADAPTER`."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

REPORTING_COMMANDS = ("progress", "drift", "block", "complete", "assess", "show", "status", "context")
"""The `git goal` commands that an agent may always run. Never `run`, which starts any program."""


class Request(NamedTuple):
    prompt: str
    context: str
    risk: str
    commands: Sequence[str]
    """The goal's checks and measures."""
    args: Sequence[str]
    """The user's own arguments for the client."""
    session: str | None
    """The session to resume."""
    scratch: str
    """A private folder that lasts for the run."""
    root: str
    left: Mapping[str, float]
    """What remains of each budget."""


class Launch(NamedTuple):
    argv: Sequence[str]
    stdin: str | None = None
    env: Mapping[str, str] = {}


class Outcome:
    """Filled in as the client's output arrives."""

    def __init__(self) -> None:
        self.session: str | None = None
        self.usage: dict[str, float] = {}
        """`output_tokens` and `cost`, where they are reported."""
        self.error: str | None = None
        self.transient: bool | None = None
        """Whether waiting may cure the error. None leaves it to the error's wording."""
        self.limited = False
        """The client stopped itself at the budget that we gave it, which is no failure."""
        self.denied: list[tuple[str, str]] = []
        """Each tool call that was denied, with the flags that would allow it."""


class Adapter:
    name: str
    program: str
    reports: frozenset[str] = frozenset()
    """Which of `output_tokens` and `cost` it reports."""
    running_totals = False
    """Whether its usage covers the whole session, not just this launch."""

    def permissions(self, risk: str) -> str:
        """What `risk` lets the agent do, in words. Raises if the client cannot be held to it."""
        raise NotImplementedError

    def launch(self, request: Request) -> Launch:
        raise NotImplementedError

    def read(self, stream: str, line: str, outcome: Outcome) -> list[str]:
        """Take one line of `stdout` or `stderr`. Returns what a person watching should see."""
        return [line]


def json_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def sounds_transient(text: str) -> bool:
    signs = (
        r"rate.?limit|usage limit|too many requests|overloaded|temporar|unavailable|try again|bad gateway"
        r"|connection (?:error|refused|reset)|ECONN|(?:status|error|http|code)\W{0,3}(?:429|5\d\d)\b"
    )
    return re.search(signs, text, re.IGNORECASE) is not None


def simple_commands(command: str) -> list[str]:
    """The parts of a shell line without redirections, which clients match against their rules one by one."""
    quoted = r""""(?:\\.|[^"\\])*"|'[^']*'|\\."""
    bare = re.sub(rf"({quoted})|(?:\s[\d&])?[<>]+&?\s*[^\s;&|]+", lambda found: found[1] or "", command)
    return [part.strip() for part in re.findall(rf"(?:{quoted}|[^;&|\n])+", bare) if part.strip()]
