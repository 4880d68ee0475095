from typing import Annotated

from typer import Argument

from gitgoal.cli.env import Env
from gitgoal.cli.reporting import Output, Reporter

SECTION = "Branches and CI"


def command(
    env: Env,
    revisions: Annotated[
        str,
        Argument(metavar="BASE[...HEAD]", help="Like main, or main...topic. Default HEAD: the working tree."),
    ],
    output: Output,
) -> None:
    """Show what a branch did to the goals, without running anything.

    Compares with the merge base: recorded values before and after, notes, agent spend, commits outside a
    goal's scope, and moved goalposts. To measure both sides and fail a job: git goal assess --base BASE
    """
    from gitgoal.gate.gate import diff

    Reporter(env, output).reply(diff(env.ws, revisions))
