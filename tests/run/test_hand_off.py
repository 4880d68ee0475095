from pathlib import Path

from tests.support.agents import scripted
from tests.support.sandbox import Sandbox


def test_another_agent_in_another_clone_goes_on_from_where_the_first_stopped(repo, tmp_path):
    repo.git("init", "--quiet", "--bare", str(tmp_path / "origin"))
    repo.git("switch", "--create", "work")
    repo.commit("Add code", {"errors": "9\n"})
    repo.goal("set", "Clean up", "--kr", "Pages written >= 5", "--turns", 3)
    repo.goal("kr", "add", ".", "Errors", "--measure", "cat errors", "--target", "<= 0")
    first = "echo 4 >errors; git goal progress --kr pages=2; git goal drift --note 'A regex was too greedy'"
    repo.goal(
        "run", "--max-turns", 2, *scripted(first, "git goal block --reason 'The mirror is down'"), code=3
    )
    repo.git("push", "--quiet", str(tmp_path / "origin"), "work")

    there = Sandbox(tmp_path / "origin").clone(tmp_path / "elsewhere", "--branch", "work")
    other = there.write("../other-agent", '#!/bin/sh\ncat >"$HOME/handed"; echo 3 >errors\n', executable=True)
    result = there.json("run", "--", other, code=3)

    prompt = (Path.home() / "handed").read_text()
    for carried in ("now 2,", "now 4,", "A regex was too greedy", "The mirror is down", "left: 1 of 3 turns"):
        assert carried in prompt
    assert (result["status"], result["usage"]["turns"], result["run"]["turns"]) == ("budget_limited", 3, 1)
    assert [turn.agent for turn in there.events("clean-up", "turn")] == ["sh", "sh", "other-agent"]


def test_a_goal_that_waits_for_input_still_waits_in_the_clone(goal, tmp_path):
    goal.goal("run", *scripted("git goal block --needs-input --reason 'Which colour?'"), code=3)
    there = goal.clone(tmp_path / "elsewhere")
    assert "Which colour?" in there.goal("run", "--", "touch", "made", code=1).err
    there.goal("resume")
    there.goal("run", "--", "touch", "made")
