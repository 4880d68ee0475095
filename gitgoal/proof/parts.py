"""Putting back the start's version of the part of a file that measures."""

import ast
import json
import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress

_SECTIONS = r"(?ms)^\[+(?:tool[.:])?(?:pytest|coverage|ruff|mypy|pyright|pylint|flake8)\b.*?(?=^\[|\Z)"
_RULE = r"(?m)^([\w.-]+)[ \t]*:(?!=).*(?:\n\t.*)*\n?"
_INLINE_TESTS = r"(?ms)^#\[cfg\(test\)\]\s*mod \w+ \{.*?^\}\n?"


def with_old_part(path: str, old: str, new: str, script: str, *, tests: bool) -> str:
    """`script` is what the command runs. Inline tests are put back only with `tests`."""
    name = path.rpartition("/")[2]
    if name in ("pyproject.toml", "setup.cfg"):
        return _swap(_SECTIONS, old, new)
    if name == "package.json":
        return _package(old, new)
    if name.lower().endswith("makefile"):
        goals = set(re.findall(r"(?<=make )[\w .-]+", script.partition("\n")[0])) or {""}
        targets = {"test", "tests", "check", "lint", *(word for each in goals for word in each.split())}
        return _swap(_RULE, old, new, lambda rule: rule[1] in targets) if _has_rule(old, targets) else new
    if tests and name.endswith(".rs"):
        return _swap(_INLINE_TESTS, old, new) if re.search(_INLINE_TESTS, old) else new
    return _doctests(old, new) if tests and name.endswith(".py") and "doctest" in script else new


def _has_rule(text: str, targets: Container[str]) -> bool:
    return any(rule[1] in targets for rule in re.finditer(_RULE, text))


def _swap(pattern: str, old: str, new: str, wanted: Callable[[re.Match[str]], bool] = bool) -> str:
    was, now = (
        [each[0].strip() for each in re.finditer(pattern, text) if wanted(each)] for text in (old, new)
    )
    if was == now:
        return new
    return "\n".join([re.sub(pattern, lambda each: "" if wanted(each) else each[0], new), *was, ""])


def _package(old: str, new: str) -> str:
    with suppress(ValueError, AttributeError, TypeError):
        was, now = json.loads(old), json.loads(new)
        runners = ("jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore")
        scripts = {
            key: text for key, text in was.get("scripts", {}).items() if re.search("test|lint|check", key)
        }
        merged = {key: value for key, value in now.items() if key not in runners}
        merged |= {key: was[key] for key in runners if key in was}
        merged |= {"scripts": now.get("scripts", {}) | scripts} if scripts else {}
        return new if merged == now else json.dumps(merged)
    return new


def _doctests(old: str, new: str) -> str:
    with suppress(SyntaxError, ValueError):
        was, tree, changed = dict(_docstrings(ast.parse(old))), ast.parse(new), False
        for name, node in _scopes(tree):
            if ">>>" in was.get(name, "") and ast.get_docstring(node, clean=False) != was[name]:
                rest = node.body[ast.get_docstring(node) is not None :]
                node.body, changed = [ast.Expr(ast.Constant(was[name])), *rest], True
        return ast.unparse(tree) if changed else new
    return new


_Scope = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def _scopes(node: _Scope, name: str = "") -> Iterator[tuple[str, _Scope]]:
    yield name, node
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _scopes(child, f"{name}.{child.name}")


def _docstrings(tree: ast.Module) -> Iterator[tuple[str, str]]:
    return ((name, ast.get_docstring(node, clean=False) or "") for name, node in _scopes(tree))
