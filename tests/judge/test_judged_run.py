import json
import shlex
from pathlib import Path

import pytest

from tests.support.agents import scripted
from tests.support.sandbox import wait_until


def judge_says(repo, **answer):
    repo.git("config", "goal.judge", f"cat >/dev/null; echo {shlex.quote(json.dumps(answer))}")


def test_the_judge_is_asked_only_with_assess(goal):
    judge_says(goal, advanced=True, note="Halfway there")
    assert "judge" not in goal.goal("continue", *scripted("touch a")).out.partition("Turn 1")[2]
    assert "the work advanced" in goal.goal("continue", "--assess", *scripted("touch b")).out
    assert [event.note for event in goal.events("make-it", "progress")] == ["Halfway there"]


def test_a_judge_that_fails_changes_no_outcome(goal):
    goal.git("config", "goal.judge", "exit 1")
    assert "The judge failed" in goal.goal("run", "--assess", *scripted("touch a", "touch made")).out
    assert goal.json("show")["verified"]


def test_a_judge_that_disagrees_holds_an_agents_claim(repo):
    repo.goal("set", "Write it")
    judge_says(repo, agree=False, reason="It is empty")
    result = repo.json("continue", *scripted("touch it; git goal complete --evidence it"))
    assert result["status"] == "active" and "It is empty" in result["run"]["reason"]


def test_the_judges_last_tick_completes_the_goal_without_another_turn(repo):
    repo.goal("set", "Write it", "--kr", "Guide")
    judge_says(
        repo, advanced=True, agree=True, values=[{"kr": "guide", "value": "done", "evidence": ["guide"]}]
    )
    result = repo.json("run", "--assess", *scripted("echo text >guide"))
    assert (result["status"], result["run"]["turns"]) == ("completed", 1)


CLAIM = ["--", "git", "goal", "progress", "--kr", "1=done", "--evidence", "README.md"]


@pytest.mark.parametrize("judge", ["exit 1", "echo No, I do not agree.", "echo '{\"agree\": false,}'"])
def test_a_claim_waits_for_a_judge_that_gives_no_answer(repo, judge):
    repo.goal("set", "Write", "--kr", "Guide")
    repo.git("config", "goal.judge", judge)
    result = repo.json("run", *CLAIM, code=3)
    assert (result["status"], result["run"]["turns"]) == ("needs_input", 1)
    assert "the judge, which gave no answer" in repo.events("write", "block")[0].note
    assert "gave no answer" in repo.goal("complete", code=1).err

    judge_says(repo, agree=True)
    repo.goal("resume")
    assert repo.json("run", *CLAIM)["run"]["turns"] == 0


def test_a_pause_while_the_judge_thinks_stops_the_run(repo):
    repo.goal("set", "Write", "--kr", "Guide")
    repo.git("config", "goal.judge", 'touch "$HOME/asked"; sleep 300')
    process = repo.spawn("run", *CLAIM)
    wait_until((Path.home() / "asked").exists)
    repo.goal("pause")
    process.communicate(timeout=60)
    assert (process.returncode, repo.json("show")["status"]) == (6, "paused")
