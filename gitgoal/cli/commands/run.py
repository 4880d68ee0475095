from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing
from gitgoal.cli.running import run_and_report, run_options
from gitgoal.cli.turn_flags import MaxTurns, Stream, TurnFlags, Words, split_words

SECTION = "Agents"


def command(
    env: Writing,
    *,
    words: Words = None,
    flags: TurnFlags,
    stream: Stream = False,
    max_turns: MaxTurns = None,
    worktree: Annotated[
        bool, Option("--worktree", help="Leave the work on its branch, for `git goal land`.")
    ] = False,
    keep_best: Annotated[
        bool, Option("--keep-best", help="Likewise, and keep only the turns that measure better.")
    ] = False,
) -> int:
    """Let an agent work on a goal, turn by turn, until evidence says that it is met.

    The agent works in a worktree of its own, and its work lands on your branch when the run stops. The run
    then goes on with the queue. Exits 0 when the goal completes; 3 when it is blocked, needs input, reaches
    a budget or this run's limit, or cannot land;
    6 when it is paused or interrupted, or the agent fails.
    """
    goal, args = split_words(env, words)
    options = run_options(env, flags, args, max_turns)._replace(worktree=worktree, keep_best=keep_best)
    return run_and_report(env, goal, options, stream)
