"""Adding, changing and removing key results."""

from collections.abc import Container, Mapping

from gitgoal.goals.define import parse_edited, rewrite
from gitgoal.model.errors import BadValue
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.state import GoalState
from gitgoal.model.text import clip, digest, short_slug
from gitgoal.store.markdown.fields import CODE_FIELDS, build_key_result, closing_comparison
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.workspace.workspace import Workspace

Fields = Mapping[str, str | None]
"""A key result's fields as typed. None leaves one alone; "" removes it."""


def _cleaned(fields: Fields) -> dict[str, str]:
    given = {name: value for name, value in fields.items() if value is not None}
    return {
        name: value.replace("\r\n", "\n").strip() if name in CODE_FIELDS else " ".join(value.split())
        for name, value in given.items()
    }


def _key_results(editor: GoalEditor) -> dict[str, KeyResult]:
    return {kr.id: kr for kr in parse_edited("goal.md", editor.content()).key_results}


def _free_id(name: str, taken: Container[str], source: str) -> str:
    wanted = short_slug(name, 28)
    return f"{wanted}-{digest(source)[:4]}" if wanted in taken or wanted.isdecimal() else wanted


def append_key_result(editor: GoalEditor, text: str, typed: Fields) -> None:
    fields = {name: value for name, value in _cleaned(typed).items() if value}
    text = " ".join(text.split())
    if not fields.keys() & {"target", "check"} and (split := closing_comparison(text)):
        text, fields["target"] = split
    source = text or fields.get("check")
    if not source:
        raise BadValue("a key result or check is empty", "Say what should be true, or give the command.")
    text = text or f"`{clip(' '.join(source.replace('`', '').split()), 70)}` passes"
    existing = _key_results(editor)
    words = [word for word in source.split() if not word.startswith("-")] if source != text else []
    fields.setdefault("id", _free_id(" ".join(words) or source, existing, source))
    expected = build_key_result("", text, None, fields)
    for kr in existing.values():
        if kr.id == expected.id or (kr.text, kr.command, kr.target) == (
            text,
            expected.command,
            expected.target,
        ):
            raise BadValue(
                f"the goal already has the key result {kr.id}", "Change it with `git goal kr set`."
            )
    editor.add_key_result(text, fields | ({"target": str(expected.target)} if expected.target else {}))
    _verify(editor, expected)


def _verify(editor: GoalEditor, expected: KeyResult) -> None:
    written = _key_results(editor).get(expected.id)
    if written is None or written._replace(box=None) != expected:
        raise BadValue("that would not read back as given", "Remove any control characters from it.")


def add_key_result(ws: Workspace, name: str | None, text: str, fields: Fields) -> GoalState:
    return rewrite(
        ws, name, "add a key result to {}", lambda editor, _: append_key_result(editor, text, fields)
    )


def edit_key_result(
    ws: Workspace, name: str | None, kr_name: str, text: str | None, fields: Fields
) -> GoalState:
    def work(editor: GoalEditor, goal: Goal) -> None:
        kr, changes = goal.key_result(kr_name), _cleaned(fields)
        merged = {key: value for key, value in (editor.fields(kr.id) | changes).items() if value}
        expected = build_key_result(kr.id, " ".join((text or "").split()) or kr.text, None, merged)
        if expected.id != kr.id and _has_history(ws, goal, kr):
            raise BadValue(f"the id must stay {kr.id}", "Its history hangs on the id. Change its --text.")
        if changes.get("target") or (kr.target and "from" in changes):
            changes["target"] = str(expected.target)
        if expected.text != kr.text:
            editor.set_text(kr.id, expected.text)
        editor.set_fields(kr.id, {key: value or None for key, value in changes.items()})
        _verify(editor, expected)

    return rewrite(ws, name, "edit a key result of {}", work)


def _has_history(ws: Workspace, goal: Goal, kr: KeyResult) -> bool:
    return any(each.event for each in ws.state_of(goal).key_results if each.kr.id == kr.id)


def remove_key_result(ws: Workspace, name: str | None, kr_name: str) -> GoalState:
    def work(editor: GoalEditor, goal: Goal) -> None:
        editor.remove_key_result(goal.key_result(kr_name).id)

    return rewrite(ws, name, "remove a key result from {}", work)
