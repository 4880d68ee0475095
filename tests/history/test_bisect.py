import signal

import pytest

from tests.support.history import checkout_state, commit_sizes, set_goal
from tests.support.sandbox import wait_until

CHECK = ("--check", "test $(cat size) -le 10")


@pytest.fixture
def repo(empty_repo):
    return empty_repo


def culprit(repo, *options):
    return repo.json("bisect", "small", "size", *options)["culprit"]["subject"]


def test_the_commit_that_broke_a_check_is_named_and_nothing_is_touched(repo):
    commits = commit_sizes(repo, 1, 2, 3, 40, 41, 42, 43, 44, 45)
    set_goal(repo, *CHECK)
    repo.write("size", "uncommitted\n")
    before = checkout_state(repo)
    assert repo.goal("bisect", ".", "1").out.splitlines() == [
        f"{commits[3][:7]} broke size:",
        f"  {commits[3][:7]} 2020-03-04 Test: Day 4",
        f"Next: git show {commits[3][:7]}",
    ]
    assert checkout_state(repo) == before


def test_the_commit_that_did_most_harm_to_a_measure_is_named_despite_drift(repo):
    commits = commit_sizes(repo, 9, 11, 10, 12, 80, 81, 83)
    set_goal(repo)
    out = repo.goal("bisect", "small", "size", "--good", commits[0]).out
    assert f"{commits[4][:7]} worsened size" in out
    assert f"12 at {commits[3][:7]} → 80 at {commits[4][:7]}" in out and "worse than 46." in out
    assert culprit(repo, "--threshold", 80) == "Day 6"


@pytest.mark.parametrize("best", [4, 20], ids=["target once met", "target never met"])
def test_a_small_recent_step_does_not_hide_the_large_one(repo, best):
    commit_sizes(repo, best, best, 60, 61)
    set_goal(repo)
    assert culprit(repo) == "Day 3"
    repo.goal("backfill")
    assert culprit(repo) == "Day 3"


def test_a_measure_that_should_go_up_and_noise_within_the_tolerance(repo):
    commit_sizes(repo, 90, 91, 70, 71, 70)
    set_goal(repo, "--target", ">= 95", "--measure", "cat size", "--tolerance", 2)
    assert culprit(repo) == "Day 3"


def test_the_log_knows_a_good_commit_that_stepping_back_would_miss(repo):
    commit_sizes(repo, 40, 1, 40, 40, 40)
    set_goal(repo, *CHECK)
    assert "was no better in the 3 earlier commits tried" in repo.goal("bisect", ".", "size", code=1).err
    repo.goal("backfill")
    assert culprit(repo) == "Day 3"


def test_neighbours(repo):
    commits = commit_sizes(repo, 1, 40, 1)
    set_goal(repo, *CHECK)
    assert culprit(repo, "--good", commits[0], "--bad", commits[1]) == "Day 2"


def test_the_culprit_inside_a_merged_branch(repo):
    commit_sizes(repo, 1)
    repo.git("switch", "--quiet", "--create", "topic")
    commit_sizes(repo, 2, 40, 41)
    repo.git("switch", "--quiet", "main")
    repo.commit("Meanwhile", {"other": ""})
    repo.git("merge", "--quiet", "--no-edit", "topic")
    set_goal(repo, *CHECK)
    assert culprit(repo) == "Day 2"


def test_a_commit_that_cannot_be_measured_is_skipped_and_named(repo):
    commits = commit_sizes(repo, 1, 2, "broken", 3, 40, 41)
    set_goal(repo)
    found = repo.json("bisect", ".", "size", "--good", commits[0], "--bad", commits[5])
    assert found["culprit"]["commit"] == commits[4]
    assert [sample["commit"] for sample in found["samples"] if sample["skipped"]] == [commits[2]]


def test_no_commit_is_blamed_where_skipped_ones_hide_the_culprit(repo):
    commits = commit_sizes(repo, 1, "broken", 40)
    set_goal(repo)
    out = repo.goal("bisect", ".", "size", code=1).out
    assert "One of 2 commits worsened size" in out and f"Skipped size at {commits[1][:7]}" in out


def test_the_users_own_bisection_goes_on_undisturbed(repo):
    set_goal(repo, *CHECK)
    commits = commit_sizes(repo, 1, 2, 40, 41)
    repo.git("bisect", "start", commits[3], commits[0])
    before = repo.git("bisect", "log"), checkout_state(repo)
    assert culprit(repo, "--bad", "main") == "Day 3"
    assert (repo.git("bisect", "log"), checkout_state(repo)) == before


def test_an_interrupted_bisection_leaves_nothing_behind(repo, tmp_path):
    commits = commit_sizes(repo, 1, 2, 40)
    set_goal(repo, "--check", f"if grep -qx 2 size; then touch {tmp_path}/stuck; sleep 600; fi; {CHECK[1]}")
    before, process = checkout_state(repo), repo.spawn("bisect", ".", "size", "--good", commits[0])
    wait_until((tmp_path / "stuck").exists)
    process.send_signal(signal.SIGTERM)
    said = process.communicate(timeout=60)[1]
    assert "Traceback" not in said and "crashed" not in said
    assert checkout_state(repo) == before


def test_ends_that_show_no_regression_are_refused(repo):
    commits = commit_sizes(repo, 40, 41, 1)
    set_goal(repo, *CHECK)
    complaints = {
        (): "so there is nothing to find",
        ("--good", commits[0], "--bad", commits[1]): f"size fails at {commits[0][:7]}, and fails",
        ("--good", commits[2], "--bad", commits[1]): "does not come before",
        ("--setup", "exit 3"): "the set-up command failed (exit 3)",
    }
    for options, complaint in complaints.items():
        assert complaint in repo.goal("bisect", ".", "size", *options, code=1).err
