"""Writing a key result into a goal's text, and checking that it reads back as given."""

from collections.abc import Container, Mapping

from gitgoal.model.errors import BadValue, FileError
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.text import clip, digest, short_slug
from gitgoal.store.goals import parse_goal_file
from gitgoal.store.markdown.fields import CODE_FIELDS, build_key_result, closing_comparison, measure_field
from gitgoal.store.markdown.goal_editor import GoalEditor

Fields = Mapping[str, str | None]
"""A key result's fields as typed. None leaves one alone; "" removes it."""
_TEXTS = {
    "check": "`{}` passes",
    "measure": "What `{}` prints",
    "findings": "Findings of `{}`",
    "coverage": "Coverage by `{}`",
    "time": "Time of `{}`",
    "size": "Size of `{}`",
    "matches": "Lines that match `{}`",
}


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


def as_typed(text: str, typed: Fields) -> tuple[str, dict[str, str]]:
    """The text and the fields that are given, with a comparison that closes the text as the target."""
    fields = {name: value for name, value in cleaned_fields(typed).items() if value}
    text = " ".join(text.split())
    if not fields.keys() & {"target", "check"} and (split := closing_comparison(text)):
        text, fields["target"] = split
    return text, fields


def append_key_result(editor: GoalEditor, text: str, typed: Fields) -> None:
    text, fields = as_typed(text, typed)
    field = measure_field(fields) or "check"
    source = text or fields.get(field)
    if not source:
        raise BadValue("a key result or check is empty", "Say what should be true, or give the command.")
    text = text or _TEXTS[field].format(clip(" ".join(source.replace("`", "").split()), 70))
    existing = _key_results(editor)
    words = [word for word in source.split() if not word.startswith("-")] if source != text else []
    words = [field] if words and field != "check" else words
    fields.setdefault("id", _free_id(" ".join(words) or source, existing, source))
    expected = build_key_result("", text, None, fields)
    for kr in existing.values():
        if kr.id == expected.id or _essence(kr) == _essence(expected):
            raise BadValue(
                f"the goal already has the key result {kr.id}", "Change it with `git goal kr set`."
            )
    editor.add_key_result(text, fields | ({"target": str(expected.target)} if expected.target else {}))
    require_read_back(editor, expected)


def _essence(kr: KeyResult) -> tuple[object, ...]:
    return kr.text, kr.field, kr.check, kr.measure, kr.target


def require_read_back(editor: GoalEditor, expected: KeyResult) -> None:
    written = _key_results(editor).get(expected.id)
    if written is None or written._replace(box=None, scope=()) != expected:
        raise BadValue("that would not read back as given", "Remove any control characters from it.")


def parse_edited(path: str, content: bytes) -> Goal:
    try:
        return parse_goal_file(path, content)
    except FileError as error:
        raise BadValue(error.problem.message, error.hint) from None
