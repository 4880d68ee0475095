from gitgoal.cli.env import Writing
from gitgoal.cli.running import TurnFlags, Words, run_and_report, run_options, split_words

SECTION = "Agents"


def command(env: Writing, *, words: Words = None, flags: TurnFlags) -> int:
    """Like `run`, for one turn.

    Exits 0 when the turn ran, and otherwise as `run` does.
    """
    goal, args = split_words(env, words)
    return run_and_report(env, goal, run_options(env, flags, args)._replace(one_turn=True), flags.stream)
