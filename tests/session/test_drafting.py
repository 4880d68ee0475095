"""`/git-goal OBJECTIVE` has the session's own agent draft the goal."""

import pytest

from gitgoal.model.goal import KeyResult
from gitgoal.run.context import LIMIT
from tests.support.agents import scripted
from tests.support.drafts import ID, QUESTIONS, SENTENCE, drafts, goal_text

DRAFT = ".goals/.draft/git-goal-draft.md"
CHECK = "sh tests/check.sh"


@pytest.fixture
def asked(repo, client):
    request = client.prompt(f"/git-goal {SENTENCE}")
    assert f"<wish>\n{SENTENCE}\n</wish>" in request and DRAFT in request and len(request) < LIMIT
    return client


@pytest.fixture
def proposed(repo, asked, tmp_path):
    repo.write(DRAFT, goal_text(CHECK))
    repo.write(".goals/.draft/tests/check.sh", f"touch {tmp_path}/ran; test -f made\n")
    repo.write(".goals/.draft/calc.py", "")
    stopped = asked.hook("stop")
    assert f"$ {CHECK}" in stopped["systemMessage"] and "hookSpecificOutput" not in stopped
    assert not (tmp_path / "ran").exists() and repo.git("status", "--porcelain") == ""
    return asked


def test_from_the_command_to_a_proved_goal(repo, proposed):
    repo.write("mine", "")
    assert "Result 1: unsatisfied" in proposed.answer("/git-goal try")
    assert repo.json("show")["key_results"] == []

    assert CHECK in proposed.prompt("/git-goal accept")
    added = repo.git("log", "-1", "--name-only", "--format=", "--grep=add key results").split()
    assert added == [f".goals/{ID}.md", "tests/check.sh"]
    assert proposed.held()
    repo.write("made", "")
    assert "Goal completed" in proposed.hook("stop")["systemMessage"]
    shown = repo.json("show", ID)
    assert (shown["basis"], shown["usage"]["turns"]) == ("proved", 2)


def test_a_draft_on_which_nothing_fails_goes_back_twice_and_is_never_accepted(repo, asked):
    repo.write(DRAFT, goal_text("true"))
    asked.hook("stop")
    for attempt in ("test 1", "test 2"):
        assert "Nothing fails today" in asked.prompt("/git-goal accept")
        repo.write(DRAFT, goal_text(attempt))
        asked.hook("stop")
    assert "Nothing fails today" in asked.answer("/git-goal accept")
    assert repo.json("show")["key_results"] == []


def test_a_draft_that_cannot_be_read_goes_back_at_once(repo, asked):
    repo.write(DRAFT, goal_text("test -f made").replace("check", "chek"))
    assert "git-goal-draft.md:7" in asked.context("stop")
    repo.write(DRAFT, repo.read(DRAFT).replace("chek", "check"))
    assert "/git-goal accept" in asked.hook("stop")["systemMessage"]


def test_questions_wait_for_the_persons_next_message(repo, asked):
    repo.write(DRAFT, QUESTIONS)
    stopped = asked.hook("stop")
    assert "or of matrices?" in stopped["systemMessage"] and "hookSpecificOutput" not in stopped
    assert "<wish>" in asked.prompt("Whole numbers")
    repo.write(DRAFT, goal_text("test -f made"))
    assert "$ test -f made" in asked.hook("stop")["systemMessage"]


def test_a_message_has_the_agent_revise_the_draft(repo, proposed):
    assert "Your earlier draft" in proposed.prompt("Check for another file too")
    repo.write(DRAFT, repo.read(DRAFT) + "- Other\n  - check: `test -f other`\n")
    told = proposed.hook("stop")["systemMessage"]
    assert "test -f other" in told and "tests/check.sh (1 line)" in told


def test_commands_that_changed_since_they_were_shown_are_shown_before_they_run(repo, proposed, tmp_path):
    path = f".git/goal/drafts/{ID}/goal.md"
    repo.write(path, repo.read(path).replace(CHECK, f"{CHECK} again"))
    assert f"$ {CHECK} again" in proposed.answer("/git-goal accept")
    assert not (tmp_path / "ran").exists()


def test_a_draft_outlasts_its_session(repo, proposed, client_of):
    proposed.hook("end")
    assert CHECK in client_of(repo, "session-2").prompt("/git-goal accept")


def test_a_dropped_draft_leaves_the_goal_as_it_was(repo, proposed):
    assert "The draft is dropped" in proposed.answer("/git-goal drop")
    assert "no draft" in proposed.answer("/git-goal accept")
    assert "There are no key results" in proposed.prompt("/git-goal resume") and proposed.held()


def test_an_agent_that_drafts_nothing_is_held_to_the_objective_alone(asked):
    stopped = asked.hook("stop")
    assert "nothing was drafted" in stopped["systemMessage"]
    assert "not met yet" in stopped["hookSpecificOutput"]["additionalContext"]


def test_set_drafts_nothing(client):
    assert "<goal-data>" in client.prompt(f"/git-goal set {SENTENCE}")


def test_a_command_with_the_fingerprint_of_one_that_was_shown_is_shown_too(repo, asked):
    shown, other = "test -f plumless", "test -f buckeroo"
    assert KeyResult("", "", check=shown).fingerprint() == KeyResult("", "", check=other).fingerprint()
    repo.write(DRAFT, goal_text(shown))
    asked.hook("stop")
    repo.write(f".git/goal/drafts/{ID}/goal.md", goal_text(other))
    assert f"$ {other}" in asked.answer("/git-goal try")


def test_a_draft_is_not_laid_out_through_a_link(repo, proposed):
    mine = repo.write("mine/check.sh", "mine\n")
    (repo.root / ".goals/.draft").mkdir()
    (repo.root / ".goals/.draft/tests").symlink_to(mine.parent)
    proposed.prompt("Check for another file too")
    assert mine.read_text() == "mine\n" and "test -f made" in repo.read(".goals/.draft/tests/check.sh")


def test_a_draft_that_waits_from_a_terminal_is_taken_over(repo, client):
    repo.goal("draft", SENTENCE, *scripted(drafts("test -f made")), code=3)
    assert "Your earlier draft" in client.prompt(f"/git-goal {SENTENCE}")
    assert "$ test -f made" in client.hook("stop")["systemMessage"]
    assert "test -f made" in client.prompt("/git-goal accept")


def test_all_that_the_agent_added_is_shown_before_it_can_be_accepted(repo, asked):
    repo.write(DRAFT, goal_text("false", keys="scope: [src/]\nbudget: {turns: 9}", objective="As mul."))
    assert "As mul.\nScope: src/\nBudget: 9 turns" in asked.hook("stop")["systemMessage"]


@pytest.mark.parametrize("word", ["resume", "clear"])
def test_a_drafting_turn_that_was_interrupted_leaves_nothing_behind(repo, asked, word):
    repo.write(DRAFT, goal_text(CHECK))
    asked.hook("prompt", prompt=f"/git-goal {word}")
    assert repo.git("status", "--porcelain") == ""
