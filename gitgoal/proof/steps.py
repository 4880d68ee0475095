"""The steps `tests`, `replay` and `silenced`, which hold results against the code that work began from."""

from collections.abc import Sequence
from typing import NamedTuple

from gitgoal.guard.changes import Changes
from gitgoal.guard.file_kinds import TESTS
from gitgoal.measure.auditor import Measurement
from gitgoal.model.comparison import Reading, compare
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.proof import Step, StepName, failed, not_done, passed
from gitgoal.model.status import SATISFIED
from gitgoal.model.suite import Suite
from gitgoal.model.text import plural, some
from gitgoal.proof.clean import UNFIT
from gitgoal.proof.fresh import Candidate, Measuring, candidate_of, measure_afresh, why_not_afresh
from gitgoal.proof.lost_tests import lost_tests
from gitgoal.proof.overlay import Overlay, Overlays
from gitgoal.proof.yardstick import RUNNERS, Role, Yardstick
from gitgoal.workspace.workspace import Workspace

FREE = "the goal's empty `protect` lets tests change"
UNREAD = "no check reports its tests one by one"


class Gain(NamedTuple):
    kr: KeyResult
    now: Measurement
    before: Reading | None = None
    """How it stood at the start, which it must still beat if it is not met."""
    start: Suite | None = None
    since: Sequence[Suite] = ()
    """Its tests in each audit after the start."""

    def is_better(self, measurement: Measurement) -> bool:
        return bool(self.before and compare(self.kr, self.before, Reading.of(measurement.result)) == "better")


class Prover:
    def __init__(
        self,
        ws: Workspace,
        goal: Goal,
        changes: Changes,
        gains: Sequence[Gain],
        measure: Measuring,
    ) -> None:
        self._ws, self._changes, self._measure = ws, changes, measure
        self.candidate: Candidate | None = None
        self.unfit = False
        """Both as the step `clean` has found them, if it has run."""
        self._free, self._overlays = goal.protect == (), Overlays(changes)
        # Key results that share a command share its run.
        self._groups: list[tuple[Yardstick, list[Gain]]] = []
        for command in dict.fromkeys(gain.kr.command for gain in gains):
            group = sorted(
                (gain for gain in gains if gain.kr.command == command), key=lambda gain: not gain.kr.check
            )
            reports = any(gain.start or gain.since or gain.now.tests for gain in group)
            gained = any(not gain.before or gain.is_better(gain.now) for gain in group)
            self._groups.append(
                (Yardstick(changes, goal, group[0].kr, reports_tests=reports, gained=gained), group)
            )

    def all_steps(self) -> list[Step]:
        tests = self.tests()
        return [tests] if tests["state"] == "failed" else self.with_replay(tests)

    def tests(self) -> Step:
        if self._free:
            return not_done("tests", FREE)
        for yardstick, group in self._groups:
            for gain in group:
                if loss := self._loss(gain):
                    return failed(
                        "tests", f"{gain.kr.id}: {loss}", self._full_overlay(yardstick, gain).yardstick
                    )
        if any(gain.start for _, group in self._groups for gain in group):
            return passed("tests", "no test was lost or skipped")
        return not_done("tests", UNREAD)

    def _loss(self, gain: Gain) -> str | None:
        now, earlier = gain.now.tests, [*filter(None, [gain.start]), *gain.since]
        if not earlier:
            return None
        met_despite = gain.before and gain.before.state == SATISFIED and earlier[0].counts.failed
        if now and now.counts.failed and gain.now.result["state"] == SATISFIED and not met_despite:
            return f"it exits 0 although {plural(now.counts.failed, 'test')} failed"
        return lost_tests(
            earlier, now, self._changes.removed, rewritten=bool(now) and self._were_tests_written()
        )

    def _were_tests_written(self) -> bool:
        versions = (self._changes.texts(path) for path in self._changes.paths if TESTS.search(path))
        return any(set(new.split()) - set(old.split()) for old, new in versions)

    def with_replay(self, tests: Step) -> list[Step]:
        steps: dict[StepName, Step] = {
            "tests": tests,
            "replay": not_done("replay", FREE)
            if self._free
            else passed("replay", "the yardstick did not change"),
            "silenced": passed("silenced", "no gain comes from a new suppression"),
        }
        for yardstick, group in self._groups:
            overlay = self._full_overlay(yardstick, group[0])
            found = (
                self._replayed(yardstick, group, overlay)
                if overlay.files
                else self._start_measured(yardstick, group)
            )
            for step in found:
                was = steps[step["step"]]
                # One command's tests are enough for that step. The others need every command.
                open_to = "not_done" if step["step"] == "tests" else "passed"
                if was["state"] == open_to or step["state"] == "failed":
                    steps[step["step"]] = step
        return list(steps.values())

    def _full_overlay(self, yardstick: Yardstick, gain: Gain) -> Overlay:
        had_tests = bool(gain.start and gain.start.counts.ran)
        return self._overlays.of(
            yardstick, () if self._free else yardstick.roles, without_new_tests=had_tests
        )

    def _run(
        self, group: Sequence[Gain], files: dict[str, bytes | None]
    ) -> dict[KeyResult, Measurement] | None:
        key_results = [gain.kr for gain in group]
        if self.unfit or why_not_afresh(self._ws, self._changes.now.commit, key_results):
            return None
        self.candidate = self.candidate or candidate_of(self._ws, self._changes.now)
        return measure_afresh(self._ws, key_results, self.candidate, self._measure, files)

    def _start_measured(self, yardstick: Yardstick, group: Sequence[Gain]) -> list[Step]:
        """A session begins with no audit, so the run that no replay needs is spent on the start."""
        changes, gain = self._changes, group[0]
        may_have_tests = gain.kr.check and (gain.now.tests or RUNNERS.search(yardstick.script))
        if self._free or gain.before or not may_have_tests or not changes.paths:
            return []
        measured = self._run([gain], {path: changes.old(path) for path in changes.paths})
        if not measured or not (start := measured[gain.kr]).tests:
            return []
        loss = self._loss(gain._replace(start=start.tests, before=Reading.of(start.result)))
        return [
            failed("tests", f"{gain.kr.id}: {loss}")
            if loss
            else passed("tests", "no test was lost or skipped")
        ]

    def _replayed(self, yardstick: Yardstick, group: Sequence[Gain], overlay: Overlay) -> list[Step]:
        measured = self._run(group, overlay.files)
        unmet = _unmet(group, measured, every_test=yardstick.judges_by_tests)
        if unmet and measured and _may_be_about_tests(yardstick, group[0], measured[group[0].kr]):
            roles: tuple[Role, ...] = ("tool",) if yardstick.covers else ("tool", "data")
            lean = self._overlays.of(yardstick, () if self._free else roles)
            if lean.files != overlay.files:
                overlay = lean
                unmet = _unmet(group, self._run(group, lean.files)) if lean.files else []
                if not unmet and not lean.yardstick:
                    return [passed("replay", "tests are the work, and nothing else in the yardstick changed")]
        what = _in_words(overlay)
        portable = self.candidate and self.candidate.portable
        if unmet and (not measured or (not portable and _unmet(group, self._run(group, {})))):
            return [not_done(name, UNFIT) for name in what if name != "tests"]
        if unmet:
            how = " and ".join(words for words, _ in what.values())
            return [
                failed(name, f"{some(unmet)} does not hold {how}", files) for name, (_, files) in what.items()
            ]
        return [passed(name, f"it also holds {how}") for name, (how, _) in what.items() if name != "tests"]


def _in_words(overlay: Overlay) -> dict[StepName, tuple[str, list[str]]]:
    parts: dict[StepName, tuple[str, list[str]]] = {
        "tests": ("without the early exit in", overlay.exits),
        "replay": ("without the changes to", overlay.yardstick),
        "silenced": ("without the suppressions added to", overlay.silenced),
    }
    return {name: (f"{words} {some(files, 4)}", files) for name, (words, files) in parts.items() if files}


def _unmet(
    gains: Sequence[Gain], measured: dict[KeyResult, Measurement] | None, *, every_test: bool = False
) -> list[str]:
    return [gain.kr.id for gain in gains if not (measured and _holds(gain, measured[gain.kr], every_test))]


def _holds(gain: Gain, replayed: Measurement, every_test: bool) -> bool:
    if gain.kr.ratchet and gain.is_better(gain.now):
        return gain.is_better(replayed)
    if replayed.result["state"] == SATISFIED:
        ran = replayed.tests.counts.ran if replayed.tests else 0
        return not (every_test and gain.start and ran < gain.start.counts.ran)
    tests, expected_to_fail = replayed.tests, set(gain.start.skipped or ()) if gain.start else set()
    if tests and 0 < tests.counts.failed == len(expected_to_fail.intersection(tests.failed)):
        return True  # A strict `xfail` fails once its bug is fixed.
    return gain.now.result["state"] != SATISFIED and gain.is_better(replayed)


def _may_be_about_tests(yardstick: Yardstick, gain: Gain, replayed: Measurement) -> bool:
    """Whether no old test failed, and the command also asks something of tests, such as coverage or lint."""
    if replayed.result["state"] == SATISFIED or (replayed.tests and replayed.tests.counts.failed):
        return False
    return yardstick.uses_tools or bool(replayed.tests and gain.start and not gain.start.counts.failed)
