"""Giving a client our hooks and its /git-goal command, whether for one session or for good."""

import shlex
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from gitgoal import clients
from gitgoal.clients.adapter import STRANGE_SHAPE, Launch
from gitgoal.clients.protocol import Call, Client
from gitgoal.clients.transcripts import Activity

MARK = "Written by `git goal agent install`."
INSTALLED = ("git-goal",)
"""How settings that a team shares name the program."""
# A stop hook runs the goal's commands, which have time limits of their own. So can a prompt's /git-goal.
_SECONDS = {"start": 60, "prompt": 900, "request": 30, "tool": 30, "stop": 6 * 3600, "end": 3}
DESCRIPTION = "Set, show, pause, resume, complete or clear the goal (help lists the forms)"


LAUNCHED = "launched"
"""Ends the command of a hook that was given for one launch."""

Settings = dict[str, Any]
Edit = Callable[[Settings], None]


class Wiring:
    client: Client
    hook_file: str | None = None
    """The project's settings file that takes hooks."""
    installed_note = "In a session, type /git-goal help"

    def launch(self, args: Sequence[str], root: str, scratch: str) -> Launch:
        """The user's own command line, with our hooks for this launch."""
        raise NotImplementedError

    def read_activity(self, call: Call, since: float) -> Activity:
        raise NotImplementedError

    def activity(self, call: Call, since: float) -> Activity:
        try:
            return self.read_activity(call, since)
        except (OSError, *STRANGE_SHAPE):
            return Activity()

    def own_files(self) -> dict[str, str]:
        """The files that we write whole, by their paths in the project."""
        return {}

    def additions(self, root: str) -> dict[str, Edit]:
        """What installing changes in the project's settings files."""
        return {self.hook_file: self._add_hooks} if self.hook_file else {}

    def removals(self) -> dict[str, Edit]:
        return {self.hook_file: self._drop_hooks} if self.hook_file else {}

    def hook(self, event: str, command: str, seconds: int) -> Settings:
        return {"type": "command", "command": command, "timeout": seconds}

    def hook_groups(self, program: Sequence[str], *flags: str) -> dict[str, Settings]:
        """Our one group of hooks for each of the client's events."""
        groups = {}
        for event, name in self.client.events.items():
            # Clients read exit 2, and some a missing program too, as "block".
            command = f"{shlex.join([*program, 'hook', 'agent', self.client.name, event, *flags])} || true"
            matcher = {"matcher": "Bash|mcp__goal__.*"} if event == "tool" else {}
            groups[name] = {**matcher, "hooks": [self.hook(event, command, _SECONDS[event])]}
        return groups

    def _is_ours(self, hook: Settings) -> bool:
        return str(hook.get("command")).startswith(f"{INSTALLED[0]} hook agent {self.client.name} ")

    def _add_hooks(self, settings: Settings) -> None:
        for event, group in self.hook_groups(INSTALLED).items():
            groups = settings.setdefault("hooks", {}).setdefault(event, [])
            if not any(self._is_ours(hook) for each in groups for hook in each.get("hooks", ())):
                groups.append(group)

    def _drop_hooks(self, settings: Settings) -> None:
        hooks = settings.get("hooks", {})
        for event, groups in list(hooks.items()):
            for group in list(groups) if isinstance(groups, list) else ():
                theirs = [hook for hook in group.get("hooks", ()) if not self._is_ours(hook)]
                if theirs == group.get("hooks", []):
                    continue
                group["hooks"] = theirs
                if not theirs:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]


def wiring_of(name: str) -> Wiring:
    wiring: Wiring = import_module(f"{clients.__name__}.{clients.named(name).name}.interactive").WIRING
    return wiring
