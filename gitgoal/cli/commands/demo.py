import sys
from typing import Annotated

from typer import Option

from gitgoal.cli.demo import CHECK, OBJECTIVE, STAND_IN, make_repository
from gitgoal.cli.env import Env
from gitgoal.cli.running import run_and_report
from gitgoal.clients.choosing import choose
from gitgoal.git.commits import log
from gitgoal.goals.define import create
from gitgoal.model.limits import RunLimits
from gitgoal.run.options import RunOptions
from gitgoal.views.terminal.goal import show
from gitgoal.workspace.caller import Caller
from gitgoal.workspace.resolve import find
from gitgoal.workspace.workspace import Workspace

SECTION = "Set-up"


def command(
    env: Env,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Use this real client, not the stand-in.")
    ] = None,
) -> int:
    """Watch the real loop fix failing tests in a scratch repository, and send a short cut back."""
    ink, args = env.ink, [] if agent else [sys.executable, STAND_IN]
    adapter = choose(agent, args, None)
    adapter.name = agent or "scripted stand-in"
    env.ws = ws = Workspace(make_repository(), Caller())

    def say(*lines: str) -> None:
        print(*lines, sep="\n", file=sys.stderr if env.json else sys.stdout, flush=True)

    say(f"A scratch repository, with tests that really fail: {ws.repo.root}")
    if not agent:
        say("The agent is a scripted stand-in, not a model. For a real one: git goal demo --agent claude")
    say("", ink(f'$ git goal set "{OBJECTIVE}" --check "{CHECK}"', "cyan"))
    goal_id = create(ws, OBJECTIVE, checks=[CHECK]).state.id
    say(ink(f"$ git goal run {f'--agent {agent}' if agent else '-- python stand_in.py'}", "cyan"))
    code = run_and_report(env, goal_id, RunOptions(adapter, args, limits=RunLimits(turns=6)))
    say("", ink("$ git goal show", "cyan"), *show(ink, find(ws, goal_id), None))
    say("", ink("$ git log --oneline", "cyan"), *(f"{each.short} {each.subject}" for each in log(ws.repo)))
    say("", f"Look around, then delete it: cd {ws.repo.root}")
    return code
