"""The man page and docs/commands.md, both made from the commands themselves."""

import inspect
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from typer import Context

from gitgoal import __version__
from gitgoal.cli.app import SECTIONS, build, command_module, command_names, root_command

_SHARED = ("json", "no_commit", "no_verify", "help")
_COMMON = (
    "Every command works from any subfolder, and takes `-h` for its help and `--json` to print one JSON "
    "object, for errors too. Bare `git goal` is `git goal status`.",
    "A command that commits also takes `--no-commit`, to leave the change for the next commit, and "
    "`--no-verify`, to skip git's pre-commit and commit-msg hooks. `git config goal.noVerify true` always "
    "skips them.",
)
_EXIT_CODES = (
    ("0", "Done. For `run` and `do`, the goal completed; for `continue`, the turn ran."),
    ("1", "Refused or failed. For `assess`, a finding that fails the job."),
    ("2", "The command line is wrong."),
    ("3", "An agent's work is blocked, needs input, or reached a budget or limit. Or a draft waits for you."),
    ("6", "An agent's work was paused or interrupted, or the agent failed."),
    ("70", "A bug in `git goal`. The message names a log with the details."),
)


class Entry(NamedTuple):
    name: str
    usage: str
    paragraphs: list[str]
    parameters: list[tuple[str, str]]


def _paragraphs(text: str | None) -> list[str]:
    """One that starts with a backspace, as in the help, keeps its lines."""
    found = inspect.cleandoc(text or "").split("\n\n")
    return [each if each.startswith("\b") else " ".join(each.split()) for each in found if each]


def _entries(name: str, command: Any) -> Iterator[Entry]:
    for label, each in getattr(command, "commands", {}).items():
        yield from _entries(f"{name} {label}", each)
    if hasattr(command, "commands"):
        return
    context = Context(command)
    own = [each for each in command.params if each.name not in _SHARED]
    records = [record for each in own if (record := each.get_help_record(context))]
    shared = [f"[{each.opts[0]}]" for each in command.params if each.name in _SHARED]
    pieces = command.collect_usage_pieces(context)[1:]
    options = ["[OPTIONS]"] if any(term.startswith("-") for term, _ in records) else []
    usage = " ".join(["git goal", name, *options, *shared, *pieces])
    parameters = [(term, " ".join(text.split())) for term, text in records]
    yield Entry(name, usage, _paragraphs(command.help), parameters)


def _sections() -> dict[str, list[Entry]]:
    sections: dict[str, list[Entry]] = {title: [] for title in SECTIONS}
    for name in command_names():
        sections[command_module(name).SECTION] += _entries(name, build(name))
    return {title: entries for title, entries in sections.items() if entries}


def markdown() -> str:
    sections = _sections()
    blocks = ["# Commands", "<!-- Made from the commands by `make docs`. -->", *_COMMON]
    links = {
        title: ", ".join(f"[{each.name}](#{each.name.replace(' ', '-')}-command)" for each in entries)
        for title, entries in sections.items()
    }
    blocks.append("\n".join(f"- **{title}:** {text}" for title, text in links.items()))
    blocks += ["## Exit codes", _table("Code", list(_EXIT_CODES))]
    for title, entries in sections.items():
        blocks.append(f"## {title}")
        for entry in entries:
            blocks += [f"### `{entry.name}` command", f"```text\n{entry.usage}\n```"]
            blocks += [f"```text{p[1:]}\n```" if p[0] == "\b" else _prose(p) for p in entry.paragraphs]
            blocks += [_table("Argument or option", entry.parameters)] if entry.parameters else []
    return "\n\n".join(blocks) + "\n"


def _prose(text: str) -> str:
    return re.sub(r"`[^`]*`|[*_<\\]", lambda found: found[0] if len(found[0]) > 1 else f"\\{found[0]}", text)


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in (f"`{term}`", _prose(text))] for term, text in rows]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *(f"| {a} | {b} |" for a, b in cells)])


def man_page() -> str:
    summary, *examples = _paragraphs(root_command().help)
    lines = [f'.TH GIT-GOAL 1 "" "git goal {__version__}" "Git Manual"', ".nh", ".ad l", ".SH NAME"]
    lines += [f"git-goal \\- {_roff(summary[0].lower() + summary[1:-1])}", ".SH SYNOPSIS"]
    lines += [_roff("`git goal` [COMMAND] [OPTIONS] [ARGS]"), ".SH DESCRIPTION"]
    lines += map(_roff_paragraph, [summary, *examples, *_COMMON])
    for title, entries in _sections().items():
        lines.append(f'.SH "{title.upper()}"')
        for entry in entries:
            lines += [f'.SS "{_roff(entry.usage)}"', *map(_roff_paragraph, entry.paragraphs)]
            lines += _roff_list(entry.parameters)
    lines += ['.SH "EXIT STATUS"', *_roff_list(list(_EXIT_CODES)), '.SH "SEE ALSO"', ".BR git (1)"]
    return "\n".join(lines) + "\n"


def _roff(text: str) -> str:
    text = text.translate({ord("\\"): "\\e", ord("-"): "\\-", ord("'"): "\\(aq", ord('"'): "\\(dq"})
    text = re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text)
    text = re.sub(r"[^\0-~]", lambda found: f"\\[u{ord(found[0]):04X}]", text)
    return re.sub(r"(?m)^\.", r"\\&.", text)


def _roff_paragraph(text: str) -> str:
    return f".PP\n.nf{_roff(text[1:])}\n.fi" if text[0] == "\b" else f".PP\n{_roff(text)}"


def _roff_list(rows: list[tuple[str, str]]) -> list[str]:
    return [f".TP\n{_roff(f'`{term}`')}\n{_roff(text)}" for term, text in rows]


if __name__ == "__main__":
    print(markdown(), end="")
