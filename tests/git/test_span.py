import shlex

import pytest

from tests.support.pull_request import branch, said, with_goal


@pytest.mark.parametrize("base", ["main", "origin/main"])
@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_told_the_fetch_that_makes_it_work(repo, tmp_path, base, branches):
    branch(with_goal(repo)).commit("Drop tests", {"pct.txt": "70\n"})
    repo.commit("More")
    clone = repo.clone(tmp_path / "ci", "--depth=1", branches)
    clone.git("switch", "--quiet", "--detach")
    hint = clone.json("assess", "--base", base, code=1)["error"]["hint"]
    assert hint == "Run: git fetch --unshallow origin +refs/heads/main:refs/remotes/origin/main"
    clone.git(*shlex.split(hint)[2:])
    assert said(clone.json("assess", "--base", base, code=1))[0].startswith("regression")


def test_a_shallow_clone_that_holds_the_merge_base_just_works(repo, tmp_path):
    branch(with_goal(repo)).commit("Work")
    repo.clone(tmp_path / "ci", "--depth=2", "--no-single-branch").goal("assess", "--base", "origin/main")


def test_a_base_that_is_missing_empty_or_unrelated_is_named(repo):
    assert "'nope' is not a commit" in repo.goal("diff", "nope", code=1).err
    assert "the base is empty" in repo.goal("assess", "--base", "", code=2).err
    repo.git("switch", "--quiet", "--orphan", "other")
    repo.commit("Unrelated")
    assert "no history in common" in repo.goal("diff", "main", code=1).err
