"""In an attached session an agent only asks for completion. The end of its turn decides."""

import pytest

AGENTS = {
    "claude": {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "session-1"},
    "gemini": {"GEMINI_CLI": "1"},  # Its shell is not told the session's id.
}
ways_of_asking = pytest.mark.parametrize("asking", [["complete"], ["assess", "--record"]], ids=" ".join)


@pytest.fixture(params=AGENTS)
def session(request, goal, client_of):
    client = client_of(goal, name=request.param)
    client.hook("start", source="startup")
    goal.goal("link", "make-it")
    client.prompt()
    return client


@ways_of_asking
def test_work_that_still_holds_when_the_turn_ends_completes_the_goal(repo, session, asking):
    repo.write("made", "")
    repo.goal(*asking, env=AGENTS[session.name])
    session.hook("stop")
    assert repo.json("show", "make-it")["status"] == "completed"


@ways_of_asking
def test_work_that_is_undone_after_asking_does_not(repo, session, asking):
    made = repo.write("made", "")
    repo.goal(*asking, env=AGENTS[session.name])
    made.unlink()
    session.hook("stop")
    assert repo.json("show", "make-it")["status"] == "active"
