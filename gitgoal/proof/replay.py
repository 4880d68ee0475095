"""The new code under the start's yardstick, as the files that must be laid over it."""

import os
import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from gitgoal.git.objects import read_file
from gitgoal.git.repo import Repo
from gitgoal.guard.yardstick import BENCHMARKS, SCRIPTS, SETTINGS, SHARED, TESTS
from gitgoal.measure.runners.script import script_of
from gitgoal.model.goal import KeyResult
from gitgoal.proof.parts import with_old_part
from gitgoal.proof.suppressions import TOOLS, without_new_suppressions
from gitgoal.store.files import read_bytes

_RUNS_TESTS = re.compile(r"test(?! +[-!\"'$])|spec\b|check|compare|verify")
_RUN = (
    r"(?:^|[;&|(\n]|\b(?:python[\d.]*|node|bun|deno|ruby|perl|(?:ba|z)?sh|run|source))\s*(?:-\w+\s+)*(?:\./)?"
)
_MOST_MOVES = 50


class Overlay(NamedTuple):
    files: dict[str, bytes | None]
    """None removes the file."""
    yardstick: list[str]
    silenced: list[str]


class Changes:
    """`old_blobs` has each changed file's blob at the start, or None if it is new."""

    def __init__(self, repo: Repo, old_blobs: Mapping[str, str | None]) -> None:
        self._repo, self._blobs = repo, old_blobs
        self.added = {path for path, blob in old_blobs.items() if not blob}
        self._removed = {path for path in old_blobs if not os.path.lexists(f"{repo.root}/{path}")}

    def _old(self, path: str) -> bytes | None:
        blob = self._blobs[path]
        return read_file(self._repo, blob) if blob else None

    def _new(self, path: str) -> bytes | None:
        full = f"{self._repo.root}/{path}"
        return read_bytes(full) if os.path.isfile(full) and not os.path.islink(full) else None

    def overlay(self, kr: KeyResult, *, ran_tests: bool, replay: bool = True) -> Overlay:
        """Where tests are the work, as for coverage or lint, only scripts and settings are put back."""
        command = kr.command or ""
        script = script_of(command, self._repo.root)
        tests = bool(kr.check) and "fail-under" not in script
        tests = tests and (ran_tests or bool(_RUNS_TESTS.search(script) and not TOOLS.search(command)))
        overlay = Overlay({}, [], [])
        for path in sorted(self._blobs):
            whole = self._is_whole_yardstick(path, script, tests and (ran_tests or path not in command))
            if whole and replay:
                self._put_back(overlay, path)
            elif (new := self._new(path)) is not None and b"\0" not in new:
                self._mend(overlay, path, os.fsdecode(new), script, tests, replay)
        if overlay.yardstick:
            self._follow_moves(overlay)
        return overlay

    def _is_whole_yardstick(self, path: str, script: str, tests: bool) -> bool:
        if SHARED.search(path):
            return False
        run = SCRIPTS.search(path) and re.search(rf"{_RUN}{re.escape(path)}(?![\w.])", script)
        benchmark = BENCHMARKS.search(path) and "bench" in script
        return bool(run or benchmark or SETTINGS.search(path) or (tests and TESTS.search(path)))

    def _put_back(self, overlay: Overlay, path: str) -> None:
        """A new test stays. New settings go."""
        old = self._old(path)
        if old is not None or (path in self.added and SETTINGS.search(path)):
            overlay.files[path] = old
            overlay.yardstick.append(path)

    def _mend(self, overlay: Overlay, path: str, new: str, script: str, tests: bool, replay: bool) -> None:
        content = self._old(path)
        if content is None and path not in self.added:
            return
        old, text = os.fsdecode(content or b""), new
        if replay and (old or path.endswith(("pyproject.toml", "setup.cfg"))):
            text = with_old_part(path, old, new, script, tests=tests)
        if text != new:
            overlay.yardstick.append(path)
        if TOOLS.search(script) and (bare := without_new_suppressions(old, text)) != text:
            overlay.silenced.append(path)
            text = bare
        if text != new:
            overlay.files[path] = os.fsencode(text)

    def _follow_moves(self, overlay: Overlay) -> None:
        """The start's tests find moved source under its old name, and a moved test does not run twice."""
        for path in sorted(self._removed)[:_MOST_MOVES]:
            if moved := self._moved_to(path, self.added):
                if path in overlay.files:
                    overlay.files[moved] = None
                else:
                    overlay.files[path] = overlay.files.get(moved) or self._new(moved)

    def _moved_to(self, path: str, added: Collection[str]) -> str | None:
        old = (self._old(path) or b"").splitlines()
        alike = [each for each in sorted(added) if os.path.splitext(each)[1] == os.path.splitext(path)[1]]
        alike = [each for each in alike if bool(TESTS.search(each)) == bool(TESTS.search(path))]
        scores = {
            each: SequenceMatcher(None, old, (self._new(each) or b"").splitlines()).ratio()
            for each in alike[:_MOST_MOVES]
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if old and best and scores[best] >= 0.5 else None
