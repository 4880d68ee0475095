"""The tests of one run of a check, whichever runners it used."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory

from gitgoal.git.repo import Repo
from gitgoal.measure.runners import cargo, go, jest, node, pytest, unittest, vitest
from gitgoal.measure.runners.cases import together
from gitgoal.measure.runners.printed import Printed
from gitgoal.measure.runners.script import script_of
from gitgoal.model.suite import Suite

MAX_OUTPUT = 64 * 1024 * 1024


class Reader(ExitStack):
    """Made just before the command runs. `reports` are its key results' own, where None is the runners."""

    def __init__(
        self, repo: Repo, command: str, env: Mapping[str, str], reports: Iterable[str | None]
    ) -> None:
        super().__init__()
        self.env = dict(env)
        """For the command."""
        self._root = repo.root
        self._plugin: str | None = None
        self._before = {report: self._stamps(report) if report else {} for report in reports}
        if None in self._before:
            script = script_of(command, repo.root)
            self.env |= go.variables(script, repo, env)
            if pytest.takes_plugin(script):
                self._install_plugin()

    def _stamps(self, report: str) -> dict[str, tuple[int, ...]]:
        from gitgoal.measure.runners import junit

        return junit.stamps(self._root, report)

    def _install_plugin(self) -> None:
        with suppress(OSError):  # Then its text is read.
            folder = self.enter_context(TemporaryDirectory(prefix="git-goal-", ignore_cleanup_errors=True))
            self.env |= pytest.install_plugin(folder, self.env)
            self._plugin = folder

    def read(self, stdout: str, stderr: str) -> dict[str | None, Suite | None]:
        """By report."""
        return {
            report: self._reported(report) if report else self._from_runners(stdout, stderr)
            for report in self._before
        }

    def _reported(self, report: str) -> Suite | None:
        from gitgoal.measure.runners import junit

        return junit.read(self._root, report, self._before[report])

    def _from_runners(self, stdout: str, stderr: str) -> Suite | None:
        suites = pytest.recorded(self._plugin) if self._plugin else []
        if any(len(text.encode()) >= MAX_OUTPUT for text in (stdout, stderr)):
            return None  # Its start was cut off.
        suites += printed_suites(stdout, stderr, self._root, with_pytest=not suites)
        read = [suite for suite in suites if suite]
        return together(read) if len(read) == len(suites) else None


def printed_suites(stdout: str, stderr: str, root: str, *, with_pytest: bool = True) -> list[Suite | None]:
    """One for each run that no test started. None for one that cannot be read."""
    stdout, stderr = _plain(stdout), _plain(stderr)
    suites = []
    for text in (stdout, stderr):
        by_pytest = pytest.find(text)
        others = [
            *vitest.find(text, stderr),
            *jest.find(text),
            *go.find(text),
            *cargo.find(text, stderr),
            *node.find(text, root),
            *unittest.find(text),
        ]
        suites += [run.suite for run in _outermost(by_pytest + others) if with_pytest or run not in by_pytest]
    return suites


def _plain(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]|\x1b\(B", "", text).replace("\r\n", "\n")


def _outermost(found: list[Printed]) -> list[Printed]:
    kept: list[Printed] = []
    for run in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or run.end > kept[-1].end:
            kept.append(run)
    return kept
