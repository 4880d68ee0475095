"""What a new user meets: a narrow terminal, a slip, a look around."""

import pytest


@pytest.fixture
def quarter(repo):
    due = ("--start", "2000-01-01", "--due", "2001-01-01")
    repo.goal("set", "Delight our customers this quarter", "--id", "delight")
    repo.goal(
        *("set", "Make onboarding effortless for small teams", "--parent", "delight", *due),
        *("--owner", "somebody.with.a.long.name@example.com", "--kr", "Time to a first project <= 10 min"),
    )
    repo.goal("set", "Cut support load", "--parent", "delight", "--kr", "Tickets closed >= 100", *due)
    repo.goal("progress", "make", "--kr", "1=35")
    repo.goal("progress", "cut", "--kr", "1=50")
    return repo


@pytest.mark.parametrize("command", ["status", "list", "list --tree", "show delight", "show make"])
def test_it_fits_80_columns(quarter, command):
    shown = quarter.at_terminal(*command.split(), env={"COLUMNS": "80", "NO_COLOR": "1"}).out
    assert "make-onboarding-effortless" in shown
    assert "off track" in shown.lower()
    # A command stays on one line, to be copied.
    assert [line for line in shown.splitlines() if len(line) > 80 and "git goal" not in line] == []


def test_a_parent_shows_its_sub_goals_and_their_progress(quarter):
    shown = quarter.goal("show", "delight").out
    assert "25% with its sub-goals" in shown
    assert "cut-support-load" in shown.partition("Sub-goals")[2]


def test_status_names_the_goal_that_has_just_ended(repo):
    repo.goal("set", "Ship", "--check", "false")
    assert "✗ false" in repo.goal("close").out
    assert "The last one: ship  closed" in repo.goal("status").out
    assert repo.goal("list").out.startswith("No goal is open.")


def test_a_long_objective_gets_an_id_that_can_be_typed(repo):
    assert repo.json("set", "Keep the whole test suite in the green")["id"] == "keep-the-whole-test-suite"
    assert repo.json("set", "Let users log in")["id"] == "let-users-log-in"


def test_values_do_not_push_a_note_out_of_show(repo):
    repo.goal("set", "Grow", "--kr", "Users >= 100")
    repo.goal("progress", "--note", "The launch slipped")
    for value in range(6):
        repo.goal("progress", "--kr", f"1={value}")
    shown = repo.goal("show").out
    assert shown.index("users = 5") < shown.index("The launch slipped")


def test_an_estimate_is_confirmed(repo):
    repo.goal("set", "Grow", "--kr", "Users >= 100")
    assert "0% (estimate 40%)" in repo.goal("progress", "--pct", "40").out


def test_a_comparison_that_is_not_read_is_pointed_out(repo):
    assert "kr set grow 1 --target" in repo.goal("set", "Grow", "--kr", "Coverage > 95% on CI").out


def test_an_agent_named_in_place_of_a_goal(repo):
    repo.goal("set", "Ship")
    assert "--agent claude" in repo.goal("run", "claude", code=2).err


def test_a_missing_subcommand_lists_them(repo):
    assert "takes one of: add, set, rm" in repo.goal("kr", code=2).err


def test_grep_counting_nothing_is_0(repo):
    repo.goal("set", "Tidy")
    repo.goal("kr", "add", ".", "TODOs <= 0", "--measure", "grep -c TODO /dev/null")
    assert "✓ todos  0 (target <= 0)" in repo.goal("assess").out


def test_replace_abandons_nothing_beside_a_file_that_cannot_be_read(repo):
    repo.goal("set", "Ship")
    repo.write(".goals/other.md", "---\nstatus: [\n---\n")
    assert "unclear" in repo.goal("set", "Something else", "--replace", code=1).err
    assert repo.json("show", "ship", code=None)["status"] == "active"


def test_lint_warns_of_a_target_that_is_only_text(repo):
    repo.write(".goals/fast.md", "# Fast\n\n## Key results\n\n- Start-up <= 3 s\n- [ ] Python >= 3.12\n")
    warned = repo.goal("lint").err
    assert "`- target: <= 3 s`" in warned
    assert "Python" not in warned


def test_a_reason_that_resume_does_not_keep_is_not_dropped_in_silence(repo):
    repo.goal("set", "Ship it")
    assert "git goal progress ship-it --note" in repo.goal("resume", "--reason", "Use the cache").err
    repo.goal("pause")
    assert repo.goal("resume", "--reason", "Use the cache").err == ""
    assert "Use the cache" in repo.goal("context").out


def test_show_gives_the_paths_that_bound_the_work(repo):
    repo.goal("set", "Ship it", "--scope", "src/", "--protect", "bench/", "--holdout", "tests/unseen")
    assert "Scope: src/\nProtected: bench/\nHeld out: tests/unseen\n" in repo.goal("show").out
