"""Goal files as people write them."""

# One case a line reads best.
# ruff: noqa: E501

import re
import subprocess

import pytest

from gitgoal.model.errors import FileError
from gitgoal.model.goal import KeyResult, Target, Usage
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.store.markdown.goal_file import parse_goal
from tests.support.examples import example
from tests.support.tools import project_tool

NAMES = ["raise-coverage", "faster-search", "drop-the-old-api"]
CLEAN = example("raise-coverage")


def read(text):
    return parse_goal("goal", text if isinstance(text, bytes) else text.encode())


def numbered(text):
    numbers = iter(range(1, 99))
    return re.sub(r"(?m)^- ", lambda _: f"{next(numbers)}. ", text)


STYLES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank first line": lambda text: "\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no-break spaces": lambda text: re.sub(r"(?m)^ *(- )?(\w+: )?", lambda m: m[0].replace(" ", "\xa0"), text),
    "tabs": lambda text: re.sub(r"(?m)^  ", "\t", text),
    "four spaces": lambda text: re.sub(r"(?m)^  ", "    ", text),
    "eight spaces": lambda text: re.sub(r"(?m)^  ", " " * 8, text),
    "one space": lambda text: re.sub(r"(?m)^  - ", " - ", text),
    "stars": lambda text: re.sub(r"(?m)^( *)- ", r"\1* ", text),
    "pluses": lambda text: re.sub(r"(?m)^( *)- ", r"\1+ ", text),
    "numbered": lambda text: numbered(text).replace("\n  - ", "\n   - "),
    "numbered, fields short of the margin": numbered,
    "fields without bullets": lambda text: text.replace("\n  - ", "\n  "),
    "tight": lambda text: re.sub(r"\n\n- (?!Statement|Latency|Customers)", "\n- ", text),
    "loose": lambda text: text.replace("\n  - ", "\n\n  - "),
    "capital box": lambda text: text.replace("[x]", "[X]"),
    "heading case": lambda text: text.replace("## Key results", "### KEY RESULTS:").replace("## Notes", "### Notes"),
    "top heading": lambda text: text.replace("## Key results", "# Key Results"),
    "underlined heading": lambda text: text.replace("## Key results", "Key results\n-----------"),
    "bold heading": lambda text: text.replace("## Key results", "**Key Results:**"),
    "key case": lambda text: re.sub(r"(?m)^(  - )?([a-z]+):", lambda m: f"{m[1] or ''}{m[2].title()}:", text),
    "bold keys": lambda text: re.sub(r"(?m)^  - ([a-z]+):", r"  - **\1:**", text),
    "status words": lambda text: text.replace(": active", ": Active").replace(": completed", ": done"),
    "signs": lambda text: text.replace(">= ", "≥").replace("<= ", "≤ "),
    "escaped signs": lambda text: text.replace(">= ", "\\>= ").replace("<= ", "&lt;= "),
    "full width": lambda text: re.sub(r"(target|from|due|status): ", r"\1：", text).replace(">= 95%", "＞＝ ９５％"),
    "grouped": lambda text: text.replace("1200", "1,200").replace("500000", '"500,000"'),
    "spaced units": lambda text: text.replace(">= 95%", ">= 95 %").replace("<= 300 ms", "<=300ms"),
    "dates spelled out": lambda text: text.replace("2027-03-31", "March 31, 2027").replace("2026-11-16\n", "16 Nov 2026\n"),
    "day first": lambda text: text.replace("2027-03-31", "31/03/2027").replace("2027-01-29", "2027年1月29日"),
    "durations": lambda text: text.replace("7200", "2h").replace("5m", "5 minutes").replace("cost: 20", "cost: $20"),
    "comments": lambda text: text.replace("status:", "# ours\nstatus:").replace("from: 71", "from: 71 <!-- May -->"),
    "own bullets": lambda text: re.sub(r"(?m)^(  - id: .*)$", r"\1\n        - a note\n  - another", text),
    "a fence elsewhere": lambda text: text + "\n## Usage\n\n```\n- [ ] x\n```\n",
    "own keys": lambda text: text.replace("status:", "content: 1.10\nteam: {name: x}\nstatus:"),
}  # fmt: skip


def test_the_example_reads_as_it_is_written():
    goal = read(CLEAN)
    assert goal.objective == "Bring the CLI's coverage to 95% without slowing the suite."
    assert (goal.id, goal.due, goal.budget) == ("raise-coverage", "2027-03-31", Usage(40, 500000, 7200, 20))
    measure = "coverage run -m pytest -q && coverage report --format=total"
    assert goal.key_results == (
        KeyResult("cov", "Statement coverage", Target(">=", 95, "%"), 71, measure),
        KeyResult("flaky", "Flaky tests", Target("<=", 0), 6),
        KeyResult("suite", "The suite passes", check="pytest -q"),
        KeyResult("guide", "The testing guide is reviewed", box=False),
    )


def edit(text):
    editor, first = GoalEditor(text.encode()), read(text).key_results[0].id
    editor.set_key("status", "closed")
    editor.set_key("tags", ["a", "b"])
    editor.set_budget({"turns": 99, "seconds": 60})
    editor.set_fields(first, {"target": ">= 7", "weight": "3"})
    editor.add_key_result("One more", {"id": "more", "check": "true"})
    editor.set_boxes(True)
    return editor.content().decode()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", NAMES)
def test_every_style_reads_and_edits_as_the_clean_file_does(name, style):
    clean = example(name)
    styled = STYLES[style](clean)
    assert read(styled) == read(clean)
    assert read(edit(styled)) == read(edit(clean))


@pytest.mark.parametrize(
    ("style", "added"),
    [
        ("crlf", "\r\n- One more\r\n  - id: more\r\n"),
        ("tabs", "\n- One more\n\t- id: more\n"),
        ("stars", "\n* One more\n  * id: more\n"),
        ("numbered", "\n5. One more\n   - id: more\n"),
        ("bold keys", "\n  - **target:** >= 7\n"),
        ("key case", "\nStatus: closed\n"),
        ("bom", "\ufeff---\n"),
    ],
)
def test_an_edit_keeps_the_files_style(style, added):
    assert added in edit(STYLES[style](CLEAN))


def test_a_markdown_formatter_changes_nothing(tmp_path):
    project_tool("prettier")
    odd = "\n\n".join(
        ["# A *b*", "Text.", "## Key results", "* snake_case and 2*3 _x_\n    * check: `a *b* __c__`"]
    )
    texts = [*map(example, NAMES), odd]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.md").write_text(text)
    options = ["--prose-wrap=always", "--print-width=24", "--tab-width=4", "--write", "*.md"]
    subprocess.run(["prettier", *options], check=True, capture_output=True)
    for number, text in enumerate(texts):
        before, after = read(text), read((tmp_path / f"{number}.md").read_text())
        assert after.objective.split() == before.objective.split()
        assert after[3:] == before[3:]


def test_a_heading_and_a_sentence_are_an_active_goal():
    goal = parse_goal("検索 を速く", "# 検索を速くする 🚀\n\nFaster.\n".encode())
    assert goal[:3] == ("検索-を速く", "検索を速くする 🚀", "Faster.")
    assert (goal.status, goal.key_results) == ("active", ())


def test_lists_in_fences_comments_and_other_sections_are_the_users():
    text = """Text.

```
## Key results
- [ ] fenced
```

## Key results

- Real
  - why: a note of my own

<!--
- [ ] commented out
-->

### Later

- [ ] Grouped

### Thoughts

- just a thought

## Chores

- [ ] not one
"""
    assert [kr.id for kr in read(text).key_results] == ["real", "grouped"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("due: 2027-03-31", "due: 03/04/2027", "is ambiguous"),
        ("due: 2027-03-31", "due: March 2027", "is ambiguous"),
        ("due: 2027-03-31", "due: 2027-02-30", "is not a date"),
        ("due: 2027-03-31", "deu: 2027-03-31", "misspelling of 'due'"),
        ("due: 2027-03-31", "Status: queued", "is repeated"),
        ("due: 2027-03-31", "status: queued", "is repeated"),
        ("due: 2027-03-31", "format: 2", "reads format 1"),
        ("due: 2027-03-31", "turns: 5", "does not belong here"),
        ("due: 2027-03-31", "protect: [../other]", "not a path in the repository"),
        ("due: 2027-03-31", "protect: *.py", "not valid YAML"),
        ("due: 2027-03-31", "x: " + "[" * 50, "nested more than"),
        ("due: 2027-03-31", "x: [&a [1, 1], " + ", ".join(f"&{chr(98 + n)} [{f'*{chr(97 + n)}, ' * 9}]" for n in range(20)) + "]", "aliases expanded"),
        ("id: raise-coverage", "id: ../../outside", "is not an id"),
        ("id: raise-coverage", "id: --force", "is not an id"),
        ("title: Raise coverage", "title: Fix #12", "reads '#12' as a comment"),
        ("title: Raise coverage", "title: #12 again", "as a comment"),
        ("title: Raise coverage", "title: Bug: fix it", "not valid YAML"),
        ("title: Raise coverage", "title: [WIP]", "must be one value"),
        ("status: active", "status: activ", "is not a status"),
        ("budget: {turns: 40,", "budget: {turns: 1,200,", "is not a budget"),
        ("  - from: 71", "  - from: 1,5", "is ambiguous"),
        ("  - from: 71", "  - from: 2 s", "not in the target's unit"),
        ("  - from: 71", "  - form: 71", "misspelling of 'from'"),
        ("  - from: 71", "  - id: again", "id is repeated"),
        ("  - from: 71", "<<<<<<< HEAD", "conflict markers"),
        ("  - measure:", "  - mesure:", "misspelling of 'measure'"),
        ("  - check:", "  - command:", "not a field"),
        ("  - check:", "- check:", "stands where a key result should"),
        ("  - check: `pytest -q`", "  - check: pytest tests/\\*.py", "unclear what the check is"),
        ("  - check: `pytest -q`", "  - check: `pytest` and `ruff`", "unclear what the check is"),
        ("  - check: `pytest -q`", "  - check:", "has no value"),
        ("  - id: guide", "  - target: 5", "which way is better"),
        ("  - id: guide", "  - measure: `wc -l x`", "needs a target"),
        ("  - id: guide", "  - streak: 3", "needs a check"),
    ],
)  # fmt: skip
def test_what_is_ambiguous_is_named_with_its_line_and_a_fix(old, new, message):
    with pytest.raises(FileError) as caught:
        read(CLEAN.replace(old, new, 1))
    problem = caught.value.problem
    assert message in problem.message
    assert problem.line == CLEAN[: CLEAN.index(old)].count("\n") + 1
    assert problem.fix


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("# Goal\n\n## To do\n\n- [ ] One\n", 5, "looks like a key result"),
        ("# Goal\n\n## Key resutls\n\n- One\n  - check: `true`\n", 6, "looks like a key result"),
        ("## Key results\n\n| a | b |\n|---|---|\n", 3, "not a list"),
        ("## Key results\n\n- Same\n- Same\n", 4, "two key results have the id"),
        (" \n", 1, "is empty"),
        ("---\nid: a\n\nText\n", 1, "never ends"),
        ("# Goal\n\nstatus: completed\n", 3, "outside the front matter"),
        ("# Goal\n\nCafé\n".encode("cp1252"), 3, "not UTF-8"),
        ("# Goal\n".encode("utf-16"), 1, "not UTF-8"),
        ("## Key results\n" + "".join(f"- n{number}\n" for number in range(501)), 502, "can have 500"),
    ],
    ids=range(10),
)
def test_a_file_that_would_be_misread_is_refused(content, line, message):
    with pytest.raises(FileError, match=message) as caught:
        read(content)
    assert caught.value.problem.line == line
