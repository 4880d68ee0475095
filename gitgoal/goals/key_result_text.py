"""Writing a key result into a goal's text, and checking that it reads back as given."""

from collections.abc import Container, Mapping

from gitgoal.model.errors import BadValue, FileError
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.text import clip, digest, short_slug
from gitgoal.store.goals import parse_goal_file
from gitgoal.store.markdown.fields import CODE_FIELDS, build_key_result, closing_comparison
from gitgoal.store.markdown.goal_editor import GoalEditor

Fields = Mapping[str, str | None]
"""A key result's fields as typed. None leaves one alone; "" removes it."""


def cleaned_fields(fields: Fields) -> dict[str, str]:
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
    fields = {name: value for name, value in cleaned_fields(typed).items() if value}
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
    require_read_back(editor, expected)


def require_read_back(editor: GoalEditor, expected: KeyResult) -> None:
    written = _key_results(editor).get(expected.id)
    if written is None or written._replace(box=None) != expected:
        raise BadValue("that would not read back as given", "Remove any control characters from it.")


def parse_edited(path: str, content: bytes) -> Goal:
    try:
        return parse_goal_file(path, content)
    except FileError as error:
        raise BadValue(error.problem.message, error.hint) from None
