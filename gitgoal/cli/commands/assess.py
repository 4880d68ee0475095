from typing import Annotated

from typer import Argument, Option

from gitgoal.cli.env import Writing
from gitgoal.cli.progress_display import progress_display
from gitgoal.tracker.assess import assess
from gitgoal.views import assessment

SECTION = "Evidence"


def command(
    env: Writing,
    goals: Annotated[
        list[str] | None,
        Argument(metavar="[GOAL]...", help="Default: every open goal, and every guarded one."),
    ] = None,
    record: Annotated[
        bool, Option("--record", help="Commit the evidence, and complete what is proved.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Also fail for a goal that is still on its way.")
    ] = False,
) -> int:
    """Run the goals' commands, and say where each key result stands.

    Exits 1 for an unknown result, a broken file, or a guarded goal that no longer holds. Writes nothing
    without --record.
    """
    with progress_display(env.json) as display:
        report = assess(env.ws, goals or (), record=record, strict=strict, watcher=display)
    env.reply(
        lambda: {
            "goals": [env.goal_json(each.state) for each in report.assessments],
            "findings": [finding._asdict() for finding in report.findings],
        },
        lambda: assessment.text(env.ink, report),
    )
    return int(report.failed)
