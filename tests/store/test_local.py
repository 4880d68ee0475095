"""The files under .git/goal/."""

import json

import pytest

from tests.support.agents import scripted


def everything(repo):
    files = [*repo.root.glob(".git/goal/pins/*"), *repo.root.glob(".goals/**/*.md")]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "command",
    [["abandon"], ["resume", "--accept"], ["rm", "--yes"], ["complete", "--force", "--reason", "x"]],
)
def test_a_command_that_fails_leaves_the_pin_and_the_goal_as_they_were(goal, command):
    goal.commit("Add a spec", {"spec": "1"})
    goal.goal("edit", "--protect", "spec")
    goal.goal("run", *scripted("echo 2 >spec; touch made"), code=3)
    before = everything(goal)
    goal.git("config", "goal.noVerify", "maybe")
    goal.goal(*command, code=1)
    goal.git("config", "--unset", "goal.noVerify")
    assert everything(goal) == before
    assert "the protected file spec was edited" in goal.goal("resume", code=1).err


@pytest.mark.parametrize("content", [{"later": 1}, None])
def test_unknown_keys_and_damaged_files_are_passed_over(goal, content):
    marker = {"goal": "make-it", "root": str(goal.root), "agent": "codex", "started": 1.0}
    goal.write(".git/goal/runs/abc.json", json.dumps(marker | content) if content else '{"goal": 1}')
    assert goal.json("show")["status"] == ("paused" if content else "active")


def test_a_later_format_asks_for_an_upgrade(goal):
    goal.goal("continue", "--", "true")
    assert goal.read(".git/goal/format") == "1\n"
    goal.write(".git/goal/format", "2\n")
    assert goal.json("show", code=1)["error"]["hint"] == "Upgrade git goal."
