"""Everything that we keep under `.git/goal/`, and its types. None of it is ever committed or pushed."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from gitgoal.model.event import Result
from gitgoal.model.record import Record
from gitgoal.model.status import Outcome
from gitgoal.store.tables import Folder, Journal, Table

DEFAULT_RETRIES = 2


class PinRecord(Record):
    goal: dict[str, Any]
    """As `definition_of` gives it."""
    path: str
    holders: Sequence[str] = ()
    files: Mapping[str, str] = {}
    """The content id of each guarded file."""
    events: Mapping[str, str] = {}
    """The digest of each event."""


class Run(Record):
    goal: str
    root: str
    agent: str
    started: float
    job: str | None = None


class SavedSession(Record):
    """A headless client's session, to be resumed in the goal's next turn."""

    agent: str
    created: float | None
    session: str
    totals: Mapping[str, float] = {}


class TurnMark(TypedDict):
    """Where a turn in an attached session began."""

    since: float
    started: float
    after: str
    events: int


class Session(Record):
    id: str
    client: str = ""
    root: str = ""
    """The worktree that it was attached in, or else last seen in."""
    goal: str | None = None
    attached: bool = False
    """Whether a person set it to work on `goal`. If not, it is only reminded."""
    unstarted: bool = False
    """Attached, and no prompt has come since."""
    seen: float = 0
    """When a hook last heard from it."""
    told: str | None = None
    """The goal that its history last showed it."""
    prompt: str = ""
    """How the latest prompt began, where that tells the main agent's requests from a subagent's."""
    tree: str = ""
    """The code as the last audit saw it."""
    turn: TurnMark | None = None
    stretch: Sequence[float] = (0, 0)
    """The turns and seconds spent since the person last spoke."""
    queued: Mapping[str, str] | None = None
    """The goals that the person queued from this session, with their seals."""
    scheduled: Sequence[str] = ()
    """Prompts that the agent has scheduled for itself, and that would pass for the person's commands."""

    @property
    def holder(self) -> str:
        return f"session:{self.id}"


class Launched(Record):
    """What `git goal agent` leaves for the sessions of the client that it starts."""

    client: str
    goal: str | None
    named: bool
    sessions: Sequence[str] = ()


class Job(Record):
    id: str
    goal: str
    root: str
    branch: str | None = None
    cron: str = ""
    retries: int = DEFAULT_RETRIES
    flags: Mapping[str, Any] = {}
    """The options of `continue`."""
    args: Sequence[str] = ()
    """What follows `--`."""
    path: str | None = None
    """PATH, the only variable that a job keeps."""
    seal: str | None = None
    """Stands in for the pin of a job that was only printed."""

    @property
    def holder(self) -> str:
        return f"schedule:{self.id}"


class Firings(Record):
    last_run: float | None = None
    outcome: Outcome | None = None
    reason: str | None = None
    failures: int = 0
    """Failed tries in the last run."""
    total_failures: int = 0
    skipped: str | None = None
    """Why the newest firing did nothing, if it did nothing."""


class Backfilled(Record):
    """A commit that was measured and is not yet recorded."""

    commit: str
    tree: str
    results: dict[str, Result]
    setup: str | None


class Local:
    """As one worktree sees it. Some is that worktree's own, and the rest is shared by the whole clone."""

    def __init__(self, git_dir: str, common_dir: str) -> None:
        self.own = own = Folder(git_dir)
        self.shared = shared = own if common_dir == git_dir else Folder(common_dir)

        self.pending = Journal(own, "pending", dict[str, str | None])
        """The digest of each file that we wrote and have yet to commit."""
        self.pins = Table(own, "pins", PinRecord)
        self.pinned_events = Journal(own, "pins", tuple[str, str])
        """The name and digest of each event that we wrote since the pin was saved."""
        self.seals = Table(own, "queue", dict[str, str])
        """Of each queued goal, as a person left it."""
        self.leftovers = Table(own, "leftovers", dict[str, str])
        self.conversations = Table(own, "conversations", SavedSession)
        self.backfilled = Journal(own, "backfill", Backfilled)
        self.commit_template = Table(own, "commit-template", str)
        self.isolated = Table(own, "isolated", str)
        self.set_up = Table(own, "set-up", str)
        self.trial = Table(own, "trial", tuple[str, str])

        self.ledger = Journal(shared, "ledger", tuple[float | None, str, dict[str, float]])
        """A goal's time of creation, a turn's id, and what that has spent."""
        self.runs = Table(shared, "runs", Run)
        self.worktrees = Table(shared, "worktrees", str)
        self.checkouts = Table(shared, "checkouts", str)
        """The folder of each temporary checkout."""
        self.outputs = Table(shared, "output", dict[str, str])
        self.sessions = Table(shared, "sessions", Session)
        self.launches = Table(shared, "launches", Launched)
        self.jobs = Table(shared, "schedules", Job)
        self.firings = Table(shared, "firings", Firings)

    @property
    def cache(self) -> str:
        return self.own.path("cache")

    @property
    def write_lock(self) -> str:
        return self.own.path("write.lock")

    def run_lock(self, name: str) -> str:
        return self.shared.path(f"runs/{name}.lock")

    def checkout_lock(self, name: str) -> str:
        return self.shared.path(f"checkouts/{name}.lock")

    def transcripts(self, goal_id: str) -> str:
        return self.shared.path(f"transcripts/{goal_id}")

    def job_log(self, job_id: str) -> str:
        return self.shared.path(f"firings/{job_id}.log")

    def draft(self, name: str) -> str:
        return self.own.path(f"drafts/{name}")

    def page_file(self, name: str) -> str:
        return self.own.path(f"web/{name}")
