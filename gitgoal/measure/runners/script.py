"""What a command will run, as far as its own words tell."""

import os
import re
from contextlib import suppress

_RECIPES = {
    **dict.fromkeys(("make", "gmake"), ("GNUmakefile", "makefile", "Makefile")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_MAX_FILES = 20
_MAX_BYTES = 256 * 1024


def script_of(command: str, root: str) -> str:
    """The command, with the recipes and shell scripts that it names, and those that they name."""
    texts, seen = [command], set[str]()
    for text in texts:
        for word in dict.fromkeys(re.findall(r"[\w./-]+", text)):
            for name in _RECIPES.get(word, (word,)):
                path = os.path.normpath(os.path.join(root, name))
                if path not in seen and len(texts) <= _MAX_FILES and os.path.isfile(path):
                    seen.add(path)
                    content = _start_of(path)
                    is_shell = name.endswith((".sh", ".mk", "akefile")) or re.match(r"#!.*sh\b", content)
                    if word in _RECIPES or is_shell:
                        texts.append(content)
    return "\n".join(texts)


def _start_of(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(_MAX_BYTES).decode(errors="replace")
    return ""
