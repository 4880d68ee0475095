from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.options import GoalName
from gitgoal.history.backfill import DEFAULT_SAMPLES, backfill
from gitgoal.history.recorded import SETUP_HINT
from gitgoal.views.json.history import sample_json

SECTION = "Evidence"
Setup = Annotated[
    str | None,
    Option(metavar="CMD", help="Prepares each commit, like `npm ci`. Default: git config goal.setup."),
]


def command(
    env: Writing,
    goal: GoalName = None,
    since: Annotated[
        str | None, Option(metavar="REV", help="The oldest commit, or a date. Default: the first commit.")
    ] = None,
    samples: Annotated[
        int, Option(metavar="N", min=1, help="How many commits to measure.")
    ] = DEFAULT_SAMPLES,
    kr: Annotated[
        list[str] | None, Option("--kr", metavar="KR", help="Only this key result. Repeatable.")
    ] = None,
    setup: Setup = None,
) -> int:
    """Measure past commits, to give a goal its history.

    Runs the goal's commands in a temporary worktree, and records the results at those commits' times, in one
    commit. Current values stay as they are. If it is interrupted, run it again to go on.
    """
    from gitgoal.cli.sample_display import sample_display
    from gitgoal.views.terminal.samples import backfill_lines

    try:
        with sample_display(env.json) as display:
            done = backfill(
                env.ws, goal, since=since, samples=samples, key_results=kr or (), setup=setup, watcher=display
            )
    except KeyboardInterrupt:
        env.tell("hint", "what was measured is kept. Run this again to go on.")
        raise
    env.reply_goal(
        done.state,
        lambda: backfill_lines(env.ink, done),
        samples=[sample_json(sample) for sample in done.samples],
        already_recorded=done.known,
    )
    measured = {kr_id for sample in done.samples for kr_id in sample.results}
    if not done.known and any(sample.skipped.keys() - measured for sample in done.samples):
        env.tell("hint", SETUP_HINT)
    return int(not (measured or done.known))
