"""Writing in every kind of checkout, and in the middle of git's own operations."""

import pytest

from tests.support.commits import UNCOMMITTED, committed_events, files_in, notes, status
from tests.support.sandbox import Sandbox


@pytest.fixture
def shipping(repo):
    repo.goal("set", "Ship")
    return repo


@pytest.fixture
def diverged(shipping):
    shipping.git("switch", "--create", "side")
    shipping.commit("Side", {"README.md": "side\n"})
    shipping.git("switch", "main")
    shipping.commit("Main", {"README.md": "main\n"})
    shipping.commit("More", {"README.md": "more\n"})
    return shipping


def records_cleanly(repo, **options):
    before = len(committed_events(repo))
    assert repo.goal("progress", "--note", "here", **options).err == ""
    assert (len(committed_events(repo)), len(files_in(repo)), status(repo)) == (before + 1, 1, [])


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("merge", "merge side", "merge --abort"),
        ("rebase", "rebase side", "rebase --abort"),
        ("rebase", "rebase --apply side", "rebase --abort"),
        ("cherry-pick", "cherry-pick side", "cherry-pick --abort"),
        ("revert", "revert HEAD~", "revert --abort"),
        ("squash merge", "merge --squash side", "reset --hard"),
        ("bisect", "bisect start HEAD HEAD~2", "bisect reset"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--no-commit",)])
def test_an_event_outlives_an_operation_that_is_given_up(diverged, name, start, end, flags):
    diverged.git(*start.split(), check=False)
    before = diverged.git("rev-parse", "HEAD"), diverged.git("ls-files", "--stage")
    warning = diverged.goal("progress", "--note", "during", *flags).err
    assert flags or f"{UNCOMMITTED}: a {name} is under way" in warning
    assert (diverged.git("rev-parse", "HEAD"), diverged.git("ls-files", "--stage")) == before
    diverged.git(*end.split())
    diverged.goal("progress", "--note", "after")
    assert (notes(diverged), len(committed_events(diverged)), status(diverged)) == (
        ["during", "after"],
        2,
        [],
    )


def test_a_conflict_from_a_stash_stays_as_it_is(shipping):
    shipping.write("README.md", "stashed\n")
    shipping.git("stash")
    shipping.commit("Main", {"README.md": "main\n"})
    shipping.git("stash", "pop", check=False)
    shipping.goal("progress", "--note", "during")
    assert (len(committed_events(shipping)), status(shipping)) == (1, ["UU README.md"])


def test_detached(shipping):
    shipping.git("switch", "--detach")
    records_cleanly(shipping)
    assert shipping.git("rev-parse", "main") == shipping.git("rev-parse", "HEAD~")


def test_unborn_with_staged_work(empty_repo):
    empty_repo.write("code.py", "code")
    empty_repo.git("add", "code.py")
    assert "No goals yet" in empty_repo.goal("list").out
    empty_repo.goal("set", "Ship")
    assert (files_in(empty_repo), status(empty_repo)) == (
        [".goals/.gitattributes", ".goals/ship.md"],
        ["A  code.py"],
    )


def test_shallow(shipping, tmp_path):
    shipping.commit("By hand", {".goals/notes.md": "---\nstatus: completed\n---\n# Notes\n"})
    clone = shipping.clone(tmp_path / "clone", "--depth=1")
    records_cleanly(clone)
    assert len(clone.json("list", "--all")["goals"]) == 2


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_with_the_goals_in_it(shipping, index):
    shipping.commit("Add", {"far/away.py": "code"})
    shipping.git("sparse-checkout", "set", index, ".goals")
    records_cleanly(shipping)
    assert shipping.git("ls-tree", "-r", "--name-only", "HEAD", "far") == "far/away.py"
    assert not (shipping.root / "far").exists()


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_without_the_goals_says_so_and_overwrites_none(shipping, index):
    shipping.git("sparse-checkout", "set", index, "src")
    assert "git sparse-checkout add .goals" in shipping.goal("list").err
    assert "sparse" in shipping.goal("set", "Something else", "--id", "ship", code=1).err
    shipping.goal("set", "Other")
    assert files_in(shipping) == [".goals/other.md"]
    shipping.git("sparse-checkout", "add", ".goals")
    assert {goal["objective"] for goal in shipping.json("list")["goals"]} == {"Ship", "Other"}


def test_submodule(shipping, tmp_path):
    outer = Sandbox.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", shipping.root.as_uri(), "inner")
    outer.commit("Add inner")
    records_cleanly(Sandbox(outer.root / "inner"))
    outer.goal("set", "Outer")
    assert (files_in(outer), status(outer)) == ([".goals/.gitattributes", ".goals/outer.md"], [" M inner"])


def test_linked_worktree_while_the_main_one_is_mid_merge(diverged, tmp_path):
    diverged.git("worktree", "add", str(tmp_path / "linked"))
    diverged.git("merge", "side", check=False)
    linked = Sandbox(tmp_path / "linked")
    (linked.root / "deep/down").mkdir(parents=True)
    records_cleanly(linked, cwd="deep/down")
    assert notes(diverged) == []


def test_a_git_directory_kept_elsewhere(shipping, tmp_path, monkeypatch):
    (shipping.root / ".git").rename(tmp_path / "elsewhere")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_WORK_TREE", str(shipping.root))
    records_cleanly(shipping)


def test_outside_a_checkout_and_in_a_bare_one(repo, tmp_path):
    bare = repo.clone(tmp_path / "bare", "--bare")
    for place in (Sandbox(tmp_path / "home"), bare):
        assert "git init" in place.goal("set", "Ship", code=1).err
        assert not (place.root / ".goals").exists()


def test_ignored_goals_stay_out_of_history(repo):
    repo.commit("Ignore", {".gitignore": ".goals/\n"})
    for command in (("set", "Ship"), ("progress", "--note", "one")):
        warning = repo.goal(*command).err
        assert "saved on disk only" in warning and ".gitignore:1: .goals/" in warning
    assert (repo.subjects()[0], notes(repo), status(repo)) == ("Ignore", ["one"], [])


def test_a_tracked_goal_in_an_ignored_folder_is_still_committed(shipping):
    shipping.commit("Ignore", {".gitignore": ".goals/\n"})
    assert shipping.goal("edit", "--owner", "ana").err == ""
    assert ".gitignore:1" in shipping.goal("close").err
    assert (files_in(shipping), status(shipping)) == ([".goals/ship.md"], [])
