import pytest


@pytest.mark.parametrize("command", ["cancel", "clear", "cancel make-it --yes", "clear -y"])
def test_cancel_and_clear_abandon_the_goal_and_lose_nothing(goal, command):
    goal.goal("progress", "--note", "Half way")
    assert goal.json(*command.split())["status"] == "abandoned"
    assert [event.note for event in goal.events("make-it", "progress")] == ["Half way"]
    assert goal.json("reopen", "make-it")["status"] == "active"


def test_the_help_names_the_aliases_but_not_the_ignored_flag(repo):
    said = repo.goal("abandon", "-h").out
    assert "Aliases: cancel, clear" in said and "--yes" not in said
