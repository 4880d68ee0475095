"""`git goal agent NAME`: the user's own client, with the goal attached."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from gitgoal import clients
from gitgoal.clients.adapter import require_installed
from gitgoal.clients.choosing import adapter_of
from gitgoal.clients.wiring import Wiring, wiring_of
from gitgoal.git.repo import child_environment
from gitgoal.goals.status import require_open, require_readable
from gitgoal.measure.auditor import Auditor, Watcher
from gitgoal.model.state import GoalState
from gitgoal.program import GOAL_VARIABLE, LAUNCH_VARIABLE, with_program_on_path
from gitgoal.session import install, links
from gitgoal.session.opening import measure
from gitgoal.session.turn import warn_of_uncounted_cost
from gitgoal.store.local import Launched
from gitgoal.workspace.resolve import resolve
from gitgoal.workspace.sessions import load_session
from gitgoal.workspace.workspace import Workspace


def prepare(ws: Workspace, client: str, name: str | None, watcher: Watcher) -> GoalState | None:
    """The goal to attach, measured if it has yet to prove anything. With none, /git-goal can set one."""
    ws.refuse_agent("attach a session to a goal")
    require_installed(adapter_of(clients.named(client).name), ws.repo.root)
    state = resolve(ws, name).state
    if not state:
        return None
    require_open(state)
    require_readable(state)
    warn_of_uncounted_cost(ws, client, state)
    if state.status == "active" and state.key_results and not state.proved:
        return measure(ws, state, Auditor(ws.repo, watcher=watcher))
    return state


def launch(ws: Workspace, client: str, args: Sequence[str], goal_id: str | None, named: bool) -> int:
    """Returns the client's exit code. Its first session finds the goal through the launch's record."""
    wiring = wiring_of(client)
    token = os.urandom(8).hex()
    with TemporaryDirectory(prefix="git-goal-") as scratch, _project_hooks(ws, wiring):
        start = wiring.launch(args, ws.repo.root, scratch)
        env = with_program_on_path({**child_environment(), **start.env, LAUNCH_VARIABLE: token})
        env.pop(GOAL_VARIABLE, None)  # It would outrank the session's link, and so any switch of goal.
        ws.local.launches.put(token, Launched(client=client, goal=goal_id, named=named))
        try:
            return _wait(subprocess.Popen(start.argv, env=env))
        finally:
            launched = ws.local.launches.get(token)
            for session_id in launched.sessions if launched else ():
                if (session := load_session(ws, session_id)) and session.attached:
                    links.detach(ws, session)
            ws.local.launches.delete(token)


def _wait(process: "subprocess.Popen[bytes]") -> int:
    def pass_on(number: int, _: object) -> None:
        if number != signal.SIGINT:  # The terminal sends Ctrl-C to the client itself.
            process.send_signal(number)

    earlier = {each: signal.signal(each, pass_on) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        code = process.wait()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return 128 - code if code < 0 else code


@contextmanager
def _project_hooks(ws: Workspace, wiring: Wiring) -> Iterator[None]:
    """For a client that takes no hooks for one launch, the project's settings hold them while it runs."""
    plan = {} if wiring.client.hooks_per_launch else install.installation(ws, wiring)
    before = {path: install.content_of(ws, path) for path in plan}
    install.apply(ws, plan)
    try:
        yield
    finally:
        untouched = all(install.content_of(ws, path) == content for path, content in plan.items())
        install.apply(ws, before if untouched else install.removal(ws, wiring))
