"""Moving the user's branch, and the checkout that has it, on to the landed work."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from gitgoal.checkout.copies import Copies
from gitgoal.checkout.delta import carry
from gitgoal.git.branches import set_ref
from gitgoal.git.diff import changed_code
from gitgoal.git.objects import read_file
from gitgoal.git.repo import GitError, Repo
from gitgoal.git.rewrite import fast_forward
from gitgoal.git.snapshot import status_of, take_snapshot
from gitgoal.model.record import replace
from gitgoal.run.own_checkout.making import destination
from gitgoal.store.files import read_bytes
from gitgoal.store.local import RunWork
from gitgoal.workspace.leftovers import load_leftovers, untouched_leftovers
from gitgoal.workspace.workspace import Workspace


def move_branch(ws: Workspace, work: RunWork, target: Repo | None, onto: str, tip: str) -> None:
    if tip == onto:
        return
    if not target:
        set_ref(ws.home, destination(work), tip, onto)
        return
    there, incoming = ws.at(target.root), changed_code(target, onto, tip)
    with _leftovers_aside(there, incoming, _half_written(target, incoming, tip) if work.torn else set()):
        fast_forward(target, tip)


@contextmanager
def _leftovers_aside(ws: Workspace, incoming: Collection[str], torn: set[str]) -> Iterator[None]:
    """What the goal's commands wrote in the user's checkout must not stand in the way. It is copied first."""
    paths = load_leftovers(ws).keys() & incoming
    paths = torn | (paths and paths & untouched_leftovers(ws, take_snapshot(ws.repo)))
    copies = Copies(ws.local)
    written = copies.capture(ws.repo, ws.repo.commit_id(), paths) if paths else None
    if written:
        carry(ws, written, replace(written, files={}), ws.repo)
    try:
        yield
    except GitError:
        copies.put(written.files if written else {}, ws.repo.root)
        raise


def _half_written(repo: Repo, incoming: Collection[str], tip: str) -> set[str]:
    """The files that hold just the start of their version in `tip`, as a full disk leaves them."""
    status = status_of(repo)
    found = {
        path: read_bytes(f"{repo.root}/{path}")
        for path in (status.modified | status.untracked) & set(incoming)
    }
    return {
        path
        for path, part in found.items()
        if part is not None and (read_file(repo, f"{tip}:{path}") or b"").startswith(part)
    }
