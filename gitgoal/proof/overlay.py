"""The new code under the start's yardstick, as the files that must be laid over it."""

import os
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from gitgoal.guard.changes import Changes
from gitgoal.guard.file_kinds import SHARED, SOURCE, TESTS
from gitgoal.model.goal import Goal
from gitgoal.proof.parts import with_old_inline_tests, with_old_part
from gitgoal.proof.renames import Renames
from gitgoal.proof.suppressions import Suppressions, with_failing_exits
from gitgoal.proof.yardstick import Role, Yardstick


class Overlay(NamedTuple):
    files: dict[str, bytes | None]
    """None removes the file."""
    yardstick: list[str]
    silenced: list[str]
    exits: list[str]


class Overlays:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    @cached_property
    def _renames(self) -> Renames:
        return Renames(self._changes)

    @cached_property
    def _suppressions(self) -> Suppressions:
        return Suppressions(self._changes.texts(path) for path in self._changes.paths if SOURCE.search(path))

    def of(
        self, yardstick: Yardstick, roles: Collection[Role], *, without_new_tests: bool = False
    ) -> Overlay:
        """Files that have one of `roles` are put back, and new suppressions and exits are taken out."""
        overlay = Overlay({}, [], [], [])
        for path in self._changes.paths:
            role = yardstick.role(path) if roles else None
            put_back = role in roles and self._put_back(overlay, path, yardstick, without_new_tests)
            if not put_back and (SOURCE.search(path) or SHARED.search(path)):
                self._mend(overlay, path, yardstick, roles)
        for path, moved in self._renames.files.items() if overlay.yardstick else ():
            if path in overlay.files and path.endswith(".go"):
                overlay.files[moved] = overlay.files.pop(path)  # It must be beside its package.
            elif path in overlay.files:
                if TESTS.search(moved):
                    overlay.files[moved] = None  # A moved test does not run twice.
            elif not path.endswith((".go", ".rs")):  # These find a file by its package, not by its name.
                overlay.files[path] = overlay.files.get(moved) or self._changes.new(moved)
        return overlay

    def _put_back(self, overlay: Overlay, path: str, yardstick: Yardstick, without_new_tests: bool) -> bool:
        changes = self._changes
        old, (text, new) = changes.old(path), changes.texts(path)
        if path in changes.added:
            is_asked_for = os.path.splitext(os.path.basename(path))[0] in yardstick.script
            goes = yardstick.is_setting(path) or (
                without_new_tests and SOURCE.search(path) and not is_asked_for
            )
            if not goes or not new.strip():
                return False
            old = b"" if path.endswith(".rs") else None  # A `mod` line may name it.
        elif old is None:
            return False
        elif text and SOURCE.search(path):
            old = os.fsencode(self._renames.followed(path, text))
        if old != changes.new(path):
            overlay.files[path] = old
            overlay.yardstick.append(path)
        return True

    def _mend(self, overlay: Overlay, path: str, yardstick: Yardstick, roles: Collection[Role]) -> None:
        changes = self._changes
        old, text = changes.texts(path)
        if path in changes.removed or (changes.old(path) is None and path not in changes.added):
            return

        def take(mended: str, noted_in: list[str]) -> None:
            nonlocal text
            if mended != text:
                text, overlay.files[path] = mended, os.fsencode(mended)
                noted_in.append(path)

        if SHARED.search(path):
            if "tool" in roles and (old or path.endswith((".toml", ".cfg"))):
                take(with_old_part(path, old, text, yardstick.measuring_recipes()), overlay.yardstick)
            return
        if "test" in roles and old and (">>>" in old or not path.endswith(".py")):
            was = self._renames.followed(path, old)
            take(with_old_inline_tests(path, was, text), overlay.yardstick)
        if yardstick.may_be_silenced:
            take(self._suppressions.without_new(old, text), overlay.silenced)
        if not yardstick.reports_tests and yardstick.loads(path):
            take(with_failing_exits(old, text), overlay.exits)


def changed_yardstick(changes: Changes, goal: Goal) -> list[str]:
    """The files of the start that the replay would put back, in whole or in part."""
    overlays, found = Overlays(changes), set[str]()
    for kr in {kr.command: kr for kr in goal.key_results if kr.command and goal.protect != ()}.values():
        yardstick = Yardstick(changes, goal, kr, reports_tests=False, gained=False)
        found.update(overlays.of(yardstick, yardstick.roles).yardstick)
    return sorted(found - changes.added)
