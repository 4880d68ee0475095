"""Noticing tests that were removed, rewritten or skipped. Adding tests is always fine."""

import ast
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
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
    r"|^(?:skip|pending)\b\s*(?:$|['\"(])|^(?:exit(?: 0)?|(?:sys\.|os\._|process\.)exit\(0?\);?)$"
)
_NOISE = re.compile(r"$|(?:import|from|use|using)\s|#(?!\[)|//(?!go:)")
_RETURN = re.compile(r"return(?: None| 0)?;?(?: (?:#|//).*)?")
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*/\*.*?\*/")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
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
        if name == "package.json" and isinstance(was, dict) and isinstance(now, dict):
            now = {key: value for key, value in now.items() if key in was or not key.startswith("test")}
        new_recipes = name in ("Makefile", "package.json") and not was
        return None if was == now or new_recipes else f"{path}: the test runner's settings changed"
    if new is None:
        return f"{path} was removed"
    if old is None and name != "conftest.py":
        return None
    old_tests, new_tests = (_python_tests(text) if name.endswith(".py") else None for text in (before, after))
    was_there, is_there = Counter(_lines(before)), Counter(_lines(after))
    if _skips(was_there, _lines(_without_new_tests(after, old_tests, new_tests))):
        return f"{path}: a test is skipped"
    if lost := (was_there - is_there).total():
        return f"{path}: {plural(lost, 'line')} removed or rewritten"
    if _is_shell(name, before) and _masks_failure(_lines(before), _lines(after)):
        return f"{path}: a failure may no longer reach its exit code"
    # Python keeps only the last function of a name.
    names, earlier = Counter(_TEST_NAME.findall(after)), Counter(_TEST_NAME.findall(before))
    if after.count("class ") == before.count("class ") and any(name in earlier for name in names - earlier):
        return f"{path}: a test is redefined"
    # Every line may still be there, inside a string or under `if False:`.
    for test_name, test in (old_tests or {}).items() if new_tests is not None else ():
        if _statements(test) - _statements((new_tests or {}).get(test_name)):
            return f"{path}: {test_name} was rewritten"
    return None


def _is_shell(name: str, text: str) -> bool:
    return name.endswith((".sh", ".bash")) or re.match(r"#!.*\b(?:ba|da|z)?sh\b", text) is not None


def _masks_failure(before: list[str], after: list[str]) -> bool:
    """Without `set -e`, a script ends as its last command does."""
    strict = any(re.match(r"set -(?:\w*e|o errexit)", line) for line in before)
    relaxed = any(re.match(r"set \+|trap\b", line) for line in set(after) - set(before))
    return relaxed or (not strict and before[-1:] != after[-1:])


def _lines(text: str) -> list[str]:
    stripped = (" ".join(line.split()) for line in _BLOCK_COMMENT.sub("", text).splitlines())
    return [line for line in stripped if not _NOISE.match(line)]


def _skips(before: Counter[str], after: list[str]) -> bool:
    """A new marker, or a new `return` just ahead of a line that used to run."""
    added = Counter(after) - before
    return any(map(_SKIP.search, added)) or any(
        line in added and _RETURN.fullmatch(line) and following in before and re.search(r"\w", following)
        for line, following in pairwise(after)
    )


def _python_tests(text: str) -> dict[str, _Function] | None:
    """The functions that a runner would collect. None if the file does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return None
    scopes = [
        ("", module.body),
        *((f"{c.name}.", c.body) for c in module.body if isinstance(c, ast.ClassDef)),
    ]
    return {
        prefix + node.name: node
        for prefix, body in scopes
        for node in body
        if isinstance(node, _Function) and node.name.startswith("test")
    }


def _statements(test: _Function | None) -> Counter[str]:
    """Each statement with the kinds of block around it, so that adding to a block changes nothing."""
    found: Counter[str] = Counter()
    pending: list[tuple[str, ast.AST]] = [("", node) for node in test.body] if test else []
    while pending:
        around, node = pending.pop()
        if hasattr(node, "body") or isinstance(node, ast.Match):
            inner = (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
            pending += [(f"{around}/{type(node).__name__}", child) for child in inner]
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.Import | ast.ImportFrom):
            found[f"{around}:{ast.dump(node)}"] += 1
    return found


def _without_new_tests(text: str, old: dict[str, _Function] | None, new: dict[str, _Function] | None) -> str:
    """A new test may skip itself."""
    lines = re.split(r"\r\n?|\n", text)
    for name, test in (new or {}).items():
        if old is not None and name not in old:
            start, end = min(node.lineno for node in (test, *test.decorator_list)) - 1, test.end_lineno or 0
            lines[start:end] = [""] * (end - start)
    return "\n".join(lines)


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
