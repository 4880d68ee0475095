import signal

import pytest

from tests.support.history import checkout_state, commit_sizes, set_goal
from tests.support.sandbox import AS_AGENT, wait_until


@pytest.fixture
def repo(empty_repo):
    return empty_repo


def history(repo):
    return [(point["at"][5:10], point["value"]) for point in repo.json("show")["key_results"][0]["history"]]


def test_samples_are_spread_and_recorded_at_their_commits_times_in_one_commit(repo):
    commit_sizes(repo, 50, 45, 40, 35, 30)
    set_goal(repo)
    result = repo.goal("backfill", "--samples", 3)
    assert "Recorded 3 past commits on small" in result.out and "50 → 30, since 2020-03-01" in result.out
    assert history(repo) == [("03-01", 50), ("03-03", 40), ("03-05", 30)]
    assert [subject for subject in repo.subjects() if "backfill" in subject] == [
        "chore(goal): backfill 3 commits on small"
    ]
    assert repo.json("show")["key_results"][0]["current"] is None


def test_the_current_value_and_the_users_checkout_stay_as_they_are(repo):
    commit_sizes(repo, 50, 5)
    set_goal(repo, "--target", "<= 10", "--measure", "cat size; echo 0 >size")
    repo.write("size", "20\n")
    repo.goal("assess", "--record")
    repo.write("day", "staged\n")
    repo.git("add", "day")
    repo.write(".git/hooks/post-checkout", "#!/bin/sh\ntouch $HOME/hooked\n", executable=True)
    before, shown = checkout_state(repo), repo.json("show")
    after = repo.json("backfill")
    assert [value for _, value in history(repo)] == [50, 5, 20]
    assert (after["key_results"][0]["current"], after["progress"]) == (20, shown["progress"])
    assert (checkout_state(repo)[0][:3], checkout_state(repo)[1]) == (before[0][:3], [])
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert not (repo.root.parent / "home/hooked").exists()


@pytest.mark.parametrize("since", ["v1", "2020-03-02"])
def test_since_includes_that_commit(repo, since):
    repo.git("tag", "v1", commit_sizes(repo, 50, 40, 30)[1])
    set_goal(repo)
    repo.goal("backfill", "--since", since)
    assert history(repo) == [("03-02", 40), ("03-03", 30)]


def test_a_second_run_measures_only_what_is_missing(repo):
    commit_sizes(repo, 50, 40, 30)
    set_goal(repo)
    repo.goal("backfill", "--samples", 2)
    assert [sample["subject"] for sample in repo.json("backfill")["samples"]] == ["Day 2"]
    assert "nothing new on small. 3 commits had been recorded" in repo.goal("backfill").out
    assert [value for _, value in history(repo)] == [50, 40, 30]


def test_a_commit_that_cannot_be_measured_is_named_and_its_output_is_not_committed(repo):
    commits = commit_sizes(repo, 50, "hunter", 30)
    set_goal(repo)
    assert (
        f"Skipped size at {commits[1][:7]}: the last line of output has no number"
        in repo.goal("backfill").out
    )
    assert [value for _, value in history(repo)] == [50, 30]
    assert "hunter" not in repo.git("log", "-p", "--", ".goals")


def test_a_check_has_not_failed_before_its_script_existed(repo):
    commit_sizes(repo, 1)
    repo.write("check", "#!/bin/sh\n", executable=True)
    repo.commit("Add the check")
    set_goal(repo, "--check", "./check")
    assert "the command was not found" in repo.goal("backfill").out
    assert [value for _, value in history(repo)] == [1]


def test_what_one_commit_built_is_not_taken_for_the_next_ones(repo):
    repo.write(".gitignore", "report\n")
    commit_sizes(repo, 50, 40)
    set_goal(repo, "--target", "<= 10", "--measure", "test -f report || cp size report; cat report")
    repo.goal("backfill")
    assert [value for _, value in history(repo)] == [50, 40]


def test_a_check_that_only_lacks_ignored_files_gets_no_false_history(repo):
    repo.write(".gitignore", "packages\n")
    commit_sizes(repo, 2, 1)
    set_goal(repo, "--check", "test -f packages")
    repo.write("packages", "")
    repo.goal("assess", "--record")
    result = repo.goal("backfill", code=1)
    assert "the worktree lacks packages" in result.out and "--setup" in result.err
    repo.goal("backfill", "--setup", "touch packages")
    assert [value for _, value in history(repo)] == [1, 1, 1]


def test_past_failures_do_not_prove_a_goal_that_is_green_today(repo):
    commit_sizes(repo, 50, 5)
    set_goal(repo)
    repo.goal("backfill")
    assert repo.json("assess", "--record")["goals"][0]["status"] == "active"


def test_an_interrupted_backfill_goes_on_where_it_stopped(repo, tmp_path):
    commit_sizes(repo, 50, 40, 30)
    ran, hang = tmp_path / "ran", repo.write("../hang", "")
    measure = f"cat size >>{ran}; if grep -q 40 size && test -f {hang}; then sleep 600; fi; cat size"
    set_goal(repo, "--target", "<= 10", "--measure", measure)
    before, process = checkout_state(repo), repo.spawn("backfill")
    wait_until(lambda: ran.exists() and "40" in ran.read_text())
    process.send_signal(signal.SIGTERM)
    assert "Run this again to go on" in process.communicate(timeout=60)[1]
    assert checkout_state(repo) == before
    hang.unlink()
    assert "measured 1 of 3" in repo.goal("backfill").err
    assert ran.read_text().split() == ["30", "40", "40", "50"]
    assert [value for _, value in history(repo)] == [50, 40, 30]


def test_a_terminal_gets_a_progress_bar(repo):
    commit_sizes(repo, 50, 40)
    set_goal(repo)
    shown = repo.at_terminal("backfill").out
    assert "━" in shown and "2/2" in shown


def test_refusals(repo):
    commit_sizes(repo, 50)
    set_goal(repo, "--target", "<= 10")
    assert "small has no command" in repo.goal("backfill", code=1).err
    repo.goal("kr", "set", "small", "size", "--measure", "cat size")
    assert "there is no commit '--all'" in repo.goal("backfill", "--since=--all", code=2).err
    assert "--samples" in repo.goal("backfill", "--samples", 0, code=2).err
    stranger = repo.git("commit-tree", "HEAD^{tree}", "-m", "Elsewhere")
    assert "not in this branch's history" in repo.goal("backfill", "--since", stranger, code=1).err
    assert "cannot backfill" in repo.goal("backfill", env=AS_AGENT | {"GIT_GOAL_RUN": "1"}, code=1).err


def test_a_command_that_names_the_checkout_is_not_measured(repo):
    commit_sizes(repo, 50, 40, 30)
    set_goal(repo, "--target", "<= 10", "--measure", f"cat {repo.root}/size")
    assert "its command names the main checkout" in repo.goal("backfill", code=1).out
    assert repo.events("small") == []


def test_what_a_killed_backfill_left_is_removed_by_the_next(repo, tmp_path):
    commit_sizes(repo, 50)
    set_goal(
        repo,
        "--target",
        "<= 10",
        "--measure",
        f"[ -f {tmp_path}/once ] || {{ touch {tmp_path}/once; kill -9 $PPID; }}; cat size",
    )
    repo.spawn("backfill").communicate()
    assert len(repo.git("worktree", "list").splitlines()) == 2
    repo.goal("backfill")
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert not list(tmp_path.glob("repo-*"))
