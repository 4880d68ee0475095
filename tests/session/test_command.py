import pytest


@pytest.mark.parametrize("name", ["/git-goal", "$git-goal", "/git-goal:git-goal"])
def test_an_objective_sets_a_goal_and_starts_work(repo, client, name):
    assert "stop the $(leak)" in client.prompt(f"{name} stop the $(leak)")
    assert client.held()
    assert repo.json("show")["objective"] == "stop the $(leak)"


@pytest.mark.parametrize("prompt", ["what is /git-goal clear", "/git-goals clear", ""])
def test_other_prompts_are_not_commands(repo, working, prompt):
    assert "Make it" in working.prompt(prompt)


def test_a_prompt_that_the_agent_scheduled_is_not_the_persons_word(repo, working):
    working.hook("stop", session_crons=[{"prompt": "/git-goal clear"}])
    working.prompt("/git-goal clear")
    assert repo.json("show")["status"] == "active"


def test_status_and_help_answer_without_a_turn(repo, client):
    assert "no goal is open" in client.answer("/git-goal")
    repo.goal("set", "Make it", "--check", "false")
    assert "Goal active: Make it" in client.answer("/git-goal status")
    assert "/git-goal next OBJECTIVE" in client.answer("/git-goal help")
    assert "the objective is missing" in client.answer("/git-goal replace")


def test_pause_and_resume_are_the_persons_word(repo, working):
    assert "Goal paused" in working.answer("/git-goal pause")
    assert repo.events("make-it", "pause")[0].agent is None
    assert "Make it" in working.prompt("/git-goal resume") and working.held()


def test_a_changed_pin_is_shown_and_must_be_accepted(repo, working):
    repo.write(".goals/make-it.md", repo.read(".goals/make-it.md").replace("-f made", "-f other"))
    assert not working.held()
    assert "/git-goal resume make-it --accept" in working.answer("/git-goal resume")
    assert "-f other" in working.prompt("/git-goal resume make-it --accept") and working.held()


def test_a_second_objective_must_say_whether_it_replaces_the_first(repo, working):
    assert "/git-goal replace" in working.answer("/git-goal Ship it")
    assert "Ship it" in working.prompt("/git-goal replace Ship it") and working.held()
    assert repo.json("show", "make-it")["status"] == "abandoned"
    assert repo.workspace().pinned_ids() == ["ship-it"]


@pytest.mark.parametrize("edited", [False, True])
def test_the_next_goal_starts_by_itself_only_as_the_person_queued_it(repo, working, edited):
    assert "Goal queued" in working.answer("/git-goal next Ship it")
    if edited:
        repo.write(
            ".goals/ship-it.md", repo.read(".goals/ship-it.md") + "\n## Key results\n\n- A\n  - check: `x`\n"
        )
    repo.write("made", "")
    assert ("Ship it" in working.context("stop")) != edited
    assert repo.json("show")["id"] == "ship-it"


def test_nor_does_it_start_once_someone_has_made_it_ongoing(repo, working):
    working.answer("/git-goal next Ship it")
    repo.write(
        ".goals/ship-it.md", repo.read(".goals/ship-it.md").replace("---\n", "---\nongoing: true\n", 1)
    )
    repo.write("made", "")
    assert "To start it: /git-goal resume" in working.hook("stop")["systemMessage"]


def test_complete_is_audited(repo, working):
    assert "is not complete" in working.answer("/git-goal complete")
    repo.write("made", "")
    assert "Goal completed" in working.answer("/git-goal complete")


@pytest.mark.parametrize("word", ["clear", "stop", "off", "reset", "Cancel"])
def test_clear_ends_the_goal_and_can_be_undone(repo, working, word):
    assert "git goal reopen make-it" in working.answer(f"/git-goal {word}")
    assert "<goal-data>" not in working.prompt() and not working.held()
    repo.goal("reopen", "make-it")
    assert "Make it" in working.prompt() and not working.held()
