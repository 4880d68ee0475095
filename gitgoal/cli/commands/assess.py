import re
from typing import Annotated

from typer import Argument, Option

from gitgoal.cli.env import Writing
from gitgoal.cli.progress_display import progress_display
from gitgoal.cli.reporting import Output, Reporter, one_of
from gitgoal.model.errors import BadValue
from gitgoal.model.finding import ALLOWABLE
from gitgoal.tracker.assess import Options, assess

SECTION = "Evidence"


def command(
    env: Writing,
    goals: Annotated[
        list[str] | None,
        Argument(metavar="[GOAL]...", help="Default: every open goal, and every guarded one."),
    ] = None,
    *,
    record: Annotated[
        bool, Option("--record", help="Commit the evidence, and complete what is proved.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Also fail for a goal that is still on its way.")
    ] = False,
    base: Annotated[
        str | None, Option(metavar="REF", help="Also measure the merge base with REF, and compare.")
    ] = None,
    setup: Annotated[
        str | None,
        Option(metavar="CMD", help="Run this in the base's worktree first. Default: git config goal.setup."),
    ] = None,
    allow: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help=f"Show a kind of finding without failing: {', '.join(ALLOWABLE)}. Repeatable.",
        ),
    ] = None,
    jobs: Annotated[
        int,
        Option("--jobs", "-j", metavar="N", min=1, help="Run N commands side by side. They may share files."),
    ] = 1,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Take the Ith of N shares of the goals, for a CI matrix.")
    ] = None,
    output: Output,
) -> int:
    """Run the goals' commands, and say where each key result stands.

    Exits 1 for an unknown result, a broken file, or a guarded goal that no longer holds. With --base, also
    for a regression, a moved goalpost, or a completion that the audit disagrees with. Records nothing
    without --record.
    """
    reporter = Reporter(env, output)
    if setup and base is None:
        raise BadValue("--setup prepares the base's worktree, and there is no base", "Add --base REF.")
    kinds = [one_of("--allow", kind, ALLOWABLE) for given in allow or () for kind in given.split(",") if kind]
    options = Options(record, strict, kinds, jobs, _shard(shard or "1/1"))
    with progress_display(env.json) as display:
        if base is None:
            report = assess(env.ws, goals or (), options, display)
        else:
            from gitgoal.tracker.gate import gate

            report = gate(env.ws, base, goals or (), options, display, setup)
    reporter.reply(report)
    return int(report.failed)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise BadValue(f"{text!r} is not a shard", "Write it like 2/4, for the second of four.")
    return int(found[1]), int(found[2])
