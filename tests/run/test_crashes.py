"""What the wrecking test found, one case each."""

import pytest

from tests.support.agents import scripted
from tests.support.wrecking import FULL_DISK, KILL, At, disturbed

LINES = "".join(f"line {number}\n" for number in range(10))


def test_an_agent_on_another_branch_may_write_a_file_of_an_earlier_turn_again(goal):
    goal.git("branch", "side")
    goal.goal("run", *scripted("echo 1 >part; touch kept", "git switch side; echo 2 >part; touch made"))
    assert goal.git("show", "main:part") == "2"
    assert goal.git("ls-files", "kept", "made").split() == ["kept", "made"]


@pytest.mark.parametrize(
    ("first", "end"), [("git reset --hard", "mine\n"), ("sed -i.bak s/mine/ours/ app; rm app.bak", "ours\n")]
)
def test_an_edit_survives_an_agent_that_discards_it_and_then_changes_the_file(goal, first, end):
    goal.commit("App", {"app": LINES})
    goal.write("app", f"{LINES}mine\n")
    goal.goal("run", *scripted(f"{first}; (echo top; cat app) >made; cp made app"))
    assert goal.read("app") == f"top\n{LINES}{end}"


def test_an_event_written_just_before_a_kill_is_no_forgery(goal):
    run = ("run", "--here", *scripted("touch made"))
    assert not disturbed(goal, run, {At("/unlanded/", later=1): KILL})
    goal.goal("resume")
    goal.goal(*run)


def test_a_file_saved_while_the_work_lands_keeps_both_changes(goal):
    goal.commit("App", {"app": LINES})
    goal.write("app", f"{LINES}mine\n")
    goal.goal("run", "--worktree", *scripted("(echo top; cat app) >made; cp made app"))
    save = {At("/rescued/"): lambda: goal.write("app", f"{LINES}mine\nnewer\n")}
    assert disturbed(goal, ["land"], save).code == 0
    assert goal.read("app") == f"top\n{LINES}mine\nnewer\n"


def test_a_copy_that_a_full_disk_cut_short_does_not_land(goal):
    goal.write("notes", "mine\n")
    assert disturbed(goal, ("run", *scripted("true")), {At("-run/.copy"): FULL_DISK}).code == 1
    goal.goal("run", *scripted("touch made"))
    assert goal.read("notes") == "mine\n"


def test_a_kill_before_the_worktree_catches_up_takes_back_no_commit(goal):
    goal.goal("run", "--max-turns", "1", *scripted("touch first"), code=None)
    goal.commit("Mine", {"mine": "mine\n"})
    goal.write("README.md", "edited\n")
    assert not disturbed(goal, ("run", *scripted("true")), {At("reset --quiet --hard"): KILL})
    goal.goal("run", *scripted("touch made"))
    assert goal.read("mine") == "mine\n"


def test_a_file_that_a_full_disk_kept_from_being_put_back_is_not_emptied(goal):
    goal.write("notes", "mine\n")
    assert disturbed(goal, ("run", *scripted("git clean -f")), {At("$HOME/turns", 1): FULL_DISK}).code == 1
    goal.goal("run", "--", "touch", "made")
    assert goal.read("notes") == "mine\n"


@pytest.mark.parametrize("path", ["made", ".goals/events/"])
def test_a_killed_landing_leaves_no_scratch_file(goal, path):
    goal.write("README.md", "edited\n")
    assert not disturbed(goal, ("run", *scripted("touch made")), {At(f"write {goal.root}/{path}"): KILL})
    goal.goal("land")
    assert not list(goal.root.rglob("*.goal-tmp"))


def test_what_a_killed_last_turn_discarded_in_place_is_set_out(goal):
    goal.write("notes", "mine\n")
    run = ("run", "--here", *scripted("git clean -f; touch made"))
    assert not disturbed(goal, run, {At("$HOME/turns", 1): KILL})
    goal.goal("resume")
    assert "removed your uncommitted notes" in goal.goal(*run).err


def test_a_branch_that_cannot_be_deleted_is_named(goal):
    result = disturbed(goal, ("run", *scripted("touch made")), {At("branch --quiet -D"): FULL_DISK})
    assert "git branch -D goal/make-it-run" in result.err


@pytest.mark.parametrize("there", ["side", "--create fresh"])
def test_commits_do_not_stay_on_a_branch_that_the_agent_has_left_again(goal, there):
    goal.git("branch", "side")
    goal.write("notes", "mine\n")
    goal.goal(
        "run", *scripted(f"git switch {there}; git add -A; git commit -m all; git switch -; touch made")
    )
    assert not goal.git("log", "--branches", "--", "notes")


def test_a_run_first_finishes_a_landing_that_was_killed(goal):
    goal.write("README.md", "edited\n")
    run = ("run", "--max-turns", "1", *scripted("echo 1 >part", "echo 2 >part; touch made"))
    assert not disturbed(goal, run, {At(f"write {goal.root}/part", 1): KILL})
    goal.goal("resume")
    goal.goal(*run)
    assert goal.read("part") == "2\n"


def test_discarded_edits_come_back_where_the_agent_has_not_written_over_them(goal):
    goal.commit("App", {"app": LINES})
    goal.write("app", f"first\n{LINES}mine\n")
    goal.goal("run", *scripted("git reset --hard; (echo top; cat app) >made; cp made app"))
    assert goal.read("app") == f"top\n{LINES}mine\n"
    assert [copy.read_text() for copy in goal.root.glob(".git/goal/rescued/*/app")] == [
        f"first\n{LINES}mine\n"
    ]


def test_land_goes_on_however_often_it_is_killed(goal):
    goal.write("README.md", "edited\n")
    goal.goal("run", "--worktree", *scripted("touch made"))
    assert not disturbed(goal, ["land"], {At(f"write {goal.root}/.goals/make-it.md"): KILL})
    assert not disturbed(goal, ["land"], {At("/work/make-it.json", 1): KILL})
    assert goal.json("show", "make-it")["status"] == "completed"
    goal.goal("land")
    assert "status: completed" in goal.read(".goals/make-it.md")


def test_work_stays_on_its_branch_again_after_a_merge_by_hand(goal):
    run = ("run", "--worktree", "--max-turns", "1", *scripted("touch first", "touch made"))
    goal.goal(*run, code=3)
    goal.git("merge", "goal/make-it-run")
    goal.goal(*run)
    assert not (goal.root / "made").exists()


def test_a_turn_that_was_kept_just_before_a_kill_is_not_set_aside(repo):
    repo.commit("Slow", {"ms": "20\n"})
    repo.goal("set", "Fast")
    repo.goal("kr", "add", "fast", "Time", "--measure", "cat ms", "--target", "<= 10")
    assert not disturbed(repo, ("run", "--keep-best", *scripted("echo 5 >ms")), {At("/goal/turns/"): KILL})
    repo.goal("land")
    assert "status: completed" in repo.git("show", "main:.goals/fast.md")
    assert repo.git("show", "main:ms") == "5"


def test_what_an_earlier_run_stashed_of_the_users_is_not_committed(goal):
    goal.write("notes", "mine\n")
    run = ("run", "--here", "--max-turns", "1", *scripted("git stash -u", "git stash pop; touch made"))
    assert "removed your uncommitted notes" in goal.goal(*run, code=3).err
    goal.goal(*run)
    assert not goal.git("log", "--", "notes")


def test_a_completion_is_not_committed_without_what_a_killed_turn_wrote_in_place(goal):
    run = ("run", "--here", *scripted("touch made"))
    assert not disturbed(goal, run, {At("$HOME/turns", 1): KILL})
    goal.goal("resume")
    goal.goal(*run)
    assert "status: completed" in goal.read(".goals/make-it.md")
    assert "status: completed" not in goal.git("show", "HEAD:.goals/make-it.md")


def test_a_completion_is_not_committed_without_what_an_earlier_run_left_untracked(goal):
    goal.write("README.md", "edited\n")
    run = ("run", "--max-turns", "1", *scripted("echo 1 >part", "touch made"))
    goal.goal(*run, code=3)
    goal.git("commit", "--all", "--message", "Mine")
    goal.goal(*run)
    assert "status: completed" in goal.read(".goals/make-it.md")
    assert "status: completed" not in goal.git("show", "HEAD:.goals/make-it.md")


def test_files_that_a_full_disk_left_half_landed_are_not_the_users_changes(goal):
    run = ("run", *scripted("echo more >>README.md; echo new >made"))
    assert not disturbed(goal, run, {At("merge --quiet --ff-only"): KILL})
    # By hand, since git may find the disk full before it gets to them.
    goal.write("README.md", "")
    goal.write("made", "ne")
    goal.goal("land")
    assert goal.read("README.md") == "# Project\nmore\n"
    assert not goal.git("status", "--porcelain")


def test_a_file_that_the_user_emptied_still_holds_the_landing_up(goal):
    goal.goal("run", "--worktree", *scripted("echo more >>README.md; touch made"))
    goal.write("README.md", "")
    for _ in range(2):
        assert "overwrite your changes to README.md" in goal.goal("land", code=3).text
