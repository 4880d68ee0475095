"""Writing today's values into a draft. Until then, a target such as `2x faster` has no number."""

import re
from collections.abc import Mapping

from gitgoal.model.event import Result
from gitgoal.model.goal import COMPARISON, Goal
from gitgoal.model.relative import parse_relative
from gitgoal.model.values import format_number
from gitgoal.store.markdown.front_matter import decode, read_front_matter, split_lines
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.store.markdown.goal_file import parse_goal
from gitgoal.store.markdown.outline import Item, outline

_NEEDS_NO_START = "no higher"


def _items(content: bytes) -> tuple[list[str], list[Item]]:
    lines = split_lines(decode(content))
    return lines, outline(lines, read_front_matter(lines).body).items


def relative_targets(content: bytes, *, trusting_from: bool = True) -> dict[int, str]:
    """Those that have nothing to start from, by the position of their key result."""
    fields = [item.fields for item in _items(content)[1]]
    return {
        # With a comparison before it, a file would read `% lower` as a unit.
        position: re.sub(rf"^(?:{COMPARISON})\s*", "", each["target"].value)
        for position, each in enumerate(fields)
        if "target" in each and parse_relative(each["target"].value)
        if not (trusting_from and "from" in each)
    }


def with_targets(content: bytes, targets: Mapping[int, str]) -> bytes:
    """Unlike an editor, this needs no key result to be valid."""
    if not targets:
        return content
    lines, items = _items(content)
    for position, target in targets.items():
        field = items[position].fields["target"]
        lines[field.start] = lines[field.start].replace(field.value, target)
    return "".join(lines).encode()


def measurable(content: bytes, *, trusting_from: bool = True) -> bytes:
    """With a stand-in for each relative target, so that the text can be read and its commands run."""
    relative = relative_targets(content, trusting_from=trusting_from)
    return with_targets(content, dict.fromkeys(relative, _NEEDS_NO_START))


def with_start_values(content: bytes, goal: Goal, results: Mapping[str, Result]) -> bytes:
    """`goal` is what the measurable text reads as, and `results` are by key result."""
    editor = GoalEditor(measurable(content))
    for kr in goal.key_results:
        result = results.get(kr.id, {})
        if "value" in result and kr.start is None:
            unit = kr.unit or str(result.get("unit", ""))
            editor.set_fields(kr.id, {"from": format_number(result["value"], unit)})
    relative = relative_targets(content)
    started = with_targets(editor.content(), relative)
    key_results = parse_goal(goal.id, started).key_results
    return with_targets(started, {position: str(key_results[position].target) for position in relative})
