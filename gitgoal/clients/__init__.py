"""One small adapter per agent client, found by its module's name."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from shutil import which

from gitgoal.clients.adapter import Adapter
from gitgoal.clients.plain import PlainCommand
from gitgoal.model.errors import BadValue, GoalError


def names() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if module.ispkg)


def client(name: str) -> Adapter:
    if name not in names():
        hint = f"Choose from {', '.join(names())}, or give any command: git goal run -- COMMAND"
        raise BadValue(f"{name!r} is not a known agent", hint)
    adapter: Adapter = import_module(f"{__name__}.{name}.headless").ADAPTER
    return adapter


def installed() -> list[str]:
    return [name for name in names() if which(client(name).program)]


def choose(name: str | None, args: Sequence[str], default: str | None) -> Adapter:
    """The agent that is named, the command that is given, the default, or the only client installed."""
    if name:
        return client(name)
    if args and not args[0].startswith("-"):
        return PlainCommand(args[0])
    if default:
        if default not in names():
            raise GoalError(
                f"git config goal.agent is {default!r}, which is not a known agent",
                f"Set it to one of {', '.join(names())}, or give any command: git goal run -- COMMAND",
            )
        return client(default)
    present = installed()
    if len(present) == 1:
        return client(present[0])
    raise GoalError(
        f"several agents are installed: {', '.join(present)}" if present else "no known agent is installed",
        f"Choose with --agent {'|'.join(present or names())} (or `git config goal.agent NAME`), "
        "or give any command: git goal run -- COMMAND",
    )
