from typing import Annotated

from typer import Argument, Option

from gitgoal.cli.commands.backfill import Setup
from gitgoal.cli.env import Env
from gitgoal.history.bisect import bisect
from gitgoal.views.json.history import bisection_json

SECTION = "Evidence"


def command(
    env: Env,
    goal: Annotated[str, Argument(metavar="GOAL", help="An id, a prefix, or . for the current goal.")],
    kr: Annotated[str, Argument(metavar="KR", help="A key result's id, prefix or position.")],
    good: Annotated[
        str | None, Option(metavar="REV", help="A commit where it was better. Default: look for one.")
    ] = None,
    bad: Annotated[str, Option(metavar="REV", help="A commit where it is worse.")] = "HEAD",
    threshold: Annotated[
        str | None,
        Option(metavar="N", help="A measure worse than this is bad. Default: half way between the two ends."),
    ] = None,
    setup: Setup = None,
) -> int:
    """Find the commit that broke a check or worsened a measure.

    Drives `git bisect run` in a temporary worktree, and records nothing. A commit that cannot be measured is
    skipped. Exits 1 unless it names one commit.
    """
    from gitgoal.cli.sample_display import sample_display
    from gitgoal.views.terminal.samples import bisection_lines

    with sample_display(env.json) as display:
        found = bisect(
            env.ws, goal, kr, good=good, bad=bad, threshold=threshold, setup=setup, watcher=display
        )
    env.reply(lambda: bisection_json(found), lambda: bisection_lines(env.ink, found))
    return int(len(found.suspects) != 1)
