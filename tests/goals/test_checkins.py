"""Recording progress, and the statuses that follow."""

import pytest

from tests.support.sandbox import AS_AGENT


@pytest.fixture
def goal(repo):
    repo.goal("set", "Grow", "--kr", "Users >= 10", "--kr", "Launched")
    return repo


def pick(state, *keys):
    return [state[key] for key in keys]


def values(state):
    return [(kr["current"], kr["state"], kr["source"]) for kr in state["key_results"]]


def test_a_check_in_is_one_new_file_and_one_commit(goal):
    goal.write("sub/file", "")
    state = goal.json("progress", "--kr", "users=4", "--note", "Four so far", cwd="sub")
    assert values(state) == [(4, "unsatisfied", "claimed"), (None, "unsatisfied", None)]
    assert state["progress"] == 20
    shown = goal.git("show", "--name-status", "--format=%s").split("\n")
    assert shown[0] == "chore(goal): record progress on grow"
    assert [line[:21] for line in shown[2:]] == ["A\t.goals/events/grow/"]
    assert [(entry["kind"], entry["note"]) for entry in goal.json("show")["log"]] == [
        ("progress", "Four so far")
    ]


def test_the_check_in_that_satisfies_the_last_key_result_says_ready_and_does_not_complete(goal):
    goal.goal("progress", "--kr", "users+=6")
    assert "ready" not in goal.goal("kr", "set", ".", "2", "--done").out
    assert "the goal is ready" in goal.goal("progress", "--kr", "1+=4").out
    assert goal.json("show")["status"] == "active"


def test_retract_takes_back_the_last_check_in_or_a_named_event(goal):
    goal.goal("progress", "--kr", "users=4")
    goal.goal("progress", "--kr", "users=400")
    assert values(goal.json("retract"))[0][0] == 4
    retraction = goal.events("grow")[-1].name
    assert values(goal.json("retract", retraction[-6:]))[0][0] == 400
    assert len(goal.events("grow")) == 4
    goal.goal("retract", env=AS_AGENT, code=1)


def test_a_claim_never_overrides_a_command(repo):
    repo.goal("set", "Grow", "--check", "false")
    repo.goal("kr", "add", ".", "Users >= 10", "--measure", "echo 3")
    claims = ("progress", "--kr", "users=10", "--kr", "1=done")
    assert {kr["state"] for kr in repo.json(*claims)["key_results"]} == {"unknown"}
    repo.goal("assess", "--record")
    assert "kept as a claim" in repo.goal(*claims).err
    assert values(repo.json("show")) == [(None, "unsatisfied", "measured"), (3, "unsatisfied", "measured")]


def test_a_value_with_no_target_is_kept_and_shown_with_a_hint(goal):
    assert "--target" in goal.goal("progress", "--kr", "launched=3").err
    assert values(goal.json("show"))[1] == (3, "unsatisfied", "claimed")


def test_pct_is_the_progress_only_without_key_results(goal):
    assert pick(goal.json("progress", "--pct", "90"), "progress", "estimate") == [0, 90]
    goal.goal("set", "Other")
    assert goal.json("progress", "other", "--pct", "40%")["progress"] == 40


def test_evidence_must_exist_inside_the_repository(goal):
    goal.write("../outside", "")
    (goal.root / "link").symlink_to("../outside")
    for reference in ("missing", "../outside", "link", ".git/config", ".goals/grow.md", "--all", "."):
        goal.goal("progress", "--kr", "launched=done", f"--evidence={reference}", code=1)
    state = goal.json("progress", "--kr", "launched=done", "--evidence", "README.md:1", "--evidence", "HEAD~")
    assert state["key_results"][1]["evidence"] == ["README.md:1", goal.git("rev-parse", "HEAD~2")]


@pytest.mark.parametrize(
    ("stop", "status"),
    [(["pause"], "paused"), (["block"], "blocked"), (["block", "--needs-input"], "needs_input")],
)
def test_a_stop_is_an_event_and_resume_clears_it(goal, stop, status):
    file = goal.read(".goals/grow.md")
    assert pick(goal.json(*stop, "--reason", "Why"), "status", "reason") == [status, "Why"]
    assert pick(goal.json("resume"), "status", "reason", "blocker") == ["active", None, None]
    assert goal.read(".goals/grow.md") == file


def test_a_hand_written_pause_is_honoured_and_can_be_resumed(repo):
    repo.commit("Write a goal", {".goals/mine.md": "---\nstatus: Paused\n---\nText\n"})
    assert repo.json("show")["status"] == "paused"
    assert repo.json("resume")["status"] == "active"


def test_complete_is_refused_until_the_audit_agrees_and_then_ticks_the_boxes(goal):
    goal.goal("kr", "add", ".", "Built", "--check", "cat built")
    goal.goal("progress", "--kr", "users=10", "--kr", "launched=done")
    commits = len(goal.subjects())
    assert "No such file" in goal.goal("complete", code=1).out
    assert len(goal.subjects()) == commits

    goal.write("built", "")
    assert pick(goal.json("complete"), "status", "basis") == ["completed", "partly"]
    assert "- [x] Launched" in goal.git("show", "HEAD:.goals/grow.md")


def test_stale_evidence_decides_nothing(repo):
    repo.goal("set", "Build", "--check", "test -f built")
    repo.write("built", "")
    repo.goal("assess", "--record")
    repo.commit("Add it")
    assert "outdated" not in repo.goal("show").out
    repo.git("rm", "built")
    assert f"measured at {repo.git('rev-parse', '--short=7', 'HEAD~2')}" in repo.goal("show").out
    repo.goal("complete", code=1)
    assert values(repo.json("kr", "set", ".", "1", "--check", "true")) == [(None, "unknown", None)]


def test_a_forced_completion_needs_a_person_and_a_reason_and_shows_as_unverified(goal):
    goal.goal("complete", "--force", code=2)
    goal.goal("complete", "--force", "--reason", "Good enough", env=AS_AGENT, code=1)
    state = goal.json("complete", "--force", "--reason", "Good enough")
    assert (state["verified"], state["progress"] < 100) == (False, True)
    assert all("unverified" in goal.goal(*view).out for view in (["show"], ["list", "--all"], ["evidence"]))
    assert values(goal.json("reopen"))[1] == (None, "unsatisfied", None)


def test_an_agents_evidence_must_still_exist_at_completion(goal):
    goal.write("proof", "")
    goal.goal("progress", "--kr", "users=10", "--kr", "launched=done", "--evidence", "proof", env=AS_AGENT)
    (goal.root / "proof").unlink()
    assert "proof no longer exists" in goal.goal("complete", env=AS_AGENT, code=1).err


def test_an_agents_claim_needs_the_judges_agreement_where_one_is_set(goal):
    goal.git("config", "goal.judge", """echo '{"agree": false, "reason": "It shows no users"}'""")
    goal.goal(
        "progress", "--kr", "users=10", "--kr", "launched=done", "--evidence", "README.md", env=AS_AGENT
    )
    assert "It shows no users" in goal.goal("complete", "--evidence", "HEAD", env=AS_AGENT, code=1).err


def test_close_ends_short_with_the_score_or_completes(goal):
    goal.goal("progress", "--kr", "users=5")
    assert pick(goal.json("close"), "status", "progress") == ["closed", 25]
    for refused in (["resume"], ["pause", "grow"], ["progress", "grow", "--kr", "users=6"]):
        assert "git goal reopen" in goal.goal(*refused, code=1).err
    goal.goal("reopen")
    goal.goal("progress", "--kr", "users=10", "--kr", "launched=done")
    assert goal.json("close")["status"] == "completed"
