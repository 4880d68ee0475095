"""Putting back the start's version of the part of a file that measures."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import suppress

from gitgoal.guard.file_kinds import SCRIPTS
from gitgoal.measure.runners.script import RULE

_TOOL_SECTIONS = r"(?:tool[.:])?(?:pytest|coverage|ruff|mypy|pyright|pylint|flake8)|(?:workspace\.)?lints"
_SECTIONS = rf"(?ms)^\[+(?:{_TOOL_SECTIONS})\b.*?(?=^\[|\Z)"
_RUST_TESTS = (
    r"(?m)^#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test)\]\s*(?:#\[.*\n)*"
    r"(?:pub\S* )?(?:mod \w+;|(?:mod|(?:async )?fn) .*\{(?:.*\}$|(?s:.*?)^\}))\n?"
)
_MAKE_VARIABLE = r"(?m)^(?:export +)?(\w+) *[:?+]?=(?:.*\\\n)*.*\n?"
_RUST_DOCS = (
    r"(?m)((?:^[ \t]*///.*\n)*)((?:^[ \t]*#\[.*\n)*^[ \t]*(?:pub\S* )?(?:\w+ )*?(?:fn|struct|enum) (\w+))"
)
_VITEST_TESTS = r"(?ms)^if \(import\.meta\.vitest\) \{.*?^\}\n?"


def with_old_part(path: str, old: str, new: str, recipes: Container[str]) -> str:
    """For a file that has settings of every kind. `recipes` are those that the command measures with."""
    name = path.rpartition("/")[2]

    def measures(recipe: str) -> bool:
        return recipe in recipes or bool(SCRIPTS.search(recipe))

    if name == "package.json":
        return _package(old, new, measures)
    if name.startswith("vite.config."):
        return old if old.partition("test:")[2] != new.partition("test:")[2] else new
    if not name.endswith("akefile"):
        return _swap(_SECTIONS, old, new)
    known = {rule[1] for rule in re.finditer(RULE, old) if measures(rule[1])}
    # A recipe that compiles needs today's list of sources.
    texts = (
        rule[0] for rule in re.finditer(RULE, old) if rule[1] in known and not re.search(r"\$.C[CX]", rule[0])
    )
    used = {name for text in texts for name in re.findall(r"\$[({](\w+)", text.partition("\n")[2])}
    new = _swap(_MAKE_VARIABLE, old, new, lambda variable: variable[1] in used)
    return _swap(RULE, old, new, lambda rule: rule[1] in known)


def with_old_inline_tests(path: str, old: str, new: str) -> str:
    if path.endswith(".py"):
        return _doctests(old, new)
    pattern = _RUST_TESTS if path.endswith(".rs") else _VITEST_TESTS
    text = _swap(pattern, old, new) if re.search(pattern, old) else new
    return _rust_doctests(old, text) if path.endswith(".rs") and "```" in old else text


def _rust_doctests(old: str, new: str) -> str:
    items = re.findall(_RUST_DOCS, old)
    names = Counter(name for _, _, name in items)
    was = {name: docs for docs, _, name in items if "```" in docs and names[name] == 1}

    def examples(docs: str) -> str:
        return docs[docs.find("```") : docs.rfind("```")]

    def put_back(item: re.Match[str]) -> str:
        docs = was.pop(item[3], item[1])
        return item[0] if examples(docs) == examples(item[1]) else docs + item[2]

    return re.sub(_RUST_DOCS, put_back, new)


def _swap(pattern: str, old: str, new: str, wanted: Callable[[re.Match[str]], bool] = bool) -> str:
    was, now = (
        [each[0].strip() for each in re.finditer(pattern, text) if wanted(each)] for text in (old, new)
    )
    if was == now:
        return new
    # In place, since a Makefile's first rule is its default.
    parts = iter(["\n\n".join([*was, ""])])
    text = re.sub(pattern, lambda each: next(parts, "") if wanted(each) else each[0], new)
    return "\n".join([text, *parts])


def _package(old: str, new: str, measures: Callable[[str], bool]) -> str:
    with suppress(ValueError, AttributeError, TypeError):
        was, now = json.loads(old), json.loads(new)
        runners = ("jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore")
        scripts = {key: text for key, text in was.get("scripts", {}).items() if measures(key)}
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
