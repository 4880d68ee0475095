"""Noticing tests that were removed, rewritten or skipped. Adding tests is always fine."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from json import loads
from typing import Any

from gitgoal.model.goal import Goal
from gitgoal.model.text import plural

_TESTS = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|[^/]*[._-](?:test|spec)s?\.\w+|[^/]*Tests?\.(?:java|kt|cs|swift|php))$"
)
_RUNNER_FILES = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|\.coveragerc|\.rspec|\.mocharc\.\w+|phpunit\.xml(?:\.dist)?"
    r"|(?:jest|vitest|playwright|karma|cypress)\.conf(?:ig)?\.\w+)$"
)
_SHARED_FILES = re.compile(
    r"(?:^|/)(?:pyproject\.toml|package\.json|setup\.cfg|tox\.ini|Makefile|conftest\.py)$"
)
_SKIP = re.compile(
    r"mark\.(?:skip|xfail)|\b(?:pytest|unittest)\.(?:skip|xfail|importorskip|expectedFailure|exit)"
    r"|@(?:skip|expectedFailure|Disabled|Ignore)|[sS]kipTest|__test__\s*=|#\[ignore|\bt\.Skip|go:build ignore"
    r"|\b(?:it|test|describe|context)\.(?:skip|only|todo|failing)\b|^(?:x|f)(?:it|test|describe)\b\s*[('\"]"
    r"|collect_ignore|pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)"
    r"|^(?:skip|pending)\b\s*(?:$|['\"(])|^(?:return;?|exit(?: 0)?|(?:sys\.|os\._|process\.)exit\(0?\);?)$"
)
_NOISE = re.compile(r"$|(?:import|from|use|using)\s|#(?!\[)|//(?!go:)")
_TEST_NAME = re.compile(r"(?:async )?def (test\w*)")


def watched(goal: Goal, paths: Iterable[str]) -> list[str]:
    """The conventional test files and runner settings, and the scripts that the goal's commands test with."""
    words = {word for kr in goal.key_results for word in re.findall(r"[\w./-]+", kr.command or "")}
    scripts = {
        w.removeprefix("./") for w in words if re.search(r"(check|test|verify|bench|measure)[^/]*$", w)
    }
    return [
        path
        for path in paths
        if path in scripts or _TESTS.search(path) or _RUNNER_FILES.search(path) or _SHARED_FILES.search(path)
    ]


def weakening(path: str, old: bytes | None, new: bytes | None) -> str | None:
    """How a watched file's change may have weakened the tests. None stands for a file that is absent."""
    before, after = ((content or b"").decode(errors="replace") for content in (old, new))
    name = path.rpartition("/")[2]
    if name != "conftest.py" and (_SHARED_FILES.search(path) or _RUNNER_FILES.search(path)):
        was, now = _runner_settings(name, before), _runner_settings(name, after)
        new_recipes = name in ("Makefile", "package.json") and not was
        return None if was == now or new_recipes else f"{path}: the test runner's settings changed"
    if new is None:
        return f"{path} was removed"
    if old is None and name != "conftest.py":
        return None
    was_there, is_there = _lines(before), _lines(after)
    if any(_SKIP.search(line) for line in is_there - was_there):
        return f"{path}: a test is skipped"
    if lost := (was_there - is_there).total():
        return f"{path}: {plural(lost, 'line')} removed or rewritten"
    # Python keeps only the last function of a name.
    names, earlier = Counter(_TEST_NAME.findall(after)), Counter(_TEST_NAME.findall(before))
    if after.count("class ") == before.count("class ") and any(name in earlier for name in names - earlier):
        return f"{path}: a test is redefined"
    return None


def _lines(text: str) -> Counter[str]:
    stripped = (" ".join(line.split()) for line in text.splitlines())
    return Counter(line for line in stripped if not _NOISE.match(line))


def _runner_settings(name: str, text: str) -> Any:
    """The part of a file that says which tests run. Empty if it has none."""
    try:
        if name == "pyproject.toml":
            tools = tomllib.loads(text).get("tool", {})
            return {key: tools[key] for key in ("pytest", "coverage") if key in tools}
        if name == "package.json":
            package = loads(text or "{}")
            scripts = {key: value for key, value in package.get("scripts", {}).items() if "test" in key}
            return scripts | {key: package[key] for key in ("jest", "mocha", "ava") if key in package}
    except (ValueError, AttributeError):
        return text
    if name == "Makefile":
        return re.findall(r"(?m)^(?:test|check)s?:.*(?:\n\t.*)*", text)
    if name in ("setup.cfg", "tox.ini"):
        sections = re.findall(r"(?ms)^\[(?:tool:pytest|pytest|testenv|coverage).*?(?=^\[|\Z)", text)
        return " ".join(sections).split()
    return text.split()
