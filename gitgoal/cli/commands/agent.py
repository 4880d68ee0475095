import shutil
import sys
from typing import Annotated

from typer import Argument, Option

from gitgoal import clients
from gitgoal.cli.env import Env
from gitgoal.cli.progress_display import progress_display
from gitgoal.clients.wiring import wiring_of
from gitgoal.model.errors import BadValue
from gitgoal.views.terminal.goal import next_line

SECTION = "Agents"


def command(
    env: Env,
    name: Annotated[str, Argument(metavar="NAME", help=f"One of {', '.join(clients.names())}.")],
    args: Annotated[
        list[str] | None, Argument(metavar="[ARGS]", help="Go to the client as they are.")
    ] = None,
    goal: Annotated[
        str | None, Option("--goal", metavar="GOAL", help="Before NAME. Default: the current goal.")
    ] = None,
) -> int:
    """Start your usual agent client with the goal attached, or install its hooks.

    \b
      git goal agent [--goal GOAL] NAME [ARGS]   for one session, which works until the goal is met
      git goal agent install NAME                for good, in the project's settings
      git goal agent uninstall NAME              take out what install added
    """
    words = list(args or ())
    if name in ("install", "uninstall"):
        return _set_up(env, name, words)
    from gitgoal.session.launch import launch, prepare

    with progress_display(env.json) as display:
        state = prepare(env.ws, name, goal, display)
    if not state:
        env.tell("hint", "There is no current goal. Name one with --goal, or set one in the session.")
    elif state.status != "active":
        env.tell("warning", f"{state.id} is {state.status.replace('_', ' ')}, so no work starts by itself.")
    env.flush_warnings()
    own = words[1:] if words[:1] == ["--"] else words
    code = launch(env.ws, name, own, state.id if state else None, goal is not None)
    state = env.ws.reload(state) if state and env.ws.files.exists(env.ws.paths[state.id]) else None
    # The client's own output may be piped, so only a terminal gets ours.
    lines = [env.headline(state), *next_line(env.ink, state)] if state and sys.stdout.isatty() else []
    env.reply(lambda: {"goal": state and env.goal_json(state), "exit": code}, lambda: lines)
    return code


command.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]


def _set_up(env: Env, verb: str, words: list[str]) -> int:
    from gitgoal.session.install import install, uninstall

    env.json = env.json or "--json" in words
    names = [word for word in words if word != "--json"]
    if len(names) != 1 or names[0].startswith("-"):
        raise BadValue(
            f"{verb} takes one client's name", f"Use: git goal agent {verb} {'|'.join(clients.names())}"
        )
    client, adding = names[0], verb == "install"
    files = (install if adding else uninstall)(env.ws, client)
    if adding and not shutil.which("git-goal"):
        env.ws.warnings.append("git-goal is not on PATH, and the hooks do nothing until it is")
    done = f"{'Installed' if adding else 'Removed'} the hooks for {client}:"
    nothing = f"The hooks for {client} are {'already' if adding else 'not'} installed."
    lines = [done, *(f"  {path}" for path in files)] if files else [nothing]
    if adding:
        lines.append(wiring_of(client).installed_note)
    env.reply(lambda: {"client": client, "changed": files}, lambda: lines)
    return 0
