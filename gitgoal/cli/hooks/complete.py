"""`git-goal hook complete WORDS... PARTIAL`: what Tab offers, as lines of a word, a tab and its meaning.

An argument's metavar says what it takes, so a new command completes with no work of its own.
"""

from contextlib import suppress
from typing import Any

# typer's own scripts cannot serve a git subcommand, and its public interface offers only those.
from typer._click.shell_completion import _resolve_context, _resolve_incomplete

from gitgoal.cli.app import command_names, root_command, summary
from gitgoal.goals.listing import summaries
from gitgoal.model.errors import GoalError
from gitgoal.model.goal import RISKS
from gitgoal.model.status import STATUSES
from gitgoal.model.text import inert, one_line
from gitgoal.workspace.resolve import current
from gitgoal.workspace.workspace import Workspace


def main(args: list[str]) -> None:
    *words, partial = args
    if "--" in words:
        return
    context = _resolve_context(root_command(), {"obj": []}, "git goal", words)
    target, partial = _resolve_incomplete(context, words, partial)
    with suppress(GoalError):
        for word, meaning in _offers(context, target, partial).items():
            if word.startswith(partial):
                print(f"{word}\t{one_line(inert(meaning))}")


def _offers(context: Any, target: Any, partial: str) -> dict[str, str]:
    if target is not context.command:
        return _values(context, target)
    if not context.parent and not partial.startswith("-"):
        return {name: summary(name) for name in command_names() if name.startswith(partial)}
    return {item.value: item.help or "" for item in target.shell_complete(context, partial)}


def _values(context: Any, parameter: Any) -> dict[str, str]:
    kind = (parameter.metavar or "").partition(" ")[0].strip("[].")
    if kind == "GOAL":
        return {row.id: row.title for row in summaries(Workspace.open())}
    if kind in ("KR", "ID=N"):
        goal = current(Workspace.open(), context.params.get("goal"), reading=True).goal
        ending = "=" if kind == "ID=N" else ""
        return {kr.id + ending: kr.text for kr in goal.key_results}
    if parameter.name == "agent" or (context.command.name, kind) == ("agent", "NAME"):
        from gitgoal.clients import names

        return dict.fromkeys([*names(), *(("install", "uninstall") if parameter.name != "agent" else ())], "")
    choices = {"status": STATUSES, "risk": RISKS}.get(parameter.name, kind.split("|") if "|" in kind else ())
    return dict.fromkeys(choices, "")
