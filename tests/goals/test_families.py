"""A parent has one percentage, wherever it is shown."""

import re

import pytest

from gitgoal.goals.listing import family_of
from gitgoal.workspace.resolve import find
from tests.support.sandbox import wait_until

KEYS = ("progress", "rolled_up", "children")


@pytest.fixture
def repo(repo):
    repo.goal("set", "Parent", "--kr", "Users >= 100")
    repo.goal("set", "Child", "--parent", "parent", "--kr", "Pages >= 100")
    repo.goal("progress", "child", "--kr", "pages=80")
    repo.goal("bind", "parent")
    return repo


def family(goal):
    return [goal[key] for key in KEYS]


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "status",
        "status --line",
        "active",
        "log",
        "evidence",
        "assess parent",
        "list --search parent",
        "progress --note More",
        "pause",
        "edit --title Other",
        "budget --turns 3",
    ],
)
def test_every_command_prints_the_lists_percentage(repo, command):
    assert re.findall(r"\d+%", repo.goal(*command.split()).out)[0] == "40%"


def test_the_line_on_switching_branches_has_it_too(repo):
    head = repo.git("rev-parse", "HEAD")
    assert (
        "parent  active  40%" in repo.spawn("hook", "git", "post-checkout", head, head, "1").communicate()[1]
    )


@pytest.mark.parametrize(("goal_id", "expected"), [("parent", [0, 40, ["child"]]), ("child", [80, None, []])])
def test_every_goals_json_agrees_with_the_list(repo, goal_id, expected):
    for command in ("list", "report", "assess"):
        assert [family(goal) for goal in repo.json(command)["goals"] if goal["id"] == goal_id] == [expected]
    for command in ("show", "status", "pause"):
        assert family(repo.json(command, goal_id)) == expected


def test_an_ended_parent_keeps_its_own_score(repo):
    assert family(repo.json("abandon")) == [0, 0, ["child"]]


def test_a_cycle_is_cut_where_the_list_cuts_it(repo):
    repo.write(".goals/parent.md", repo.read(".goals/parent.md").replace("---\n", "---\nparent: child\n", 1))
    listed = {goal["id"]: family(goal) for goal in repo.json("list")["goals"]}
    assert {goal_id: family(repo.json("show", goal_id)) for goal_id in ("parent", "child")} == listed


def test_a_parent_that_is_written_into_a_file_by_hand_counts_at_once(repo):
    repo.write(".goals/other.md", "---\nowner: nobody\n---\nOther\n")
    ws, cache = repo.workspace(), repo.root / ".git/goal/cache/parents"
    cache.unlink(missing_ok=True)
    wait_until(lambda: family_of(ws, find(ws, "child")) is None and cache.exists())
    repo.write(".goals/other.md", "---\nparent: child\n---\nOther\n")
    assert family(repo.json("show", "child")) == [80, 40, ["other"]]


def test_a_sub_goal_that_cannot_be_read_does_not_fail_its_parent(repo):
    repo.write(".goals/broken.md", "---\nparent: parent\ndue: soon\n---\n")
    assert family(repo.json("show")) == [0, 40, ["child"]]
