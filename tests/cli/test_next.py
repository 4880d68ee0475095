from pathlib import Path

import pytest

from tests.support.agents import scripted
from tests.support.sandbox import AS_AGENT, wait_until
from tests.support.screen import Screen

MAKE = 'touch "$GIT_GOAL.txt"'


@pytest.fixture
def three(repo):
    for name in ("one", "two", "three"):
        repo.goal("next", f"Make {name}", "--id", name, "--check", f"test -f {name}.txt")
    return repo


def queue(repo):
    return [goal["id"] for goal in repo.json("next", "list")["queue"]]


def statuses(repo):
    return [repo.json("show", name)["status"] for name in ("one", "two", "three")]


def test_next_says_whether_the_goal_waits(repo):
    assert "active at once" in repo.goal("next", "First").out
    assert "Queued, at place 1" in repo.goal("next", "Second", "--turns", 3).out
    assert repo.json("next", "--", "list")["position"] == 2
    assert repo.goal("next", "move", "sec", "last").out == "1. list    list\n2. second  Second\n"


@pytest.mark.parametrize(
    "words", [("move", "two"), ("move", "two", "0"), ("list", "--check", "x"), ("Two", "words"), ("",)]
)
def test_misuse_queues_nothing(three, words):
    three.goal("next", *words, code=2)
    assert queue(three) == ["two", "three"]


def test_a_run_goes_through_the_queue_and_shows_the_agent_one_goal_at_a_time(three):
    result = three.json("run", *scripted(MAKE))
    assert (result["id"], result["run"]["completed_before"], result["run"]["turns"]) == (
        "three",
        ["one", "two"],
        3,
    )
    assert statuses(three) == ["completed"] * 3
    assert "Make two" not in (Path.home() / "prompt1").read_text()
    assert "Make two" in (Path.home() / "prompt2").read_text()


def test_the_runs_limit_covers_the_whole_queue(three):
    out = three.goal("run", "--max-turns", 2, *scripted(MAKE)).out
    assert statuses(three) == ["completed", "completed", "active"]
    assert "now active: three" in out


def test_continue_takes_one_turn_only(three):
    three.goal("continue", *scripted(MAKE))
    assert statuses(three) == ["completed", "active", "queued"]


def test_a_block_ends_the_run_and_says_what_is_waiting(three):
    out = three.goal("run", *scripted("git goal block --impossible --reason No"), code=3).out
    assert statuses(three) == ["blocked", "queued", "queued"]
    for said in (out, three.goal("status").out, three.goal("block", "--reason", "Still no").out):
        assert "Waiting in the queue until it completes: two, three" in said


def test_with_no_goal_open_status_points_at_the_queue(three):
    three.goal("abandon")
    assert "git goal resume two" in three.goal("status").out


def test_an_agent_does_not_see_the_queue(three):
    assert "two" not in three.goal("block", "--needs-input", "--reason", "?", env=AS_AGENT).text
    assert "two" not in three.goal("next", "list", env=AS_AGENT, code=1).text


def test_a_run_does_not_take_up_a_goal_that_its_agent_rewrote(three):
    rewrite = "sed 's/test -f/touch/' .goals/two.md >../two.md; mv ../two.md .goals/two.md"
    run = three.goal("run", "--here", *scripted(f"{MAKE}; {rewrite}"), code=1)
    assert "changed during this run" in run.err
    assert not (three.root / "two.txt").exists()


def test_a_goal_queued_while_the_run_goes_on_is_taken_up(repo):
    repo.goal("set", "one", "--check", "test -f one.txt")
    wait = 'touch "$HOME/started"; until [ -f "$HOME/go" ]; do sleep 0.05; done'
    process = repo.spawn("run", *scripted(f"{wait}; {MAKE}"))
    try:
        wait_until((Path.home() / "started").exists)
        repo.goal("next", "two", "--check", "test -f two.txt")
    finally:
        (Path.home() / "go").touch()
        process.communicate()
    assert (process.returncode, repo.json("show", "two")["status"]) == (0, "completed")


def test_a_run_in_its_own_worktree_leaves_the_queue_alone(three):
    three.goal("run", "--worktree", *scripted(MAKE))
    assert "status: queued" in three.git("show", "goal/one-run:.goals/two.md")


def test_the_screen_needs_a_terminal(three):
    assert "needs a terminal" in three.goal("next", "manage", code=1).err


@pytest.mark.slow
def test_the_screen_moves_edits_and_deletes_in_a_real_terminal(three):
    three.goal("next", "Make four", "--id", "four")
    with Screen(three.root, "git", "goal", "next", "manage") as screen:

        def press(*keys, until):
            for key in keys:
                screen.press(key)
            screen.wait_for(until)

        press(until="> 1. two")
        press("Space", "Down", until="↕ 2. two")
        press("Escape", until="> 1. two")
        press("Down", "Down", "Space", "Up", "Up", "Space", until="> 1. four")
        assert queue(three) == ["four", "two", "three"]
        press("E", "C-u", "Enter", until="cannot be empty")
        press("Do deeds", "C-j", "second", "\x1b[13;2u", "third", "\x1b[27;2;13~", "last", until="last")
        press("Enter", until="Space pick up")
        edited = three.json("show", "four")
        assert edited["objective"] == "Do deeds\nsecond\nthird\nlast" and edited["title"].startswith(
            "Do deeds"
        )
        press("Down", "d", until="Delete it?")
        press("n", until="Space pick up")
        press("Down", "D", "y", until="Deleted three")
        press("Escape", until="ENDED 0")
    assert queue(three) == ["four", "two"]
    assert three.git("status", "--porcelain") == ""


def test_an_agents_edit_to_another_goal_never_leaves_its_worktree(three):
    before = three.read(".goals/two.md")
    run = three.goal("continue", *scripted("echo more >>.goals/two.md"))
    assert "change to .goals/two.md was dropped" in run.err
    assert three.read(".goals/two.md") == before
