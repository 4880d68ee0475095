import pytest


@pytest.fixture
def repo(repo):
    repo.goal("set", "Login page", "--kr", "Coverage >= 95%")
    repo.goal("progress", "--kr", "coverage=50", "--note", "Half")
    repo.git("tag", "then")
    return repo


def test_a_goal_is_shown_as_it_stood(repo):
    then = repo.json("show")
    del then["schedules"]  # They belong to this clone today, not to a commit.
    repo.goal("kr", "set", ".", "coverage", "--target", ">= 60%", "--current", "70")
    repo.goal("complete")
    assert repo.json("show", "--at", "then") == then | {"commit": repo.git("rev-parse", "then"), "next": None}
    text = repo.goal("show", "--at", "then", cwd=".goals").out
    assert text.startswith("As of ")
    assert text.endswith("Half (coverage = 50)\n")


def test_a_goal_that_was_removed_since(repo):
    repo.goal("rm", "login-page", "--yes")
    for name in ([], ["log"]):
        assert repo.json("show", *name, "--at", "then")["id"] == "login-page"


def test_a_later_goal_is_not_mistaken_for_an_earlier_one(repo):
    repo.goal("set", "Login")
    assert "then has no goal 'login'" in repo.goal("show", "login", "--at", "then", code=1).err


def test_evidence_is_outdated_by_the_code_of_that_commit(repo):
    repo.goal("kr", "add", ".", "Passes", "--check", "false")
    repo.goal("assess", "--record")
    repo.commit("Code", {"a": ""})
    shown = [repo.json("show", "--at", at)["key_results"][1]["outdated"] for at in ("HEAD~", "HEAD")]
    assert shown == [False, True]


def test_a_bad_revision_or_a_broken_file_is_named(repo):
    assert "no commit '--all'" in repo.goal("show", "--at=--all", code=2).err
    repo.commit("Break", {".goals/login-page.md": "---\ndue: never\n---\n"})
    repo.git("revert", "--no-edit", "HEAD")
    assert "HEAD~:.goals/login-page.md:2" in repo.goal("show", "--at", "HEAD~", code=1).err
