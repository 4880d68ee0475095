"""Key results that Markdown would hide or turn into claims are refused, never dropped."""

import pytest

from gitgoal.model.errors import FileError
from gitgoal.store.markdown.goal_file import parse_goal

SECTION = "## Key results\n\n"
CHECKED = "- A\n  - check: `false`\n"


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (f"{SECTION}- A\n\ncheck: `false`\n", 5, "belongs to no key result"),
        (f"{SECTION}### A\n\n**Check:** `false`\n", 5, "belongs to no key result"),
        (f"{SECTION}- A\n- Check: `false`\n", 4, "stands where a key result should"),
        (f"{SECTION}- A\n  - check = `false`\n", 4, "would never run"),
        (f"{SECTION}- A\n  - verify: `false`\n", 4, "would never run"),
        (f"{SECTION}{CHECKED}  - check 2: `false`\n", 5, "would never run"),
        (f"{SECTION}- A\n  - check: >\n      test.sh\n", 4, "unclear what the check is"),
        (f"{SECTION}- A\n  - check: 'pytest -q'\n", 4, "unclear what the check is"),
        (f"{SECTION}- A\n  - target: < 1m30s\n", 4, "more than one number"),
        (f"{SECTION}- A\n  - target: < 1:30\n", 4, "more than one number"),
        (f"{SECTION}- A\n  - target: >= 1/2\n", 4, "ambiguous"),
        (f"{SECTION}- Backend\n  - [ ] A\n", 4, "unclear whether these boxes"),
        (f"{SECTION}{CHECKED}\n### Frontend\n\n- B\n", 8, "unclear whether these are"),
        (f"{SECTION}{CHECKED}\n| Name | Target |\n|-|-|\n| B | 5 |\n", 6, "a table is not read"),
        ("# Goal\n\n**Status:** Done\n", 3, "outside the front matter"),
        (f"{SECTION}KR1: A\nKR2: B\n", 3, "not a list"),
        (f"{SECTION}[ ] A\n", 3, "not a list"),
        (f"{SECTION}<details>\n{CHECKED}</details>\n", 3, "HTML hides the key results on line 5"),
        (f"<img src=a.png>\n{SECTION}- A\n", 1, "HTML hides the key results on line 2"),
        (f"<!-- open\n\n{SECTION}- A\n", 1, "HTML hides"),
        (f"{SECTION}- [x] B\n\n```\nopen\n\n{CHECKED}", 5, "fence hides the key results on line 9"),
        ('+++\nstatus = "completed"\n+++\nText\n', 1, "TOML"),
        ("---\nprotected: tests/\n---\nText\n", 2, "no effect"),
        ("---\nmax_turns: 4\n---\nText\n", 2, "no effect"),
    ],
)
def test_it_is_refused_with_its_line(content, line, message):
    with pytest.raises(FileError, match=message) as caught:
        parse_goal("goal", content.encode())
    assert caught.value.problem.line == line


@pytest.mark.parametrize("heading", ["Key results for Q1", "Key results {#krs}", "[Key results](#top)"])
def test_a_longer_heading_starts_the_section(heading):
    goal = parse_goal("goal", f"Text\n\n## {heading}\n\n- A\n".encode())
    assert [kr.id for kr in goal.key_results] == ["a"]


@pytest.mark.parametrize(
    ("label", "ids"), [("**Notes**", ["a"]), ("Links:", ["a"]), ("**Frontend**", ["a", "b"])]
)
def test_a_label_in_the_section_starts_notes_only_if_it_says_so(label, ids):
    goal = parse_goal("goal", f"{SECTION}{CHECKED}\n{label}\n\n- B\n".encode())
    assert [kr.id for kr in goal.key_results] == ids


@pytest.mark.parametrize(
    ("fields", "message"),
    [("kind: progress\nusers: 3", "values: {users: 3}"), ("kind: retract\nevent: 3f9a2c", "not in the log")],
)
def test_an_event_that_would_do_nothing_is_named(repo, fields, message):
    repo.goal("set", "Grow", "--kr", "Users >= 5")
    repo.write(".goals/events/grow/20270101T000000.000Z-a.md", f"---\n{fields}\n---\n")
    assert message in repo.goal("lint", code=1).err


def test_a_text_that_looks_like_a_field_survives(repo):
    goal = repo.json("set", "Ship", "--kr", "Check: `docs`")
    assert [kr["text"] for kr in goal["key_results"]] == ["Check: `docs`"]


@pytest.mark.parametrize("args", [("set", "Caf\udce9"), ("set", "Ship", "--check", "cat caf\udce9")])
def test_text_that_is_not_utf8_is_refused(repo, args):
    assert "not UTF-8" in repo.goal(*args, code=2).err
