"""YAML front matter, read with the place of every value so that edits can touch only their own lines."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeVar

import yaml
from frontmatter.default_handlers import YAMLHandler

from gitgoal.model.errors import BadValue, FileError
from gitgoal.store.markdown.yaml_text import scalar

FORMAT = 1
MAX_DEPTH = 20
MAX_NODES = 20_000
_T = TypeVar("_T")
_Place = tuple[int, int]


class Node(NamedTuple):
    """A YAML value. Scalars stay text, so that `1.10` and `no` mean what their field says."""

    value: "str | list[Node] | dict[str, Node]"
    start: _Place
    end: _Place
    bare: bool
    """An unquoted scalar, or a collection without brackets."""
    size: int = 1
    key: _Place = (0, 0)
    """Where its key starts, for a value in a mapping."""

    @property
    def line(self) -> int:
        return self.start[0] + 1

    @property
    def empty(self) -> bool:
        return self.bare and isinstance(self.value, str) and self.value.lower() in ("", "~", "null")

    def read(self, name: str, parse: Callable[[str], _T]) -> _T:
        if not isinstance(self.value, str):
            raise FileError(self.line, f"{name} must be one value", "Put it in double quotes if it is text.")
        try:
            return parse(self.value)
        except BadValue as error:
            raise FileError(self.line, f"{name}: {error.message}", error.hint) from None

    def mapping(self, name: str) -> "dict[str, Node]":
        if not isinstance(self.value, dict):
            raise FileError(
                self.line, f"{name} must hold `key: value` pairs", "Put a space after each colon."
            )
        return self.value

    def fields(self, name: str) -> "dict[str, Node]":
        """The mapping, with keys as we spell them."""
        found: dict[str, Node] = {}
        for key, node in self.mapping(name).items():
            if found.setdefault(field_name(key), node) is not node:
                raise FileError(node.key[0] + 1, f"the key {key!r} is repeated", "Keep one of them.")
        return found


def field_name(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def split_lines(text: str) -> list[str]:
    """Lines with their endings, split where Markdown splits them."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(line, "the file is not UTF-8 text", "Save it as UTF-8.") from None


def refuse_conflicts(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<< ", ">>>>>>> ")):
            raise FileError(number, "the file has conflict markers", "Resolve the merge conflict.")


class FrontMatter(NamedTuple):
    root: Node
    fields: dict[str, Node]
    body: int
    """The index of the first line after the front matter; 0 if there is none."""


def read_front_matter(lines: list[str]) -> FrontMatter:
    boundary = YAMLHandler.FM_BOUNDARY
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines and lines[first].strip() == "+++":
        raise FileError(first + 1, "the front matter is TOML", "Write `key: value` between lines of `---`.")
    if not lines or not boundary.match(lines[first]):
        return FrontMatter(Node({}, (0, 0), (0, 0), True), {}, 0)
    last = next((index for index in range(first + 1, len(lines)) if boundary.match(lines[index])), None)
    if last is None:
        raise FileError(first + 1, "the front matter never ends", "Close it with a line of three dashes.")
    root = read_yaml(["\n"] * (first + 1) + lines[first + 1 : last])
    return FrontMatter(root, checked_fields(root), last + 1)


def checked_fields(root: Node) -> dict[str, Node]:
    """The top-level keys, once the format is known to be one that this release reads."""
    fields = root.fields("the YAML")
    version = fields.get("format")
    if version and not version.empty and version.read("format", str.strip) != str(FORMAT):
        raise FileError(
            version.line,
            f"the file has format {version.value}, and this release reads format {FORMAT}",
            "Upgrade git goal.",
        )
    return fields


def read_yaml(lines: list[str]) -> Node:
    refuse_conflicts(lines)
    text = "".join(map(_as_yaml, lines))
    try:
        events = yaml.parse(text, Loader=yaml.CBaseLoader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        root = _node(first, events, {}, 0) if first else None
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                raise FileError(_span(event)[0][0] + 1, "a second YAML document starts", "Remove the `---`.")
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        fix = "Write `key: value`, and put a value that holds `:`, `#` or brackets in double quotes."
        raise FileError(
            mark.line + 1 if mark else 1, f"this is not valid YAML ({error.problem})", fix
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise FileError(line, "there is a control character", "Remove it.") from None
    return Node({}, (0, 0), (0, 0), True) if root is None or root.empty else root


def _as_yaml(line: str) -> str:
    """Swap what people type but YAML rejects for what they meant: tabs, no-break spaces and wide colons."""
    if line[0] == "\t":
        line = re.sub(r"^\t+", lambda tabs: " " * len(tabs[0]), line)
    if line.isascii():
        return line
    line = re.sub(r"^[\s-]*(?:\w+:\s+)?", lambda lead: lead[0].replace("\xa0", " "), line)
    return re.sub(r"^(\s*[A-Za-z_]+)：", r"\1: ", line)


def column_shift(line: str) -> int:
    """How many columns to the right YAML saw this line's value."""
    return len(_as_yaml(line)) - len(line)


def _span(event: Any) -> tuple[_Place, _Place]:
    start, end = event.start_mark, event.end_mark
    return (start.line, start.column), (end.line, end.column)


def _node(event: Any, events: Iterator[Any], anchors: dict[str, Node], depth: int) -> Node:
    start, end = _span(event)
    if isinstance(event, yaml.ScalarEvent):
        if event.tag and not event.tag.startswith("tag:"):
            raise FileError(
                start[0] + 1, "YAML reads a leading `!` as a tag", "Put the value in double quotes."
            )
        node = Node(event.value, start, end, not event.style)
    elif isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise FileError(start[0] + 1, "YAML reads a leading `*` as an alias", "Put it in double quotes.")
        return anchors[event.anchor]._replace(start=start, end=end, bare=False)
    else:
        if depth >= MAX_DEPTH:
            raise FileError(start[0] + 1, f"YAML is nested more than {MAX_DEPTH} deep", "Flatten it.")
        children, size = [], 1
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            children.append(_node(inner, events, anchors, depth + 1))
            size += children[-1].size
            if size > MAX_NODES:
                limit = f"the YAML holds more than {MAX_NODES:,} values, with aliases expanded"
                raise FileError(start[0] + 1, limit, "Move that data to another file.")
        end = _span(inner)[1] if event.flow_style else children[-1].end
        value = _pairs(children) if isinstance(event, yaml.MappingStartEvent) else children
        node = Node(value, start, end, not event.flow_style, size)
    if event.anchor:
        anchors[event.anchor] = node
    return node


def _pairs(children: list[Node]) -> dict[str, Node]:
    pairs: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        name = key.read("a key", str)
        if name in pairs:
            raise FileError(key.line, f"the key {name!r} is repeated", "Keep one of them.")
        pairs[name] = Node(value.value, value.start, value.end, value.bare, value.size, key.start)
    return pairs


def refuse_lost_tail(lines: list[str], name: str, node: Node) -> None:
    """In `title: Fix #12`, YAML takes `#12` for a comment. A real comment has a space after its `#`."""
    line = lines[node.end[0]]
    tail = line[node.end[1] - column_shift(line) :]
    if node.bare and re.match(r"[ \t]+#[^\s#]", tail):
        whole = scalar(f"{node.value}{tail}".strip())
        raise FileError(node.line, f"YAML reads {tail.strip()!r} as a comment", f"Write {name}: {whole}")


def refuse_misspelling(key: str, known: list[str], line: int) -> None:
    """Unknown keys are the user's own, unless they are a slip away from one of ours."""
    for guess in known:
        alike = abs(len(key) - len(guess)) <= 1 and SequenceMatcher(None, key, guess).ratio() >= 0.8
        if alike or sorted(key) == sorted(guess):
            fix = f"Write {guess!r}, or give a key of your own a more distinct name."
            raise FileError(line, f"{key!r} looks like a misspelling of {guess!r}", fix)
