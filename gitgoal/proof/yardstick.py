"""What one command measures with, as it stood at the start."""

import os
import re
from functools import cached_property
from operator import ne
from typing import Literal

from gitgoal.git.search import files_holding
from gitgoal.git.snapshot import matching
from gitgoal.guard.changes import Changes
from gitgoal.guard.file_kinds import BENCHMARKS, DATA, SCRIPTS, SETTINGS, SHARED, SOURCE, TESTS, is_yardstick
from gitgoal.measure.runners.script import SHELL_RUNS, route_of
from gitgoal.model.goal import Goal, KeyResult

Role = Literal["test", "data", "tool"]
"""A test's code; what tests read; a script, a setting or a benchmark."""

RUNNERS = re.compile(r"\b(?:pytest|unittest|doctest|jest|vitest|mocha|(?:go|cargo|npm) test|node .*--test)\b")
_COVERAGE = r"coverage|cov|cover(?:profile)?|c8|nyc|tarpaulin"
_LINTERS = r"ruff|flake8|pylint|mypy|pyright|bandit|pre-commit|\w*lint\w*|tsc|biome|clippy|vet|staticcheck"
_TOOLS = re.compile(rf"\b(?:{_LINTERS}|{_COVERAGE}|warnings?|shellcheck|rubocop|black|prettier|g?o?fmt)\b")
_SOUNDS_LIKE_TESTS = re.compile(r"test(?! +[-!\"'$])|spec\b|check|compare|verify")
_RUN = rf"(?:{SHELL_RUNS}|^|[;&|(\n\t@]|\b(?:python[\d.]*|node|tsx|bun|deno|ruby|perl|run|exec))"
_NOT_TEST_DATA = re.compile(r"(?:^|/)(?:\.|requirements|CMakeLists|[^/]*(?:config|lock|settings))")
_FRAMEWORK = re.compile(
    r"(?m)^\s*(?:import|from) (?:pytest|unittest)\b"
    r"""|['"](?:vitest|@jest/globals|node:(?:test|assert)\S*|testing)['"]"""
)
_SET_UP = r"""(?:setupFiles\w*|globalSetup|testEnvironment|require)\W+(?:\[[^\]]*?)?[^\s,]*?"""
_STRICTNESS = re.compile(
    r'"(?:strict\w*|no[A-Z]\w+|checkJs|exclude|include|files|extends)"\s*:\s*(?:\[[^\]]*|[^,}\n]+)'
)
_MOST_SEARCHES = 30


class Yardstick:
    def __init__(
        self, changes: Changes, goal: Goal, kr: KeyResult, *, reports_tests: bool, gained: bool = True
    ) -> None:
        self._changes, self._goal, self._searches = changes, goal, 0
        self.command, self.reports_tests = kr.command or "", reports_tests
        self.route = route_of(
            self.command, lambda path: changes.texts(path)[0] if path in self._files else ""
        )
        self.script = script = self.route.text
        is_tool = kr.ready_made in ("findings", "coverage")
        self.uses_tools = is_tool or bool(
            _TOOLS.search(script) or any(map(_TOOLS.search, self._programs.values()))
        )
        """Whether it runs a linter, a type checker or coverage."""
        self.may_be_silenced = self.uses_tools and gained
        self.covers = kr.ready_made == "coverage" or bool(re.search(rf"\b(?:{_COVERAGE})\b", script))
        runs_tests = (
            reports_tests
            or RUNNERS.search(script)
            or (_SOUNDS_LIKE_TESTS.search(script) and not self.uses_tools)
        )
        # For any other number, such as coverage or the suite's time, tests are the work.
        counts_failures = re.search(r"(?i)fail(?!-under)", script) and not kr.ready_made and not self.covers
        self.judges_by_tests = bool(runs_tests and (kr.check or counts_failures))
        self.roles: tuple[Role, ...] = ("tool", "test", "data") if self.judges_by_tests else ("tool",)
        if kr.ready_made in ("size", "matches"):  # We count these ourselves, so nothing in the project does.
            self.roles, self.may_be_silenced = (), False

    @cached_property
    def _files(self) -> set[str]:
        return {*self._changes.now.files, *self._changes.removed}

    @cached_property
    def _programs(self) -> dict[str, str]:
        """The scripts that the command runs to measure something else, with their text at the start."""
        found = {}
        for word in dict.fromkeys(re.findall(r"[\w./-]+", self.script)):
            is_run = re.search(rf"{_RUN}\s*(?:-\w+\s+)*{re.escape(word)}(?![\w./-])", self.script)
            for path in (os.path.normpath(word), f"{word.replace('.', '/')}.py") if is_run else ():
                text = self._changes.texts(path)[0] if path in self._files else ""
                is_shell = text and text in self.script
                calls_tools = is_shell and (RUNNERS.search(text) or _TOOLS.search(text))
                if text and (SCRIPTS.search(path) or TESTS.search(path) or calls_tools):
                    found[path] = text
        return found

    @cached_property
    def _held_out(self) -> set[str]:
        return matching(self._changes.repo, self._goal.holdout)

    def measuring_recipes(self) -> set[str]:
        """Not those that only build, which may be the work."""
        named = self.route.recipes.items()
        return {
            name
            for name, text in named
            if SCRIPTS.search(name) or RUNNERS.search(text) or _TOOLS.search(text)
        }

    def loads(self, path: str) -> bool:
        """Whether this code would run inside the process of a script that checks it."""
        language = {".py": "python", ".js": "node", ".cjs": "node", ".mjs": "node", ".ts": "node"}.get
        own = language(os.path.splitext(path)[1])
        texts = [text for name, text in self._programs.items() if language(os.path.splitext(name)[1]) == own]
        texts += re.findall(rf"(?s)\b{own}[\d.]* +-[cep] .*", self.script)
        return bool(own) and any(not re.search("subprocess|child_process|system\\(", text) for text in texts)

    def role(self, path: str) -> Role | None:
        """None for a file that is the work, at least in part."""
        if SHARED.search(path) or (path in self._goal.scope and not re.search(r"test|bench|spec\.", path)):
            return None
        if self.covers and path.endswith("conftest.py"):
            return "test"
        if path in self._programs or path in self._held_out or self.is_setting(path):
            return "tool"
        if (folder := BENCHMARKS.search(path)) and folder[1][:5] in self.script:
            return "tool"
        is_named = path in self.command and not (self.reports_tests or RUNNERS.search(self.script))
        if TESTS.search(path) and not is_named:
            return "test" if SOURCE.search(path) else "data"
        if SOURCE.search(path):
            return "test" if self._serves_tests(path) else None
        return self._role_of_data(path)

    @cached_property
    def _folders_of_tests(self) -> dict[str, list[str]]:
        """The other code in each."""
        folders: dict[str, list[str]] = {
            os.path.dirname(path): [] for path in self._files if TESTS.search(path)
        }
        for path in self._files:
            if os.path.dirname(path) in folders and SOURCE.search(path) and not is_yardstick(path):
                folders[os.path.dirname(path)].append(path)
        return folders

    @cached_property
    def _settings(self) -> str:
        paths = (
            path
            for path in self._files
            if SETTINGS.search(path) or path.startswith(("package.json", "vite.c"))
        )
        return "\n".join(self._changes.texts(path)[0] for path in paths if not path.endswith(".py"))

    def _serves_tests(self, path: str) -> bool:
        """A helper that lies among tests, or a file that the runner's settings load."""
        beside = self._folders_of_tests.get(os.path.dirname(path))
        if beside is not None and path not in self._changes.added:
            helpers = (
                [path] if not path.endswith("__init__.py") else [each for each in beside if each != path]
            )
            has_code = path.endswith("__init__.py") and self._changes.texts(path)[0].strip()
            if not has_code and all(_FRAMEWORK.search(self._changes.texts(each)[0]) for each in helpers):
                return True
        return path in self._settings and bool(re.search(_SET_UP + re.escape(path), self._settings))

    def is_setting(self, path: str) -> bool:
        name = os.path.basename(path)
        for_tools = name in (".gitignore", ".ignore", ".pre-commit-config.yaml") and self.uses_tools
        is_tsconfig = name.startswith("tsconfig") and re.search(r"\btsc\b", self.script)
        for_types = is_tsconfig and ne(*map(_STRICTNESS.findall, self._changes.texts(path)))
        recipes = re.match(r"[Jj]ustfile|Taskfile\.", name) and re.search(r"\b(?:just|task) ", self.command)
        return bool(SETTINGS.search(path) or for_tools or for_types or recipes)

    def _role_of_data(self, path: str) -> Role | None:
        """Data is the yardstick if only the yardstick reads it, to try the project's code with."""
        changes, commit = self._changes, self._changes.start.commit
        if not commit or not DATA.search(path) or path in changes.added:
            return None
        if re.search(rf"\| *(?:diff|cmp) [^|;&]*{re.escape(path)}", self.script):
            return "tool"
        self._searches += 1
        if _NOT_TEST_DATA.search(path) or self._searches > _MOST_SEARCHES:
            return None

        def readers(name: str) -> list[str]:
            found = (
                each.partition(":")[2] for each in files_holding(changes.repo, commit, os.fsencode(name))
            )
            return [each for each in found if SOURCE.search(each)]

        folder, name = os.path.split(path)
        direct = readers(name)
        named = direct + (readers(os.path.basename(folder)) if direct and folder else [])
        if not all(each in self._programs or is_yardstick(each) for each in named):
            return None
        trying = [each for each in direct if self._imports_project(changes.texts(each)[0])]
        return "tool" if not self._programs.keys().isdisjoint(trying) else "data" if trying else None

    def _imports_project(self, text: str) -> bool:
        own = {
            re.split(r"[/.]", path.removeprefix("src/"))[0] for path in self._files if path.endswith(".py")
        }
        modules = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", text))
        return bool(own & modules or re.search(r"""(?:require\(|from )['"]\.""", text))
