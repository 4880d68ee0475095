from gitgoal.cli.env import Env
from gitgoal.goals.lint import lint
from gitgoal.model.text import plural

SECTION = "Goals"


def command(env: Env) -> None:
    """Check every file under .goals/, and say how to fix what is wrong."""
    count = lint(env.ws)
    problems = len(env.ws.problems)
    verdict = f"{plural(count, 'goal')} read, {plural(problems, 'problem') if problems else 'no problems'}."
    env.reply(lambda: {"ok": not problems, "goals": count}, lambda: [verdict])
