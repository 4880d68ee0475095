"""Which agent takes a turn."""

from collections.abc import Sequence
from importlib import import_module
from shutil import which

from gitgoal import clients
from gitgoal.clients.adapter import Adapter
from gitgoal.clients.plain import PlainCommand
from gitgoal.model.errors import BadValue, GoalError


def adapter_of(name: str) -> Adapter:
    if name not in clients.names():
        hint = f"Choose from {', '.join(clients.names())}, or end the line with any command: -- COMMAND"
        raise BadValue(f"{name!r} is not a known agent", hint)
    adapter: Adapter = import_module(f"{clients.__name__}.{name}.headless").ADAPTER
    return adapter


def installed_clients() -> list[str]:
    return [name for name in clients.names() if which(adapter_of(name).program)]


def choose(name: str | None, args: Sequence[str], default: str | None) -> Adapter:
    """The agent that is named, the command that is given, the default, or the only client installed."""
    if name:
        return adapter_of(name)
    if args and not args[0].startswith("-"):
        return PlainCommand(args[0])
    if default:
        if default not in clients.names():
            raise GoalError(
                f"git config goal.agent is {default!r}, which is not a known agent",
                f"Set it to one of {', '.join(clients.names())}, "
                "or end the line with any command: -- COMMAND",
            )
        return adapter_of(default)
    present = installed_clients()
    if len(present) == 1:
        return adapter_of(present[0])
    raise GoalError(
        f"several agents are installed: {', '.join(present)}" if present else "no known agent is installed",
        f"Choose with --agent {'|'.join(present or clients.names())} (or `git config goal.agent NAME`), "
        "or end the line with any command: -- COMMAND",
    )
