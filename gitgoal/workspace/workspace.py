"""One worktree's goals, as one caller sees them. Every operation takes this."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

from gitgoal.git.repo import Repo
from gitgoal.model.errors import FileError, GoalError, Problem
from gitgoal.model.event import Event
from gitgoal.model.goal import Goal
from gitgoal.model.state import GoalState, project
from gitgoal.store.cache import Cache
from gitgoal.store.goals import Store
from gitgoal.store.ledger import Ledger
from gitgoal.store.local import Local
from gitgoal.store.settings import Settings
from gitgoal.store.sources import Worktree
from gitgoal.workspace.caller import Caller
from gitgoal.workspace.runs import Runs

if TYPE_CHECKING:
    from gitgoal.clients.adapter import Adapter
    from gitgoal.store.index import Index


class Workspace:
    def __init__(self, repo: Repo, caller: Caller, *, commit: bool = True, verify: bool = True) -> None:
        self.repo = repo
        self.caller = caller
        self.commit = commit
        self.verify = verify
        self.stand_in_judge: Adapter | None = None
        """The judge where `goal.judge` names none: the client of a run that asked for one."""
        self.local = Local(repo.git_dir, repo.common_dir)
        self.files = Worktree(repo.root)
        self.store = Store(self.files, Cache(self.local.cache))
        self.ledger = Ledger(self.local)
        self.runs = Runs(self.local, repo.root)
        self.paths: dict[str, str] = {}
        """The file of each goal that has been looked up."""
        self.warnings: list[str] = []
        self.problems: list[Problem] = []
        """Files that could not be read. The front end must report these."""

    @classmethod
    def open(cls, folder: str | None = None, *, commit: bool = True, verify: bool = True) -> "Workspace":
        return cls(Repo.discover(folder), Caller.from_environment(), commit=commit, verify=verify)

    def at(self, folder: str) -> "Workspace":
        """The same caller in another worktree."""
        other = Workspace(Repo.discover(folder), self.caller, commit=self.commit, verify=self.verify)
        other.warnings = self.warnings
        return other

    @cached_property
    def settings(self) -> Settings:
        try:
            return self.store.settings()
        except FileError as error:
            self.report([error.problem])
            return Settings()

    def report(self, problems: Sequence[Problem]) -> None:
        self.problems[:] = dict.fromkeys([*self.problems, *problems])

    def lock(self) -> AbstractContextManager[None]:
        """Hold this from reading a goal until changing it."""
        from gitgoal.store.lock import lock_at

        return lock_at(self.local.write_lock)

    def index(self) -> "Index":
        from gitgoal.store.index import Index

        return Index(self.store)

    def load(self, path: str) -> GoalState:
        goal = self.store.goal(path)
        self.paths[goal.id] = path
        return self.state_of(goal)

    def reload(self, state: GoalState) -> GoalState:
        return self.load(self.paths[state.id])

    def state_of(self, goal: Goal) -> GoalState:
        """Project a definition, perhaps a pinned one, over the log on disk."""
        state = self.store.state(goal, self.ledger.turns(goal))
        self.report(state.errors)
        killed = self.runs.killed(goal.id) if state.status == "active" else None
        return state._replace(status="paused", reason=killed) if killed else state

    def with_events(self, state: GoalState, *events: Event) -> GoalState:
        """How the goal would stand with these events added."""
        return project(state.goal, [*state.log, *events], self.ledger.turns(state.goal), state.errors)

    def pinned_ids(self) -> list[str]:
        return self.local.pins.names()

    def refuse_agent(self, action: str) -> None:
        if self.caller.agent:
            raise GoalError(f"an agent cannot {action}", "Ask the user to do it in their own terminal.")

    def refuse_pinned_agent(self, action: str, goal_id: str | None = None) -> None:
        """Refuse an agent in a run or an attached session, or one that names a pinned goal."""
        if not self.caller.agent:
            return
        pins = self.local.pins.all()
        attached = any(holder.startswith("session:") for pin in pins.values() for holder in pin.holders)
        if self.caller.run or attached or goal_id in pins:
            raise GoalError(
                f"an agent working on a pinned goal cannot {action}",
                'If the goal is wrong, say why: git goal block --needs-input --reason "..."',
            )
