"""Whatever is written reads back, and an edit changes only its own lines."""

from difflib import ndiff

from hypothesis import given, settings
from hypothesis import strategies as st

from gitgoal.goals.key_result_text import append_key_result
from gitgoal.model.event import Progress, next_name
from gitgoal.model.record import replace
from gitgoal.model.text import digest
from gitgoal.store.markdown.event_file import clean_note, parse_event, render_event
from gitgoal.store.markdown.fields import GOAL_FIELDS
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.store.markdown.goal_file import parse_goal
from tests.store.markdown.test_goal_file import CLEAN, STYLES

_AWKWARD = [
    "\n", "\n\n", "\r\n", "\t", " ", "    ", "---", "===", "```", "~~~", "`", "``", "# ",
    "## Key results", "- ", "1. ", "[ ] ", "[x]", "[a]: b", ": ", " #", "\\", "\\*", "&amp;", "<!--",
    "-->", "<div>", "<pre>", "> ", '"', "'", "id: x", "check: y", "status: done", "<<<<<<< a", "null",
    "no", "1.10", "2027-01-01", "*", "_", "|", "{", "漢", "🚀", "\u2028", "\x85", "\xa0", "\ufeff",
    "\x1b[31m", "word", "Goal", "：", "**",
]  # fmt: skip
_CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
texts = (
    st.lists(st.sampled_from(_AWKWARD) | _CHARACTERS, min_size=1, max_size=8).map("".join).filter(str.strip)
)


def read(editor):
    return parse_goal("goal", editor.content())


@settings(max_examples=300)
@given(
    title=texts, objective=texts, start=st.sampled_from([CLEAN, "# Heading\n\nText.\n", "---\nid: a\n---\n"])
)
def test_any_title_and_objective_survive(title, objective, start):
    title, objective = " ".join(title.split()), GOAL_FIELDS["objective"](objective)
    editor = GoalEditor(start.encode())
    before = read(editor).key_results
    editor.set_title(title)
    editor.set_objective(objective)
    editor.add_key_result("Last", {"id": "last"})
    goal = read(editor)
    assert (goal.title, goal.objective, goal.key_results[:-1]) == (title, objective, before)


@settings(max_examples=300)
@given(text=texts, command=texts.filter(lambda text: "\r" not in text.replace("\r\n", "")))
def test_any_key_result_and_command_survive(text, command):
    editor = GoalEditor(CLEAN.encode())
    append_key_result(editor, text, {"id": "new", "check": command})
    editor.add_key_result("Last", {"id": "last"})
    kr = read(editor).key_results[-2]
    assert (kr.text, kr.check) == (" ".join(text.split()), clean_note(command))


@settings(max_examples=200)
@given(note=texts, by=texts, reference=texts, value=st.floats(-1e30, 1e30))
def test_any_note_and_value_survive(note, by, reference, value):
    data = {"values": {"yes": value, "1": 2}, "evidence": [reference], "other": {"commit": "1234567"}}
    header = {"name": "20270102T115100.123Z-3f9a2c", "at": 1798890660.123, "kind": "progress", "by": by}
    event = Progress(**header, note=clean_note(note), **data)
    content = render_event(event).encode()
    assert parse_event(event.name, content) == replace(event, digest=digest(content))


EDITS = {
    "status": (lambda editor: editor.set_key("status", "closed"), 1, 1),
    "new key": (lambda editor: editor.set_key("guard", True), 0, 1),
    "drop key": (lambda editor: editor.set_key("owner", None), 1, 0),
    "budget": (lambda editor: editor.set_budget({"turns": 1}), 1, 1),
    "target": (lambda editor: editor.set_fields("flaky", {"target": "<= 1"}), 1, 1),
    "new field": (lambda editor: editor.set_fields("suite", {"timeout": "1m"}), 0, 1),
    "text": (lambda editor: editor.set_text("cov", "Lines covered"), 1, 1),
    "objective": (lambda editor: editor.set_objective("Something else."), 1, 1),
    "tick": (lambda editor: editor.set_boxes(True), 1, 1),
}


@settings(max_examples=150)
@given(style=st.sampled_from(sorted(STYLES)), names=st.lists(st.sampled_from(sorted(EDITS)), unique=True))
def test_an_edit_changes_only_its_own_lines(style, names):
    editor = GoalEditor(STYLES[style](CLEAN).encode())
    for name in names:
        edit, removed, added = EDITS[name]
        before = editor.content().decode().splitlines(keepends=True)
        edit(editor)
        marks = [line[0] for line in ndiff(before, editor.content().decode().splitlines(keepends=True))]
        assert (marks.count("-"), marks.count("+")) == (removed, added), name


@given(
    clock=st.floats(1e9, 2e9), newest=st.sampled_from(["20270102T115100.999Z-ffffff", "20270102T115100Z-z"])
)
def test_a_new_event_sorts_last_whatever_the_clock_says(clock, newest):
    assert next_name(clock, newest, "000000") > newest
