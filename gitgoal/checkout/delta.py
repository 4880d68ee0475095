"""The difference between two states of the code: shown as a diff, or carried over to another checkout."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gitgoal.checkout.copies import Copies, Kind, inside_submodules, kind_of
from gitgoal.git.diff import changed_code, folder_diff, merged, parent_of
from gitgoal.git.objects import export_files
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import status_of
from gitgoal.model.errors import GoalError
from gitgoal.model.record import replace
from gitgoal.model.text import some
from gitgoal.store.files import Batch, remove, remove_scratch_files
from gitgoal.store.local import CodeState
from gitgoal.store.sources import Worktree
from gitgoal.workspace.workspace import Workspace

Version = tuple[Kind, bytes] | None


class Conflict(GoalError):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"it conflicts with other changes to {some(paths)}")


class Delta:
    """Both sides of each changed file, written out under `a/` and `b/` in a scratch folder."""

    def __init__(self, repo: Repo, copies: Copies, before: CodeState, after: CodeState, scratch: str) -> None:
        self._repo, self._copies, self._scratch = repo, copies, scratch
        same = {path for path, name in before.files.items() if after.files.get(path, ...) == name}
        ends = before.commit or parent_of(repo, None), after.commit or parent_of(repo, None)
        paths = {
            *before.files,
            *after.files,
            *(changed_code(repo, *ends) if ends[0] != ends[1] else ()),
        } - same
        submodules = {**after.commits, **before.commits}
        for side, state in (("a", before), ("b", after)):
            self._write_out(replace(state, commits={**submodules, "": "", **state.commits}), paths, side)
        self.paths = sorted(path for path in paths if self._side("a", path) != self._side("b", path))

    def _write_out(self, state: CodeState, paths: set[str], side: str) -> None:
        folder, committed = os.path.join(self._scratch, side), paths - state.files.keys()
        os.makedirs(folder)
        for prefix in sorted(state.commits, key=len, reverse=True):
            inside = {path for path in committed if path.startswith(prefix)}
            committed -= inside
            if inside and state.commits[prefix]:
                repo = Repo.discover(os.path.join(self._repo.root, prefix)) if prefix else self._repo
                names = [path.removeprefix(prefix) for path in inside]
                os.makedirs(os.path.join(folder, prefix), exist_ok=True)
                export_files(repo, state.commits[prefix], names, os.path.join(folder, prefix).rstrip("/"))
        self._copies.put({path: state.files[path] for path in paths & state.files.keys()}, folder)

    def _side(self, side: str, path: str) -> Version:
        return _version(os.path.join(self._scratch, side, path))

    def diff(self) -> str:
        return folder_diff(self._repo, self._scratch)

    def versions_in(self, root: str) -> list[int]:
        return [hash(_version(os.path.join(root, path))) for path in self.paths]

    def plan(self, root: str) -> dict[str, Version]:
        """What each file in `root` must become, merged with any changes that it has of its own."""
        planned, conflicts = {}, []
        for path in self.paths:
            full = os.path.join(root, path)
            old, new, theirs = self._side("a", path), self._side("b", path), _version(full)
            if theirs == new:
                continue
            if theirs == old:
                planned[path] = new
            elif theirs and old and theirs == _with_crlf(old):
                planned[path] = new and _with_crlf(new)  # `core.autocrlf` lets a clean file differ so.
            elif old and new and theirs and "l" not in (old[0], new[0], theirs[0]):
                text = merged(self._repo, full, *(os.path.join(self._scratch, side, path) for side in "ab"))
                planned[path] = (new[0] if old[0] == theirs[0] else theirs[0], text or b"")
                conflicts += [path] if text is None else []
            else:
                conflicts.append(path)
        conflicts += [path for path in planned if planned[path] and is_obstructed(root, path, planned)]
        if conflicts:
            raise Conflict(conflicts)
        return planned

    def where_dropped(self, root: str) -> dict[str, Version]:
        """The files in `root` with other changes but no part of this one, each with what fits merged in."""
        found: dict[str, Version] = {}
        for path in self.paths:
            full, (old, new) = os.path.join(root, path), (os.path.join(self._scratch, s, path) for s in "ab")
            now = _version(full)
            if not now or not {kind_of(each) for each in (full, old, new)} <= {"f", "x"}:
                continue
            text = merged(self._repo, full, old, new, ours_win=True)
            if text not in (None, now[1]) and merged(self._repo, full, new, old, ours_win=True) == now[1]:
                found[path] = now[0], text or b""
        return found


@contextmanager
def delta(ws: Workspace, before: CodeState, after: CodeState) -> Iterator[Delta]:
    with TemporaryDirectory(prefix="git-goal-") as scratch:
        yield Delta(ws.repo, Copies(ws.local), before, after, scratch)


def carry(ws: Workspace, before: CodeState, after: CodeState, target: Repo) -> list[str]:
    """Make the change in a user's checkout, whole or not at all. Returns the paths that it wrote.

    Any uncommitted version that it replaces is copied first.
    """
    with delta(ws, before, after) as change:
        while True:
            seen = change.versions_in(target.root)
            planned = change.plan(target.root)
            status = status_of(target, ["."]) if planned else None
            theirs = inside_submodules(target, status.modified | status.untracked) if status else []
            rescue(ws, target, planned.keys() & {*theirs, *before.files})
            # All that takes a while, and the user may have saved one of the files meanwhile.
            if not planned or change.versions_in(target.root) == seen:
                write_versions(target.root, planned)
                return list(planned)


def rescue(ws: Workspace, repo: Repo, paths: Collection[str]) -> None:
    copies = Copies(ws.local)
    files = copies.capture(repo, None, paths).files
    if any(files.values()):
        copies.rescue(files)


def write_versions(root: str, versions: Mapping[str, Version]) -> None:
    files, batch = Worktree(root), Batch()
    gone = [path for path, version in versions.items() if not version or version[0] == "l"]
    for path in gone:
        remove(os.path.join(root, path))
    files.remove_empty_folders(gone)
    for folder in {os.path.dirname(path) for path in versions}:
        remove_scratch_files(os.path.join(root, folder))  # Of an earlier try that was killed.
    for path, version in versions.items():
        if version and version[0] != "l":
            batch.put(os.path.join(root, path), version[1])
    batch.apply()
    for path, version in versions.items():
        full = os.path.join(root, path)
        if version and version[0] == "l":
            os.makedirs(os.path.dirname(full), exist_ok=True)
            os.symlink(os.fsdecode(version[1]), full)
        elif version and kind_of(full) != version[0]:
            mode = os.stat(full).st_mode
            os.chmod(full, mode | (mode & 0o444) >> 2 if version[0] == "x" else mode & ~0o111)


def _with_crlf(version: tuple[Kind, bytes]) -> Version:
    return version[0], version[1].replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def _version(full: str) -> Version:
    kind = kind_of(full)
    if kind == "l":
        return kind, os.fsencode(os.readlink(full))
    return (kind, Path(full).read_bytes()) if kind else None


def is_obstructed(root: str, path: str, planned: Mapping[str, Version]) -> bool:
    """Whether a file or link that stays is where a folder must be, or the other way round."""
    folders = [path[:at] for at, character in enumerate(path) if character == "/"]
    if any(
        kind_of(os.path.join(root, folder)) and planned.get(folder, ...) is not None for folder in folders
    ):
        return True
    full = os.path.join(root, path)
    inside = (os.path.join(top, name) for top, _, names in os.walk(full) for name in names)
    return not kind_of(full) and any(
        planned.get(os.path.relpath(each, root), ...) is not None for each in inside
    )
