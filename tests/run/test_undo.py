"""`git goal undo`."""

import pytest

from tests.support.commits import status
from tests.support.runs import committed_status, one_turn, rescued, run, tracked
from tests.support.sandbox import AS_AGENT

PLACES = pytest.mark.parametrize("flags", [[], ["--here"], ["--worktree"]])


@PLACES
def test_undo_takes_back_the_code_and_the_claims_and_reopens_the_goal(goal, flags):
    goal.goal("kr", "add", ".", "Documented")
    claim = "git goal progress --kr documented=done --evidence README.md --note 'Wrote it up'"
    run(goal, "touch a", f"touch made; echo docs >>README.md; {claim}", flags=flags)

    goal.goal("undo")

    shown = goal.json("show", "make-it")
    assert (shown["status"], shown["key_results"][1]["state"]) == ("active", "unsatisfied")
    assert shown["key_results"][0]["state"] != "satisfied"
    if "--worktree" in flags:
        goal.goal("land")
    assert (tracked(goal) & {"a", "made"}, goal.read("README.md")) == ({"a"}, "# Project\n")
    assert (committed_status(goal), status(goal), shown["usage"]["turns"]) == ("active", [], 2)


def test_an_earlier_turn_goes_and_later_work_stays(goal):
    run(goal, "touch a", "touch b", "touch made")
    goal.write("README.md", "mine\n")
    goal.goal("undo", "--turn", "1")
    assert (tracked(goal) & {"a", "b", "made"}, status(goal)) == ({"b", "made"}, [" M README.md"])
    assert "undone already" in goal.goal("undo", "--turn", "1", code=1).err
    goal.goal("undo")
    goal.goal("undo")
    assert "no turn to undo" in goal.goal("undo", code=1).err


def test_a_turn_that_later_work_rests_on_is_left_whole(goal):
    run(goal, "echo 1 >a; touch b", "echo 2 >a; touch made")
    head = goal.git("rev-parse", "HEAD")
    assert "conflicts with other changes to a" in goal.goal("undo", "--turn", "1", code=1).err
    assert (goal.git("rev-parse", "HEAD"), status(goal)) == (head, [])


def test_in_place_undo_brings_back_what_the_agent_discarded(goal):
    goal.commit("Ignore", {".gitignore": ".env\n"})
    mine = {"README.md": "# Project\nmine\n", "notes.txt": "also mine\n", ".env": "PORT=1\n"}
    for name, content in mine.items():
        goal.write(name, content)
    said = one_turn(goal, "git checkout README.md; git clean -fdx; touch new", flags=["--here"])
    assert "git goal undo" in said
    assert rescued(goal) == mine
    assert "notes.txt" in goal.goal("status").out

    goal.goal("undo")
    assert {name: goal.read(name) for name in mine} == mine
    assert not (goal.root / "new").exists()
    assert (goal.root / ".env").stat().st_mode & 0o077 == 0


def test_work_that_arrived_uncommitted_is_undone_without_a_commit(goal):
    goal.write("README.md", "mine\n")
    run(goal, "echo agent >>README.md; touch made")
    goal.goal("undo")
    assert (goal.read("README.md"), (goal.root / "made").exists()) == ("mine\n", False)
    assert (goal.json("show")["status"], goal.git("show", "HEAD:README.md")) == ("active", "# Project")


def test_an_agent_may_neither_undo_nor_land(goal):
    one_turn(goal, "touch a")
    goal.goal("undo", env=AS_AGENT, code=1)
    assert "error: an agent" in one_turn(goal, "git goal land 2>&1 || true")
    assert "a" in tracked(goal)
