import pytest

from gitgoal.goals.queue import enqueue, move, queued
from gitgoal.model.errors import GoalError


@pytest.fixture
def ws(repo):
    """`a` is active; `b`, `c` and `d` wait."""
    ws = repo.workspace()
    for name in "abcd":
        enqueue(ws, name)
    return ws


def order(ws):
    return "".join(state.id for state in queued(ws))


def test_the_first_goal_is_active_and_later_ones_wait(repo, ws):
    assert repo.json("active")["goal"] == "a"
    assert order(ws) == "bcd"


def test_a_move_rewrites_only_the_moved_goal(repo, ws):
    move(ws, "d", 1)
    assert order(ws) == "dbc"
    assert repo.git("show", "--name-only", "--format=") == ".goals/d.md"
    move(ws, "d", 99)
    assert order(ws) == "bcd"


def test_the_queue_is_renumbered_when_there_is_no_room(ws):
    expected = "bcd"
    for _ in range(10):
        move(ws, expected[2], 2)
        expected = expected[0] + expected[2] + expected[1]
        assert order(ws) == expected


def test_hand_written_goals_without_an_order_come_last_and_can_be_passed(repo, ws):
    repo.commit("Add", {".goals/e.md": "---\nstatus: queued\n---\n# E\n"})
    assert order(ws) == "bcde"
    move(ws, "b", 4)
    assert order(ws) == "cdeb"


def test_only_a_queued_goal_can_be_moved(ws):
    with pytest.raises(GoalError, match="not queued but active"):
        move(ws, "a", 1)


def test_completing_the_current_goal_promotes_the_first_in_the_same_commit(repo, ws):
    repo.goal("complete")
    assert repo.json("active")["goal"] == "b"
    assert order(ws) == "cd"
    assert "order" not in repo.read(".goals/b.md")
    assert {".goals/a.md", ".goals/b.md"} <= set(repo.git("show", "--name-only", "--format=").split())


def test_completing_some_other_goal_promotes_nothing(repo, ws):
    repo.goal("set", "other")
    repo.goal("complete", "other")
    assert order(ws) == "bcd"


@pytest.mark.parametrize("stop", [["pause"], ["abandon"], ["rm", "a", "--yes"], ["block", "--reason", "x"]])
def test_no_other_stop_promotes(repo, ws, stop):
    repo.goal(*stop)
    assert order(ws) == "bcd"
