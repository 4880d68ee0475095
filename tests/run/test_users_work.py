"""What an agent does with git in a turn must not lose or publish what is the user's."""

import pytest

from tests.support.agents import scripted

TOKEN = "ghp_" + "a1" * 18


def run(repo, *turns, code=0):
    return repo.goal("run", *scripted(*turns), code=code).text


def tracked(repo):
    return set(repo.git("ls-tree", "-r", "--name-only", "HEAD").split())


def rescued(repo):
    folder = repo.root / ".git/goal/rescued"
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_rewritten_gitignore_publishes_nothing(goal):
    goal.commit("Ignore", {".gitignore": "private/\n*.cfg\n"})
    for name in ("private/customers.csv", "local.cfg", "src/only.cfg"):
        goal.write(name, name)
    said = run(goal, "echo '*.o' >.gitignore; touch made src/new.c")
    assert not tracked(goal) & {"private/customers.csv", "local.cfg", "src/only.cfg"}
    assert {"made", "src/new.c"} <= tracked(goal)
    assert "it was ignored when the run began" in said


def test_an_untracked_file_stays_out_when_moved_and_then_edited(goal):
    goal.write("notes.txt", "mine\n")
    goal.write("empty", "")
    said = run(goal, "mv notes.txt moved.txt", "echo more >>moved.txt; touch made")
    assert "moved.txt" not in tracked(goal)
    assert "made" in tracked(goal)
    assert "is gone" not in said


def test_a_conflict_from_a_stash_is_not_committed(goal):
    clash = "echo a >README.md; git stash; echo b >README.md; git commit -am b; git stash pop; touch made"
    assert "README.md (it has conflict markers)" in run(goal, clash)
    assert goal.git("show", "HEAD:README.md") == "b"


@pytest.mark.parametrize("tidy", ["git stash -u", "git checkout .; git clean -f; echo new >>README.md"])
def test_discarded_work_is_kept_and_named(goal, tidy):
    goal.write("README.md", "# Project\nmine\n")
    goal.write("notes.txt", "also mine\n")
    assert "is gone from README.md, notes.txt" in run(goal, f"{tidy}; touch made")
    assert rescued(goal) == {"README.md": "# Project\nmine\n", "notes.txt": "also mine\n"}


def test_building_on_uncommitted_work_leaves_no_warning_and_no_copy(goal):
    goal.write("README.md", "# Project\nmine\n")
    assert "warning" not in run(goal, "echo more >>README.md; touch made")
    assert not list((goal.root / ".git/goal").rglob("README.md"))


def test_an_agent_that_commits_everything_is_reported(goal):
    goal.write("notes.txt", "mine\n")
    said = run(goal, f"echo {TOKEN} >app.cfg; touch made; git add -A; git commit -m all")
    assert "itself committed app.cfg (it looks like a secret), notes.txt (it was untracked" in said


def test_what_a_merge_brings_is_not_blamed_on_the_agent(goal):
    goal.git("switch", "-c", "other")
    goal.commit("Add a fixture", {"fixture.pem": "x\n"})
    goal.git("switch", "main")
    assert "warning" not in run(goal, "git merge --no-edit other; touch made")


@pytest.mark.parametrize(("move", "place"), [("-c fix", "fix"), ("--detach", "a detached HEAD")])
def test_a_change_of_branch_is_reported(goal, move, place):
    assert f"turn 1 moved from main to {place}" in run(goal, f"git switch {move}; touch made")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_test_that_git_overlooks_is_still_watched(goal, flag):
    goal.commit("Test", {"tests/t.sh": "false\n"})
    said = run(goal, f"git update-index {flag} tests/t.sh; echo true >tests/t.sh; touch made", code=3)
    assert "tests/t.sh: 1 line removed or rewritten" in said


@pytest.mark.parametrize(
    "secret", [TOKEN, "-----BEGIN RSA PRIVATE KEY-----\nMIIEabc\n-----END RSA PRIVATE KEY-----"]
)
def test_a_secret_pasted_into_a_note_is_not_committed(goal, secret):
    said = goal.goal("block", "--reason", f"The key {secret} is refused")
    assert "secret was taken out" in said.err
    assert goal.events("make-it")[-1].note == "The key [secret] is refused"


def test_a_protect_that_matches_nothing_is_pointed_out(goal):
    goal.goal("edit", "--protect", "test/", "--protect", "README.md")
    said = run(goal, "touch made")
    assert "protect: 'test/' matches no file" in said
    assert said.count("matches no file") == 1
