"""The audit: running a goal's commands and reading their verdicts."""

import re
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from gitgoal.git.repo import Repo
from gitgoal.measure.numbers import read_number
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.event import Result
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.status import SATISFIED, UNKNOWN, UNSATISFIED
from gitgoal.model.suite import Suite
from gitgoal.model.values import format_duration, tidy
from gitgoal.process import MAX_CAPTURE, TIMED_OUT, Finished, run_process, shell, time_limit


class Interrupted(GoalError):
    """The audit was told to stop, so it has no verdict."""


class Measurement(NamedTuple):
    result: Result
    output: str
    missing_tool: str | None = None
    tests: Suite | None = None
    """Of a check's last run, where they could be read."""


class Watcher:
    """Told of each command as it runs; a front end overrides this to show progress."""

    def moved_to(self, place: str) -> None:
        """The commands that follow run somewhere else, such as at the base."""

    def began(self, key: Hashable, command: str) -> None:
        """A key result's command, or another such as a set-up step, is about to run."""

    def ended(self, key: Hashable) -> None:
        """That command is over."""


class Auditor:
    """One look at the code in a checkout. A command that key results share runs once, even across goals."""

    def __init__(
        self,
        repo: Repo,
        *,
        watcher: Watcher | None = None,
        should_stop: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._repo = repo
        self._folder = repo.root
        self._watcher = watcher or Watcher()
        self._should_stop = should_stop
        self._env = repo.environment()
        self._runs: dict[str, list[Finished]] = {}
        self._timeouts: dict[str, float] = {}
        self._reports: dict[str, set[str | None]] = {}
        self._suites: dict[tuple[str, int], dict[str | None, Suite | None]] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._given_up = threading.Event()

    def expect(self, key_results: Iterable[KeyResult]) -> None:
        """A shared command gets the longest time-out that its key results allow, and all their reports."""
        for kr in key_results:
            if kr.command:
                self._timeouts[kr.command] = max(kr.timeout, self._timeouts.get(kr.command, 0))
            if kr.check:
                self._reports.setdefault(kr.check, set()).add(kr.report)

    def audit(self, goal: Goal) -> dict[str, Measurement]:
        self.expect(goal.key_results)
        return {kr.id: self.measure(kr) for kr in goal.key_results if kr.command}

    def measure_all(self, key_results: Sequence[KeyResult], jobs: int = 1) -> dict[KeyResult, Measurement]:
        """Run up to `jobs` commands side by side."""
        self.expect(key_results)
        # One worker takes all that share a command, so that none sits waiting for another.
        groups: dict[str, list[KeyResult]] = {}
        for kr in dict.fromkeys(key_results):
            if kr.command:
                groups.setdefault(kr.command, []).append(kr)

        def measure_group(group: list[KeyResult]) -> list[tuple[KeyResult, Measurement]]:
            return [(kr, self.measure(kr)) for kr in group]

        if jobs == 1:
            return dict(pair for group in groups.values() for pair in measure_group(group))
        from concurrent.futures import ThreadPoolExecutor, wait

        pool = ThreadPoolExecutor(jobs)
        try:
            measured: dict[KeyResult, Measurement] = {}
            for future in [pool.submit(measure_group, group) for group in groups.values()]:
                # A signal that lands on another thread wakes nobody, so never wait without a limit.
                while wait([future], timeout=0.1).not_done:
                    pass
                measured.update(future.result())
            return measured
        except BaseException:
            self._given_up.set()  # Ctrl-C reaches this thread alone.
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def measure(self, kr: KeyResult) -> Measurement:
        command = kr.command or ""
        self._watcher.began(kr, command)
        with self._locks.setdefault(command, threading.Lock()):
            self.expect([kr])
            runs = self._runs.setdefault(command, [])
            while len(runs) < kr.repeat and not (runs and runs[-1].exit_code):
                runs.append(self._run(command, self._timeouts.get(command, kr.timeout)))
        self._watcher.ended(kr)
        own = runs[: kr.repeat]
        suites = self._suites.get((command, len(own) - 1), {}) if kr.check else {}
        return _with_tests(_measurement(kr, own), suites.get(kr.report))

    def _run(self, command: str, timeout: float) -> Finished:
        late = time_limit(timeout)

        def should_stop() -> str | None:
            if self._given_up.is_set():
                return "interrupted"
            return self._should_stop() or late()

        if command in self._reports:
            done = self._run_check(command, should_stop)
        else:
            done = run_process(shell(command), self._folder, self._env, should_stop=should_stop)
        if done.stopped and done.stopped != TIMED_OUT:
            raise Interrupted(done.stopped)
        return done

    def _run_check(self, command: str, should_stop: Callable[[], str | None]) -> Finished:
        from gitgoal.measure.runners.reader import MAX_OUTPUT, Reader

        with Reader(self._repo, command, self._env, self._reports[command]) as reader:
            done = run_process(
                shell(command), self._folder, reader.env, should_stop=should_stop, keep=MAX_OUTPUT
            )
            if not done.stopped:
                self._suites[command, len(self._runs[command])] = reader.read(done.stdout, done.stderr)
        return done.shortened()


def _with_tests(measurement: Measurement, suite: Suite | None) -> Measurement:
    if not suite or measurement.result["state"] == UNKNOWN:
        return measurement
    return measurement._replace(result={**measurement.result, "tests": suite.counts._asdict()}, tests=suite)


def _measurement(kr: KeyResult, runs: list[Finished]) -> Measurement:
    last = runs[-1]
    missing = _missing_tool(kr.command or "", last)
    verdict: Result
    if any(run.stopped or run.seconds > kr.timeout for run in runs):
        verdict = {"state": UNKNOWN, "reason": f"timed out after {format_duration(kr.timeout)}"}
    elif missing:
        verdict = {"state": UNKNOWN, "reason": f"{missing} was not found"}
    elif kr.check:
        verdict = {"state": UNSATISFIED if last.exit_code else SATISFIED}
    elif last.exit_code:
        verdict = {"state": UNKNOWN, "reason": f"the command failed (exit {last.exit_code})"}
        if last.exit_code == 1 and last.stdout.strip() == "0" and "grep" in (kr.measure or ""):
            verdict["reason"] += "; grep does when it counts 0, so use `grep ... | wc -l`"
    else:
        verdict = _measured(kr, runs)
    seconds = round(sum(run.seconds for run in runs), 3)
    result: Result = {**verdict, "exit": last.exit_code, "seconds": seconds, "hash": kr.fingerprint()}
    return Measurement(result, "\n".join(filter(None, (last.stdout.rstrip(), last.stderr.rstrip()))), missing)


def _missing_tool(command: str, run: Finished) -> str | None:
    """A program that the shell could not find on PATH. A script in the repository may be the work itself."""
    said = re.search(r"([^\s:]+): (?:command )?not found", run.stderr) if run.exit_code == 127 else None
    if not said or "/" in said[1]:
        return None
    return said[1] if said[1] in command else "a program that it calls"


def _measured(kr: KeyResult, runs: list[Finished]) -> Result:
    # What was cut off may have held another match.
    if kr.pattern and any(len(run.stdout.encode()) >= MAX_CAPTURE for run in runs):
        return {
            "state": UNKNOWN,
            "reason": "the output is over 64 KiB, too much for a pattern; pipe it through tail",
        }
    try:
        values = [read_number(run.stdout, kr.pattern) for run in runs]
    except BadValue as error:
        return {"state": UNKNOWN, "reason": error.message}
    value = values[0]
    if len(values) > 1:
        from statistics import median

        value = round(median(values), 12)
    return {
        "state": SATISFIED if kr.target and kr.target.met_by(value) else UNSATISFIED,
        "value": tidy(value),
    }
