import pytest

from tests.support.runs import run

VIEWS = [["show"], ["evidence"], ["log"], ["report"], ["report", "--format", "html"], ["diff", "base"]]


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
def test_every_view_says_how_a_completion_was_proved(repo, view):
    repo.goal("set", "Make it", "--check", "test -f made")
    repo.git("branch", "base")
    run(repo, "touch made")
    assert "clean, replay, silenced passed; tests not done" in " ".join(repo.goal(*view).out.split())


@pytest.mark.parametrize("view", [["list", "--all"], ["show"], ["report"], ["diff", "base"]], ids=" ".join)
def test_a_completion_that_rests_on_claims_is_marked(repo, view):
    repo.goal("set", "Make it", "--kr", "Guide")
    repo.git("branch", "base")
    run(repo, "touch made; git goal progress --kr guide=done --evidence made")
    assert any(mark in repo.goal(*view).out for mark in ("completed, claimed", "completed (claimed)"))
