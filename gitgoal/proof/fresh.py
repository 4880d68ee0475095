"""Measuring exactly some code, in a fresh checkout."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from gitgoal.checkout.checkout import SetupFailed, names_checkout, temporary_checkout
from gitgoal.checkout.copies import Copies, Kind, kind_of, put_state
from gitgoal.checkout.delta import write_versions
from gitgoal.checkout.environment import checkout_environment
from gitgoal.checkout.ignored import small_ignored_files
from gitgoal.git.repo import GitError, Repo
from gitgoal.git.snapshot import Snapshot
from gitgoal.measure.auditor import Auditor, Measurement, Watcher
from gitgoal.model.goal import KeyResult
from gitgoal.store.local import CodeState
from gitgoal.workspace.leftovers import load_leftovers, uncommitted
from gitgoal.workspace.workspace import Workspace


class Measuring(NamedTuple):
    watcher: Watcher
    should_stop: Callable[[], str | None] = lambda: None

    def auditor(self, repo: Repo) -> Auditor:
        return Auditor(repo, watcher=self.watcher, should_stop=self.should_stop)


class Candidate(NamedTuple):
    """The code that is to be proved."""

    code: CodeState
    left_out: Mapping[str, str] = {}
    """The files of the work that will not land, and why."""
    ignored: Collection[str] | None = None
    """The ignored files that are the user's own, where others are beside them."""
    portable: bool = False
    """Whether the commands are known to work in another checkout."""


def candidate_of(ws: Workspace, now: Snapshot, left_out: Mapping[str, str] = {}) -> Candidate:
    modified, untracked = uncommitted(now, load_leftovers(ws))
    paths = {*modified, *untracked, *now.overlooked} - left_out.keys()
    return Candidate(Copies(ws.local).capture(ws.repo, now.commit, paths), left_out)


def why_not_afresh(ws: Workspace, commit: str | None, key_results: Sequence[KeyResult]) -> str | None:
    if any(names_checkout(ws.home, kr.command or "") for kr in key_results):
        return "a command spells out the checkout's path"
    return None if commit else "there is no commit to check out"


def measure_afresh(
    ws: Workspace,
    key_results: Sequence[KeyResult],
    candidate: Candidate,
    measure: Measuring,
    overlay: Mapping[str, bytes | None] = {},
) -> dict[KeyResult, Measurement] | None:
    """With the dependencies of `ws`, and only the user's ignored files. None if it cannot be made."""
    try:
        with temporary_checkout(ws, candidate.code.commit or "HEAD") as fresh:
            root, copies = fresh.repo.root, Copies(ws.local)
            fresh.repo.variables = checkout_environment(ws.home, root)
            fresh.prepare()
            if not fresh.setup and (ws.apart or candidate.ignored is not None):
                own = small_ignored_files(ws.home) if candidate.ignored is None else candidate.ignored
                copies.put(dict.fromkeys(fresh.ignored.small), root)
                copies.put(copies.capture(ws.home, None, own).files, root)
            put_state(copies, candidate.code, fresh.repo)
            write_versions(
                root,
                {path: None if text is None else (_kind(root, path), text) for path, text in overlay.items()},
            )
            measure.watcher.moved_to("a fresh checkout")
            try:
                return measure.auditor(fresh.repo).measure_all(key_results)
            finally:
                measure.watcher.moved_to("")
    except (GitError, SetupFailed, PermissionError) as error:
        ws.warnings.append(f"the proof could not make a fresh checkout: {error}")
        return None


def _kind(root: str, path: str) -> Kind:
    """A script that was deleted must run again."""
    return "f" if kind_of(f"{root}/{path}") == "f" else "x"
