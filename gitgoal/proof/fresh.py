"""Measuring exactly some code, in a fresh checkout."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from gitgoal.checkout.checkout import temporary_checkout
from gitgoal.checkout.copies import Copies, Kind, kind_of, put_state
from gitgoal.checkout.delta import write_versions
from gitgoal.checkout.environment import checkout_environment
from gitgoal.checkout.ignored import small_ignored_files
from gitgoal.git.repo import Repo
from gitgoal.measure.auditor import Auditor, Measurement, Watcher
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.status import SATISFIED
from gitgoal.store.local import CodeState
from gitgoal.workspace.workspace import Workspace


class Measuring(NamedTuple):
    watcher: Watcher
    should_stop: Callable[[], str | None] = lambda: None
    own_ignored: Collection[str] | None = None
    """In place: the ignored files that were there before the agent."""

    def auditor(self, repo: Repo) -> Auditor:
        return Auditor(repo, watcher=self.watcher, should_stop=self.should_stop)


def unmet_afresh(ws: Workspace, goal: Goal, code: CodeState, measure: Measuring) -> list[str]:
    """The key results that a fresh checkout of exactly `code` does not satisfy."""
    key_results = [kr for kr in goal.key_results if kr.command]
    if not key_results or not code.commit:
        return []
    measured = measure_afresh(ws, key_results, code, measure)
    return [kr.id for kr in key_results if measured[kr].result["state"] != SATISFIED]


def measure_afresh(
    ws: Workspace,
    key_results: Sequence[KeyResult],
    code: CodeState,
    measure: Measuring,
    overlay: Mapping[str, bytes | None] = {},
) -> dict[KeyResult, Measurement]:
    """It shares the dependencies of `ws`, and of the ignored files has only the user's own."""
    with temporary_checkout(ws, code.commit or "HEAD") as fresh:
        root, copies = fresh.repo.root, Copies(ws.local)
        fresh.repo.variables = checkout_environment(ws.home, root)
        fresh.prepare()
        if not fresh.setup and (ws.apart or measure.own_ignored is not None):
            own = small_ignored_files(ws.home) if measure.own_ignored is None else measure.own_ignored
            copies.put(dict.fromkeys(fresh.ignored.small), root)
            copies.put(copies.capture(ws.home, None, own).files, root)
        put_state(copies, code, fresh.repo)
        kinds: dict[str, Kind] = {path: "x" if kind_of(f"{root}/{path}") == "x" else "f" for path in overlay}
        write_versions(
            root, {path: None if text is None else (kinds[path], text) for path, text in overlay.items()}
        )
        measure.watcher.moved_to("a fresh checkout")
        measured = measure.auditor(fresh.repo).measure_all(key_results)
        measure.watcher.moved_to("")
    return measured
