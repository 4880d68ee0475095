"""An agent that commits, merges, rebases and switches branch."""

import pytest

from tests.support.runs import as_user, committed_status, one_turn, run, tracked

HERE = ["--here"]
PLACES = pytest.mark.parametrize("flags", [[], HERE])
USER_COMMITS = as_user("echo mine >README.md; git commit -qam Mine")
LEAK = "cp .env backup; touch made; git add -A; git commit -qm Work"


@PLACES
def test_what_a_merge_brings_is_not_blamed_on_the_agent(goal, flags):
    goal.git("switch", "-c", "other")
    goal.commit("Add a fixture", {"fixture.key": "x\n"})
    goal.git("switch", "main")
    assert "warning" not in run(goal, "git merge --no-edit other; touch made", flags=flags)
    assert "Add a fixture" in goal.subjects()


@pytest.mark.parametrize("move", ["-c fix", "--detach", "other"])
def test_an_agent_that_switches_branch_moves_none_of_the_users(goal, move):
    goal.git("branch", "other")
    other = goal.git("rev-parse", "other")
    run(goal, f"git switch {move}; touch made; git add made; git commit -m Made")
    assert (goal.git("branch", "--format=%(refname:short)").split(), goal.git("rev-parse", "other")) == (
        ["main", "other"],
        other,
    )
    assert "made" in tracked(goal)


@pytest.mark.parametrize(("move", "place"), [("-c fix", "fix"), ("--detach", "a detached HEAD")])
def test_in_place_a_change_of_branch_is_reported(goal, move, place):
    assert f"moved from main to {place}" in run(goal, f"git switch {move}; touch made", flags=HERE)


@PLACES
def test_a_pull_that_brings_a_colleagues_events_does_not_stop_the_run(goal, flags):
    goal.git("switch", "-c", "colleague")
    goal.goal("progress", "make-it", "--note", "Looked at it")
    goal.git("switch", "main")
    one_turn(goal, "git merge --no-edit colleague; touch made", flags=flags)
    assert goal.json("show")["status"] == "completed"


@pytest.mark.parametrize(
    "script",
    [
        f"echo a >README.md; git commit -am A; git merge main; echo mine >README.md; {LEAK}",
        f"{LEAK}; git rm backup; git commit -m Oops; git rebase main",
        f"git switch -c side; {LEAK}; git rebase main; git switch goal/make-it-run; git merge side",
    ],
)
@pytest.mark.parametrize("earlier_turn", ["true", "touch earlier"])
def test_what_it_pulls_in_carries_no_secret_along_and_is_not_its_to_undo(goal, script, earlier_turn):
    goal.commit("Ignore", {".gitignore": ".env\n"})
    goal.write(".env", "DB_PASSWORD=x8Kq2mZp\n")
    run(goal, earlier_turn, f"{USER_COMMITS}; {script}")
    assert "x8Kq2mZp" not in goal.git("log", "--patch", "-m")
    assert (committed_status(goal), goal.subjects().count("Mine")) == ("completed", 1)

    goal.goal("undo")
    assert ("made" in tracked(goal), goal.git("show", "HEAD:README.md")) == (False, "mine")
    assert ("earlier" in tracked(goal)) == (earlier_turn != "true")


def test_a_branch_that_the_user_committed_on_and_left_is_not_rewound(goal):
    run(goal, f"{USER_COMMITS}; {as_user('git switch -c other HEAD~')}; git switch main; touch made")
    assert goal.git("log", "--format=%s", "main", "--", "README.md").splitlines() == ["Mine", "Start"]
