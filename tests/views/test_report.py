import csv
import io
import time

import pytest
from markdown_it import MarkdownIt

from gitgoal.model.values import DAY, format_time


def days_ago(days):
    return format_time(time.time() - days * DAY)


def write_goal(repo, goal_id, keys="", body=""):
    repo.write(
        f".goals/{goal_id}.md", f"---\ncreated: {days_ago(60)}\n{keys}\n---\n# {goal_id.title()}\n\n{body}"
    )


def write_event(repo, goal_id, days, fields, note=""):
    name = days_ago(days).replace("-", "").replace(":", "") + "-a"
    repo.write(f".goals/events/{goal_id}/{name}.md", f"---\nby: ana@example.com\n{fields}\n---\n{note}")
    return name


@pytest.fixture
def team(repo):
    write_goal(
        repo, "docs", "due: 2020-01-01", "## Key results\n\n- Pages\n  - target: >= 10\n\n- Reviewed\n"
    )
    write_event(repo, "docs", 20, "kind: progress\nvalues: {pages: 2}", "Old news")
    write_event(repo, "docs", 19, "kind: turn\nid: a\nusage: {cost: 100, seconds: 60}")
    write_event(repo, "docs", 3, "kind: progress\nvalues: {pages: 6}", "Wrote the intro")
    write_event(repo, "docs", 2, "kind: turn\nid: b\nusage: {cost: 1.5, seconds: 90}")
    write_goal(repo, "search")
    write_event(repo, "search", 30, "kind: block\nstatus: needs_input", "Which index?")
    write_goal(repo, "idle", "owner: the docs team")
    write_goal(repo, "ancient", "status: abandoned")
    write_event(repo, "ancient", 40, "kind: abandon")
    return repo


def section(text, title):
    return text.split(f"## {title}\n\n")[1].split("\n\n## ")[0]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_weekly_update_says_what_moved_is_blocked_is_stale_and_was_spent(team):
    text = team.goal("report").out
    moved = section(text, "What moved").splitlines()
    assert moved[:2] == ["- **Docs**: 10% → 30%", "  - Pages: 2 → 6 (target ≥ 10, claimed)"]
    assert [line.rpartition(": ")[2] for line in moved[2:]] == ["Wrote the intro"]
    assert section(text, "What is blocked") == "- **Search** (needs input): Which index?"
    assert section(text, "What is stale") == "- **Idle** (the docs team): no progress for 60 days"
    assert section(text, "What agents spent") == "- **Docs**: 1 turn, 1m30s, $1.50"
    assert "| Docs | active | 30% | off track, weakest: reviewed |" in text
    assert "Ancient" not in text


@pytest.mark.parametrize("since", ["45d", "6.5 weeks ago", days_ago(45)[:10]])
def test_an_earlier_start_takes_in_more(team, since):
    report = team.json("report", "--since", since)
    assert report["spent"] == {"turns": 2, "output_tokens": None, "seconds": 150, "cost": 101.5}
    assert sorted(report["moved"]) == ["ancient", "docs"]


def test_all_takes_in_goals_that_ended_long_ago_without_calling_them_news(team):
    report = team.json("report", "--all")
    assert ("ancient" in [goal["id"] for goal in report["goals"]], report["moved"]) == (True, ["docs"])


def test_a_retracted_check_in_did_not_move_anything(team):
    team.goal("retract", team.events("docs", "progress")[-1].name)
    assert team.json("report")["moved"] == []


def test_a_goal_completed_in_the_period_shows_where_it_came_from(repo):
    write_goal(repo, "plain", body="Just do it.")
    repo.goal("complete", "plain")
    assert section(repo.goal("report").out, "What moved") == (
        "- **Plain**: completed (claimed), 0% → 100%\n  - Claimed, not proved."
    )


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--since", "soon"], "not a date"),
        (["--since", "2999-01-01"], "future"),
        (["--format", "pdf"], "html"),
    ],
)
def test_bad_options_are_refused_before_the_file_is_touched(repo, flags, said):
    repo.write("kept.md", "Kept")
    assert said in repo.goal("report", "-o", "kept.md", *flags, code=2).err
    assert repo.read("kept.md") == "Kept"


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_a_broken_file_is_named_in_the_report_and_the_rest_still_shows(team, form):
    team.write(".goals/broken.md", "---\ndue: soon\n---\n")
    text = team.goal("report", "--format", form, code=1).out
    assert ".goals/broken.md:" in text
    assert "Which index?" in text


def test_the_files_ending_chooses_the_format_and_its_folder_is_made(team):
    team.goal("report", "-o", "site/index.html", cwd=".goals")
    html = team.read(".goals/site/index.html")
    assert html.startswith("<!doctype html>")
    assert '<polyline class="value"' in html
    assert "<script" not in html
    assert "http" not in html.replace("http-equiv", "")


def test_no_report_holds_a_commands_output(repo):
    repo.commit("Add", {"check.sh": "echo hunter2; exit 1"})
    repo.goal("set", "Pass", "--check", "sh check.sh")
    repo.goal("assess", "--record")
    for form in ("markdown", "html", "csv"):
        assert "hunter2" not in repo.goal("report", "--format", form).out


def test_markdown_shows_users_text_as_text(repo):
    repo.goal("set", "A | <script>x</script> [link](http://example.com) *b*", "--id", "a")
    repo.goal("progress", "--note", "one\n# two\n![x](y)")
    html = MarkdownIt("js-default", {"html": True}).render(repo.goal("report").out)
    assert not any(tag in html for tag in ("<script", "<a ", "<em", "<img", "<h1>two"))
    assert html.count("<td") == 6


def test_csv_has_a_row_per_key_result_and_spending_once_per_goal(team):
    table = rows(team.goal("report", "--format", "csv").out)
    pages, reviewed = (row for row in table if row["goal"] == "docs")
    assert [pages[key] for key in ("before", "current", "comparison", "target")] == [
        "2",
        "6",
        "at least",
        "10",
    ]
    assert (pages["cost"], reviewed["cost"], len(table)) == ("1.5", "", 4)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "＝1", '"=1'])
def test_no_cell_of_the_csv_can_run_as_a_formula(repo, text):
    repo.goal("set", "Goal", f"--title={text}", f"--owner=a;{text}", "--kr", "Debt >= -1")
    repo.goal("progress", "--kr", "debt=-5")
    repo.goal("block", f"--reason=\t{text}")
    (row,) = rows(repo.goal("report", "--format", "csv").out)
    assert (row["title"], row["reason"], row["owner"]) == (f"'{text}", f"'{text}", f"a;'{text}")
    assert (row["current"], row["target"]) == ("-5", "-1")


def test_a_csv_file_beyond_ascii_tells_a_spreadsheet_its_encoding(repo):
    repo.goal("set", "Größe")
    repo.goal("report", "-o", "goals.csv")
    assert repo.read("goals.csv").startswith("\ufeffgoal,title")


def test_a_hand_written_goal_has_the_same_pace_as_in_the_list(repo):
    repo.commit("Add a goal", {".goals/late.md": "---\ndue: 2001-01-01\n---\n# Late\n"})
    (reported,), (listed,) = repo.json("report")["goals"], repo.json("list")["goals"]
    paces = [(each["health"], each["expected"]) for each in (reported, listed)]
    assert paces == [("off_track", 100)] * 2
