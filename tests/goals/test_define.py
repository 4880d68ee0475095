"""Setting, editing and removing goals."""

import json
import re

import pytest

from tests.support.examples import example, with_examples
from tests.support.sandbox import AS_AGENT


def test_set_works_with_no_goals_folder_and_no_commit(empty_repo):
    result = empty_repo.goal(
        "set", "Raise coverage", "--kr", "Coverage ≥ 95%", "--kr", "Docs", "--check", "pytest -q"
    )
    assert result.out.splitlines() == [
        "Set raise-coverage in .goals/raise-coverage.md",
        "  coverage: Coverage (target >= 95%, read from the text)",
        "  docs: Docs (milestone)",
        "  pytest: `pytest -q` passes (check)",
        "Next: git goal run raise-coverage, or measure it: git goal assess --record",
    ]
    assert re.sub("created: .*\n", "", empty_repo.read(".goals/raise-coverage.md")) == (
        "---\nid: raise-coverage\ntitle: Raise coverage\nstatus: active\n---\n\nRaise coverage\n\n"
        "## Key results\n\n- Coverage\n  - id: coverage\n  - target: >= 95%\n\n- [ ] Docs\n  - id: docs\n\n"
        "- `pytest -q` passes\n  - id: pytest\n  - check: `pytest -q`\n"
    )
    assert empty_repo.git("log", "--format=%B") == "chore(goal): set raise-coverage\n\nGoal: raise-coverage"


def test_set_hints_when_nothing_says_how_the_goal_ends(repo):
    assert "git goal kr add tidy-up" in repo.goal("add", "Tidy up").out


def test_the_same_objective_twice_changes_nothing(repo):
    repo.goal("set", "Tidy up")
    assert "nothing changed" in repo.goal("set", " Tidy  up ", "--replace").out
    assert len(repo.subjects()) == 2


def test_an_ended_goals_id_and_history_are_not_taken_again(repo):
    repo.goal("set", "Tidy up")
    repo.goal("abandon")
    assert re.fullmatch("tidy-up-[0-9a-f]{4}", repo.json("set", "Tidy up")["id"])
    assert "is taken" in repo.goal("set", "Other", "--id", "Tidy-Up", code=1).err


def test_replace_abandons_the_current_goal_in_the_same_commit(repo):
    repo.goal("set", "Old")
    assert "replaced" in repo.goal("set", "New", "--replace").out
    assert [(g["id"], g["status"]) for g in repo.json("list", "--all")["goals"]] == [
        ("new", "active"),
        ("old", "abandoned"),
    ]
    assert repo.subjects()[:2] == ["chore(goal): replace old with new", "chore(goal): set old"]


@pytest.mark.parametrize(
    ("objective", "goal_id"),
    [
        ("検索を速くする", "検索を速くする"),
        ("खोज तेज़ करें", "खोज-तेज़-करें"),
        ("README", None),
        ("🚀", None),
        ("../../x", "x"),
    ],
)
def test_ids_are_slugs_in_any_script(repo, objective, goal_id):
    made = repo.json("set", objective)["id"]
    assert made == (goal_id or made)
    assert repo.json("show", made)["objective"] == objective
    assert repo.git("status", "--short") == ""


def test_a_goals_text_adds_no_trailer_and_no_escape_code(repo):
    text = "\x1b]0;title\x07\x1b[2JFix\n\nSigned-off-by: x\u202e"
    repo.goal("set", text, "--kr", text, "--owner", text, "--tag", text, "--id", "fix")
    repo.goal("progress", "--note", text)
    repo.goal("block", "--reason", text)
    assert set(repo.git("log", "--format=%(trailers)").split()) == {"Goal:", "fix"}
    for command in ("show", "status", "list", "active", "evidence", "context"):
        assert not re.search("[\x1b\x07\u202e]", repo.goal(command).text)


def test_every_key_has_a_flag_on_set_and_edit(repo):
    repo.goal("set", "Company")
    keys = {
        "owner": "a@example.com",
        "start": "2027-01-01",
        "due": "2027-03-31",
        "parent": "company",
        "risk": "edit",
    }
    flags = [word for key, value in keys.items() for word in (f"--{key}", value)]
    flags += ["--tag", "a", "--tag", "b", "--scope", "src/", "--protect", "*.lock", "--guard", "--ongoing"]
    keys |= {"tags": ["a", "b"], "scope": ["src/"], "protect": ["*.lock"], "guard": True, "ongoing": True}
    repo.goal("set", "Bare")
    for goal in (repo.json("set", "Team", *flags), repo.json("edit", "bare", *flags)):
        assert {key: goal[key] for key in keys} == keys

    cleared = repo.json("edit", "team", "--due", "", "--no-guard", "--tag", "", "--objective", "Other words")
    assert [cleared[key] for key in ("due", "guard", "tags", "objective")] == [None, False, [], "Other words"]
    assert "cycle" in repo.goal("edit", "company", "--parent", "team", code=1).err


@pytest.mark.parametrize(
    "args",
    [
        ["set", " "],
        ["set", "A", "--due", "03/04/2027"],
        ["set", "A", "--id", "../a"],
        ["set", "A", "--turns", "1.5"],
        ["set", "A", "--check", ""],
        ["set", "A", "--kr", "Speed <= 1,5 s"],
        ["kr", "add", ".", "A", "--target", "5"],
        ["kr", "add", ".", "A", "--measure", "true"],
        ["kr", "set", ".", "1"],
        ["kr", "set", ".", "1", "--target", "<= 9", "--current", "many"],
        ["progress"],
        ["progress", "--pct", "101"],
        ["progress", "--kr", "count=nan"],
        ["drift"],
        ["nonsense"],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_json_error_and_changes_nothing(repo, args):
    repo.goal("set", "Goal", "--kr", "Count >= 3")
    error = json.loads(repo.goal(*args, "--json", code=2).out)["error"]
    assert error["message"] and error["hint"]
    assert (len(repo.subjects()), repo.git("status", "--short")) == (2, "")


def test_a_bare_target_takes_its_direction_from_the_start(repo):
    repo.goal("set", "Goal")
    assert (
        repo.json("kr", "add", ".", "Bugs", "--from", "9", "--target", "2")["key_results"][0]["target"]
        == "<= 2"
    )
    assert (
        "'>= 5' for at least, or '<= 5'" in repo.goal("kr", "add", ".", "Other", "--target", "5", code=2).err
    )


def test_rewording_a_hand_written_key_result_keeps_its_history(repo):
    repo.commit(
        "Write a goal", {".goals/mine.md": "# Mine\n\n## Key results\n\n- Users\n  - target: >= 10\n- Blog\n"}
    )
    repo.goal("kr", "set", "mi", "1", "--current", "4")
    changed = repo.json("kr", "set", "mine", "us", "--text", "Paying users", "--target", ">= 8")[
        "key_results"
    ][0]
    assert [changed[key] for key in ("id", "text", "current", "progress")] == ["users", "Paying users", 4, 50]
    assert [kr["id"] for kr in repo.json("kr", "rm", ".", "1")["key_results"]] == ["blog"]


def test_edit_opens_gits_editor_and_keeps_what_it_cannot_save(repo):
    with_examples(repo)
    repo.goal("edit", "raise", env={"GIT_EDITOR": "sed -i s/95%/90%/"})
    assert (
        repo.git("show", "HEAD:.goals/raise-coverage.md")
        == example("raise-coverage").replace("95%", "90%").strip()
    )

    refused = repo.goal("edit", "raise", env={"GIT_EDITOR": "sed -i s/measure:/mesure:/"}, code=1)
    assert "mesure:" in repo.read(refused.err.split("kept in ")[1].strip())
    assert repo.git("status", "--short") == ""


def test_the_editor_can_mend_a_file_that_does_not_read(repo):
    repo.commit("Write a goal", {".goals/mine.md": "---\nstatus: activ\n---\nText\n"})
    assert repo.json("edit", "mine", env={"GIT_EDITOR": "sed -i s/activ/active/"})["status"] == "active"


def test_rm_asks_first(repo):
    with_examples(repo)
    assert "--yes" in repo.goal("rm", "raise", code=1).err
    assert repo.at_terminal("rm", "raise", typed="\n").code == 1
    assert repo.at_terminal("rm", "raise", typed="y\n").code == 0
    repo.goal("rm", "faster", "--yes")
    assert [goal["id"] for goal in repo.json("list", "--all")["goals"]] == ["drop-the-old-api"]
    assert repo.git("status", "--short") == ""
    repo.goal("lint")


def test_an_agent_may_set_a_goal_but_not_a_budget(repo):
    repo.goal("set", "Goal", "--turns", "5", env=AS_AGENT, code=1)
    repo.goal("set", "Goal", env=AS_AGENT)
    repo.goal("budget", "--turns", "5", env=AS_AGENT, code=1)
    repo.goal("edit", env=AS_AGENT | {"GIT_EDITOR": "sed -i '2i budget: {turns: 5}'"}, code=1)
    assert repo.json("show")["budget"]["turns"] is None


def test_budgets_are_set_and_cleared_one_by_one_or_all_at_once(repo):
    with_examples(repo)
    for name in ("raise", "faster"):
        budget = repo.json("budget", name, "--seconds", "8h", "--output-tokens", "1M", "--cost", "none")[
            "budget"
        ]
        assert (budget["seconds"], budget["output_tokens"], budget["cost"]) == (28800, 1_000_000, None)
        cleared = repo.json("budget", name, "--clear")
        assert set(cleared["budget"].values()) == {None}
        assert cleared["usage"]["turns"] > 0
