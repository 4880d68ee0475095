from typing import Annotated

from typer import Argument

from gitgoal.cli.env import Env
from gitgoal.cli.options import GoalName
from gitgoal.model.text import one_line

SECTION = "Agents"
SessionName = Annotated[
    str | None, Argument(metavar="[SESSION]", help="An id or a unique prefix. Default: the latest session.")
]


def command(env: Env, goal: GoalName = None, session: SessionName = None) -> None:
    """Attach an agent session to a goal, so that it works until the goal is met."""
    from gitgoal.session.links import link
    from gitgoal.session.turn import warn_of_uncounted_cost

    state, linked = link(env.ws, goal, session)
    warn_of_uncounted_cost(env.ws, linked.client, state)
    if not linked.client:
        env.ws.warnings.append(f"no hook has seen the session {linked.id} yet")
    when = "From its next turn" if state.status == "active" else "Once the goal is active again"
    lines = [
        f"Linked the {linked.client or 'agent'} session {one_line(linked.id)} to {state.id}.",
        f"{when}, it works until the goal is met. To stop that: git goal unlink",
    ]
    env.reply(
        lambda: {"goal": state.id, "session": linked.id, "client": linked.client or None}, lambda: lines
    )
