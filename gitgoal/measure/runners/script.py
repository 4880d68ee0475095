"""What a command will run, as far as its own words tell."""

import json
import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

RULE = r"(?m)^([\w.-]+)[ \t]*:(?!=).*(?:\n\t.*)*\n?"
"""One of a Makefile, with its recipe."""
SHELL_RUNS = r"(?:\b(?:(?:ba|z)?sh|source)|(?<![^\s;&])\.) +(?:-\w+ +)*"
_RECIPES = {
    **dict.fromkeys(("make", "gmake"), ("GNUmakefile", "makefile", "Makefile")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_MAX_FILES = 20
_MAX_BYTES = 256 * 1024


class Route(NamedTuple):
    text: str
    """The command, with the recipes and shell scripts that it names, and those that they name."""
    recipes: dict[str, str]
    """Those of `make` and `npm` among them, by name."""


def script_of(command: str, root: str) -> str:
    return route_of(command, lambda path: _start_of(os.path.join(root, path))).text


def route_of(command: str, read: Callable[[str], str]) -> Route:
    texts, recipes = [command], dict[str, str]()
    for text in texts:
        words = dict.fromkeys(re.findall(r"[\w./-]+", text))
        for word, name in [(each, file) for each in words for file in _RECIPES.get(each, (each,))]:
            content = read(os.path.normpath(name)) if len(texts) <= _MAX_FILES else ""
            is_shell = name.endswith((".sh", ".mk", "akefile")) or re.match(r"#!.*sh\b", content)
            is_shell = is_shell or (content and re.search(rf"{SHELL_RUNS}{re.escape(word)}(?![\w./-])", text))
            if content and (word in _RECIPES or is_shell):
                reached = _reached(_recipes_in(name, content), text) if word in _RECIPES else {}
                recipes |= reached
                variables = re.findall(r"(?m)^(?:export +|-?include .*|\w+ *[:?+]?=).*", content)
                found = "\n".join([*reached.values(), *variables]) if reached else content
                texts += [found] if found not in texts else []
    return Route("\n".join(texts), recipes)


def _recipes_in(name: str, content: str) -> dict[str, str]:
    if name.endswith("akefile"):
        return {rule[1]: rule[0] for rule in re.finditer(RULE, content)}
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        return {key: str(text) for key, text in json.loads(content)["scripts"].items()}
    return {}


def _reached(recipes: dict[str, str], text: str) -> dict[str, str]:
    names = _named(recipes, text)
    for name in names:
        names += [each for each in _named(recipes, recipes[name]) if each not in names]
    return {name: recipes[name] for name in names}


def _named(recipes: Collection[str], text: str) -> list[str]:
    words = {*re.findall(r"[\w.-]+", text), *re.findall(r"[\w.:-]+", text)}
    return [name for name in recipes if name in words or re.sub("^(pre|post)", "", name) in words]


def _start_of(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(_MAX_BYTES).decode(errors="replace")
    return ""
