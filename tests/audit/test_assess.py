"""Plain `assess`, and `assess --record`."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from gitgoal.audit.assess import assess
from gitgoal.process import MAX_CAPTURE
from tests.support.pull_request import edit, key_result, meet_everything, said, with_goal
from tests.support.sandbox import wait_until


def add(repo, *options, goal="g", text="K"):
    if not (repo.root / f".goals/{goal}.md").exists():
        repo.goal("set", f"Goal {goal}", "--id", goal)
    repo.goal("kr", "add", goal, text, *options)


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_goal_on_its_way_passes_unless_strict_and_nothing_is_written(repo):
    head = with_goal(repo).git("rev-parse", "HEAD")
    assert repo.goal("assess").out.endswith("No findings. 1 goal still on the way.\n")
    assert said(repo.json("assess", "--strict", code=1))[0] == "unmet: pct: 80% misses >= 95%"
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")


def test_it_needs_no_identity_and_no_branch(repo, tmp_path):
    with_goal(repo).git("switch", "--quiet", "--detach")
    (tmp_path / "home/.gitconfig").unlink()
    assert key_result(repo.json("assess"), "pct")["current"] == 80


def test_it_takes_open_and_guarded_goals_and_a_guard_that_broke_fails(repo):
    repo.write("ok", "")
    for name in ("open", "done", "guarded", "dropped"):
        add(repo, "--check", "test -f ok", goal=name)
    repo.goal("edit", "guarded", "--guard")
    for verb, name in (
        ("pause", "open"),
        ("complete", "done"),
        ("complete", "guarded"),
        ("abandon", "dropped"),
    ):
        repo.goal(verb, name)
    (repo.root / "ok").unlink()
    report = repo.json("assess", code=1)
    assert sorted(goal["id"] for goal in report["goals"]) == ["guarded", "open"]
    assert [(each["goal"], each["kind"]) for each in report["findings"]] == [("guarded", "guard")]


def test_a_broken_file_fails_and_the_others_are_still_assessed(repo):
    with_goal(repo).write(".goals/bad.md", "---\nstatus: [\n---\n")
    report = repo.json("assess", code=1)
    assert ([goal["id"] for goal in report["goals"]], report["errors"][0]["file"]) == (
        ["cov"],
        ".goals/bad.md",
    )


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo 99; exit 3", "the command failed (exit 3)"),
        ("true", "the last line of output has no number"),
        ("echo 99 >&2", "the last line of output has no number"),
        ("no-such-tool --count", "no-such-tool was not found"),
    ],
)
def test_no_number_is_unknown_never_zero(repo, command, reason):
    add(repo, "--target", "<= 0", "--measure", command)
    report = repo.json("assess", code=1)
    assert (key_result(report, "k")["current"], said(report)) == (None, [f"unknown: k: {reason}"])


def test_commands_run_at_the_root_without_stdin_or_a_hooks_variables(repo):
    add(repo, "--check", 'test -f README.md && test -z "$GIT_DIR$GIT_INDEX_FILE$GIT_PREFIX$(cat)"')
    (repo.root / "sub").mkdir()
    hook = {"GIT_DIR": f"{repo.root}/.git", "GIT_WORK_TREE": str(repo.root), "GIT_INDEX_FILE": "/nowhere"}
    command = ["git-goal", "assess", "--strict"]
    done = subprocess.run(
        command, cwd=repo.root / "sub", env=os.environ | hook, input=b"typed", capture_output=True
    )
    assert done.returncode == 0, done


def test_a_time_out_ends_the_whole_process_group(repo, tmp_path):
    pid = tmp_path / "pid"
    add(repo, "--timeout", "3s", "--check", f"(trap '' TERM; exec sleep 600) & echo $! >{pid}; wait")
    assert said(repo.json("assess", code=1)) == ["unknown: k: timed out after 3s"]
    wait_until(lambda: has_ended(pid))


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_shared_command_runs_once_across_goals(repo, tmp_path, jobs):
    command = f"echo run >>{tmp_path}/runs; echo lines 80 branches 60"
    add(repo, "--target", ">= 70", "--measure", command, "--pattern", r"lines (\d+)", text="Lines")
    add(
        repo,
        "--target",
        ">= 70",
        "--measure",
        command,
        "--pattern",
        r"branches (\d+)",
        text="Branches",
        goal="h",
    )
    report = repo.json("assess", "--jobs", jobs)
    assert [key_result(report, kr)["current"] for kr in ("lines", "branches")] == [80, 60]
    assert (tmp_path / "runs").read_text() == "run\n"


def test_repeat_takes_the_median(repo, tmp_path):
    command = f"echo >>{tmp_path}/n; printf '900\\n1\\n7\\n' | sed -n $(wc -l <{tmp_path}/n)p"
    add(repo, "--target", "<= 10", "--measure", command, "--repeat", "3")
    assert key_result(repo.json("assess"), "k")["current"] == 7


def test_jobs_run_side_by_side(repo):
    for mine, other in ("ab", "ba"):
        add(
            repo,
            "--timeout",
            "60s",
            "--check",
            f"touch {mine}; until test -f {other}; do sleep 0.01; done",
            text=mine,
        )
    repo.goal("assess", "--strict", "--jobs", 2)


def test_interrupting_ends_every_job(repo, tmp_path):
    pids = [tmp_path / name for name in "ab"]
    for pid in pids:
        add(repo, "--check", f"echo $$ >{pid}; exec sleep 600", text=pid.name)
    process = repo.spawn("assess", "--jobs", "2")
    wait_until(lambda: all(pid.exists() and pid.read_text() for pid in pids))
    # On Linux, a thread's id steers the signal to that thread: the case that can leave the main one asleep.
    threads = psutil.Process(process.pid).threads() if psutil.LINUX else ()
    os.kill(next((each.id for each in threads if each.id != process.pid), process.pid), signal.SIGTERM)
    said = process.communicate(timeout=60)[1]
    assert "Traceback" not in said and "crashed" not in said
    assert process.returncode and all(map(has_ended, pids))


def test_endless_output_is_bounded_and_its_last_line_still_read(repo):
    add(repo, "--target", ">= 5", "--measure", "yes filler | head -c 20000000; echo; echo 7")
    measurement = assess(repo.workspace()).assessments[0].audit.measurements["k"]
    assert measurement.result["value"] == 7
    assert len(measurement.output) <= MAX_CAPTURE


def test_a_pattern_does_not_trust_output_that_was_cut(repo):
    add(
        repo,
        "--target",
        "<= 0",
        "--pattern",
        r"errors: (\d+)",
        "--measure",
        "echo errors: 9; yes | head -c 200000; echo errors: 0",
    )
    assert "over 64 KiB" in said(repo.json("assess", code=1))[0]


def test_record_commits_the_evidence_but_no_output_and_leaves_other_work(repo):
    add(repo, "--check", "echo hunter2 | rev; false")
    repo.write("README.md", "edited")
    repo.goal("assess", "--record")
    assert (repo.subjects()[0], repo.git("status", "--porcelain")) == (
        "chore(goal): record evidence for g",
        " M README.md",
    )
    data = repo.events("g", "evidence")[0].data
    assert (data["dirty"], data["results"]["k"]["exit"]) == (True, 1)
    assert "2retnuh" not in repo.git("log", "--patch")


def test_what_one_goals_command_leaves_does_not_dirty_anothers_evidence(repo):
    add(repo, "--check", "touch report.xml", goal="a")
    add(repo, "--check", "true", goal="b")
    repo.goal("assess", "--record")
    first, second = (repo.events(name, "evidence")[0].data for name in "ab")
    assert (first["tree"], first["dirty"]) == (second["tree"], False) == (first["tree"], second["dirty"])


@pytest.mark.parametrize(("keys", "status"), [("", "completed"), ("ongoing: true", "active")])
def test_record_completes_what_was_once_unsatisfied_unless_it_is_ongoing(repo, keys, status):
    with_goal(repo, keys).goal("assess", "--record")
    meet_everything(repo)
    assert repo.json("assess")["goals"][0]["status"] == "active"
    assert repo.json("assess", "--record")["goals"][0]["status"] == status


def test_a_check_that_was_always_green_has_proved_nothing(repo):
    add(repo, "--check", "true")
    assert "Not completed: nothing was ever recorded unsatisfied" in repo.goal("assess", "--record").out


def test_a_claim_never_overrides_a_command(repo):
    with_goal(repo).goal("progress", "--kr", "pct=99")
    assert key_result(repo.json("assess"), "pct")["current"] == 80


def test_the_judge_is_shown_as_a_claim_and_recorded_only_when_asked(repo):
    reply = {"advanced": True, "reason": "@team <b>", "values": [{"kr": "flaky", "value": 2}]}
    with_goal(repo, files={"reply.json": json.dumps(reply)}).git("config", "goal.judge", "cat reply.json")
    assert "&lt;b&gt;" in repo.goal("assess", "--judge", "--base", "main", "--format", "markdown").out
    assert repo.events("cov") == []
    report = repo.json("assess", "--judge", "--record")
    assert (report["judgements"][0]["recorded"], key_result(report, "flaky")["current"]) == (True, 2)
    edit(repo, '"advanced"', '"other"', "reply.json")
    assert "The judge failed, which changes nothing" in repo.goal("assess", "--judge").out
