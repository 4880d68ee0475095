"""`start`, `bind`, `unbind` and `init`."""

import pytest

from tests.support.sandbox import Sandbox


@pytest.fixture
def repo(repo):
    for objective in ("Login", "Search"):
        repo.goal("set", objective)
    return repo


def test_start_makes_a_bound_branch_and_later_returns_to_it(repo):
    repo.write("README.md", "unsaved")
    started = repo.goal("start", "log")
    assert "a new branch, goal/login" in started.out
    assert "git goal hooks install" in started.err
    assert (repo.json("active")["goal"], repo.read("README.md")) == ("login", "unsaved")
    repo.git("switch", "main")
    assert repo.json("start", "login")["created"] is False
    assert repo.git("branch", "--show-current") == "goal/login"


def test_start_in_a_worktree_leaves_this_checkout_alone(repo, tmp_path):
    assert repo.json("start", "login", "--worktree", cwd=".goals")["worktree"] == f"{repo.root}-login"
    repo.goal("start", "search", "--path", "../../elsewhere", cwd=".goals")
    assert repo.json("active", cwd=f"{repo.root}-login")["goal"] == "login"
    assert repo.json("active", cwd=tmp_path / "elsewhere")["goal"] == "search"
    assert repo.git("branch", "--show-current") == "main"


def test_a_worktree_needs_the_goal_to_be_committed(repo):
    repo.write(".goals/draft.md", "# Draft\n")
    assert "not committed" in repo.goal("start", "draft", "--worktree", code=1).err


@pytest.mark.parametrize(
    ("name", "code"), [("main", 1), ("main/sub", 1), ("a b", 2), ("--force", 2), ("@{-1}", 2)]
)
def test_a_branch_that_cannot_be_made_leaves_no_binding(repo, name, code):
    assert "--branch" in repo.goal("start", "login", f"--branch={name}", code=code).err
    assert "goal" not in repo.read(".git/config")


def test_a_failing_checkout_hook_does_not_undo_the_start(repo):
    repo.write(".git/hooks/post-checkout", "#!/bin/sh\necho no >&2; exit 1\n", True)
    assert "post-checkout hook failed: no" in repo.goal("start", "login").err
    assert repo.json("active")["goal"] == "login"


def test_bind_and_unbind_say_what_changed(repo):
    repo.git("branch", "other")
    repo.goal("bind", "search", "--branch", "other")
    assert repo.goal("bind", "login").out == "Bound main to login.\n"
    assert repo.json("bind", "search")["previous"] == "login"
    assert repo.goal("unbind").out == "Unbound main from search.\n"
    assert repo.json("active")["goal"] is None
    assert repo.git("config", "branch.other.goal") == "search"


def test_bind_needs_a_branch_and_a_goal_that_has_not_ended(repo):
    repo.goal("abandon", "search")
    assert "git goal reopen search" in repo.goal("bind", "search", code=1).err
    assert "no branch 'typo'" in repo.goal("bind", "login", "--branch", "typo", code=1).err
    repo.git("switch", "--detach")
    assert "git goal start" in repo.goal("bind", "login", code=1).err


def test_before_the_first_commit(tmp_path):
    repo = Sandbox.create(tmp_path / "new")
    assert repo.json("init")["files"][0] == ".git/hooks/post-checkout"
    repo.write(".goals/login.md", "# Login\n")
    repo.goal("start", "login")
    assert [entry["commit"] for entry in repo.json("log")["log"]] == [None]
    repo.commit("First")
    assert repo.git("log", "--format=%B") == "First\n\nGoal: login"
