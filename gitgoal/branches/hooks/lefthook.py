"""lefthook replaces the hooks that its configuration names, so for those we join its configuration."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

from gitgoal.branches.hooks.scripts import FILE_MARK, LINE_MARK, call, content, write
from gitgoal.model.errors import GoalError

_OURS = ".lefthook/git-goal.yml"
_STEMS = ("lefthook", ".lefthook", ".config/lefthook")


def wrote(path: Path) -> bool:
    return "call_lefthook run" in content(path)


def _configs(root: Path, suffix: str = "") -> list[Path]:
    endings = ("yml", "yaml", "json", "jsonc", "toml")
    return [
        path for stem in _STEMS for ending in endings if (path := root / f"{stem}{suffix}.{ending}").is_file()
    ]


def _all_configs(root: Path) -> list[Path]:
    return [*_configs(root), *_configs(root, "-local")]


def configured(root: Path, event: str) -> bool:
    """Whether lefthook will take this hook, once it is installed."""
    key = rf"""(?m)^(\[+|\s*["']?){event}["']?\s*[:.\]]"""
    return any(re.search(key, content(path)) for path in _all_configs(root))


def registered(root: Path, event: str) -> bool:
    extended = any(_OURS in content(path) for path in _all_configs(root))
    return extended and f"\n{event}:" in content(root / _OURS)


def register(root: Path, events: list[str]) -> list[Path]:
    """Returns the files that hold our part."""
    lines = [FILE_MARK]
    for event in events:
        command = call(event, '"{1}" "{2}" "{3}"')
        lines += [f"{event}:", "  commands:", "    git-goal:", f"      run: {command}"]
    write(root / _OURS, "\n".join([*lines, ""]))
    # One file is read under each name. A new local one can stand in for a main one that is not YAML.
    configs = [*_configs(root)[:1], *(_configs(root, "-local") or [root / "lefthook-local.yml"])[:1]]
    config = next((path for path in configs if _OURS in content(path)), None)
    if not config:
        config = next((path for path in configs if path.suffix in (".yml", ".yaml")), None)
        extended = config and _extended(content(config))
        if not config or not extended:
            raise GoalError(
                f"{(config or configs[0]).name} cannot be edited safely",
                f"Add {_OURS} to its `extends` list, then run this again.",
            )
        write(config, extended)
    return [root / _OURS, config]


def _extended(text: str) -> str | None:
    """The configuration with our file in `extends`, and every other byte as it was."""
    try:
        top = yaml.compose(text)
    except yaml.YAMLError:
        return None
    if top and (not isinstance(top, yaml.MappingNode) or top.flow_style):
        return None
    newline = "\r\n" if "\r\n" in text else "\n"
    listed = next((value for key, value in (top.value if top else ()) if key.value == "extends"), None)
    if listed is None:
        at, added = top.start_mark.index if top else 0, f"extends: [{_OURS}] {LINE_MARK}{newline}"
    elif not isinstance(listed, yaml.SequenceNode):
        return None
    elif listed.flow_style:
        at, added = listed.start_mark.index + 1, f"{_OURS}, "
    else:
        at = text.rfind("\n", 0, listed.value[0].start_mark.index) + 1
        indent = text[at : text.index("-", at)]
        added = f"{indent}- {_OURS} {LINE_MARK}{newline}"
    return text[:at] + added + text[at:]


def unregister(root: Path) -> list[Path]:
    """Returns the files that changed."""
    changed = []
    for config in _all_configs(root):
        text = content(config)
        rest = re.sub(rf"(extends: \[|[ \t]*- ){_OURS}\]? {LINE_MARK}\r?\n|(?<=\[){_OURS}, ", "", text)
        if rest != text:
            write(config, rest) if rest else config.unlink()
            changed.append(config)
    if (root / _OURS).is_file():
        (root / _OURS).unlink()
        with suppress(OSError):
            (root / _OURS).parent.rmdir()
        changed.append(root / _OURS)
    return changed
