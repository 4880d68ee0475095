import pytest
import wcwidth

from gitgoal.views.terminal.columns import aligned, fit, width

FAMILY = "👨\u200d👩\u200d👧"
TWO_CELLS = [
    "ab",
    "日",
    FAMILY,
    "👍🏽",
    "❤\ufe0f",
    "🇯🇵",
    "1\ufe0f\u20e3",
    "e\u0301a\u0308",
    "\x1b[32m✓✗\x1b[0m",
]


@pytest.mark.parametrize("cell", TWO_CELLS)
def test_cells_of_one_width_line_up(cell):
    assert aligned([(cell, "x"), ("abcd", "y")]) == [f"{cell}    x", "abcd  y"]


def test_the_short_cut_agrees_with_the_library():
    printable = [chr(code) for code in range(0x3100) if chr(code).isprintable()]
    assert [each for each in printable if width(each) != wcwidth.width(each)] == []


def test_a_cell_over_its_limit_shifts_only_its_own_row():
    rows = [("a", "one", "x"), ("far-too-long", "2", "")]
    assert aligned(rows, "> ", limits={0: 3}) == ["> a    one  x", "> far-too-long  2"]
    assert aligned([]) == []


@pytest.mark.parametrize(
    ("text", "columns", "fitted"),
    [
        ("exact", 5, "exact"),
        ("one two", 5, "one…"),
        ("one", 0, "…"),
        ("日本語です", 6, "日本…"),
        (FAMILY * 3, 6, FAMILY * 3),
        (FAMILY * 3, 5, FAMILY * 2 + "…"),
        ("🇯🇵🇫🇷🇩🇪", 4, "🇯🇵…"),
        ("e\u0301" * 4, 3, "e\u0301e\u0301…"),
    ],
)
def test_fit_keeps_whole_characters(text, columns, fitted):
    assert fit(text, columns) == fitted


@pytest.mark.parametrize("command", ["list --tree", "show app", "status app", "status --line"])
def test_our_own_glyphs_do_not_load_the_library(repo, command):
    title = "Café — “a title that is much too long for the status line” ≥ €5"
    repo.goal("set", title, "--id", "app", "--kr", "Users >= 10", "--kr", "Docs", "--due", "2099-01-01")
    repo.goal("set", "Part", "--parent", "app")
    for reading in ("users=3", "users=10"):
        repo.goal("progress", "app", "--kr", reading, "--note", "More")
    env = {"PYTHONPROFILEIMPORTTIME": "1", "GIT_GOAL": "app", "FORCE_COLOR": "1"}
    out, imports = repo.spawn(*command.split(), env=env).communicate()
    assert "Café" in out and "terminal.columns" in imports and "wcwidth" not in imports
