"""The SDK's client against our server: over stdio once, and otherwise in this process, which is faster."""

import asyncio
import json
import os
import subprocess
import time

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult, Root

from gitgoal.mcp.server import build_server
from gitgoal.store.local import Run
from tests.support.crashes import crash_logs, fail
from tests.support.model_server import Call
from tests.support.sandbox import Sandbox

CLIENT = Implementation(name="Some Editor", version="1")


@pytest.fixture
def repo(repo, monkeypatch):
    repo.goal("set", "Ship it", "--id", "ship", "--check", "echo looking; test -f built")
    monkeypatch.chdir(repo.root)
    return repo


def call(tool, *, refused=False, roots=(), mode="auto", **arguments):
    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in roots])

    async def session():
        offer = list_roots if roots else None
        async with Client(build_server(), client_info=CLIENT, mode=mode, list_roots_callback=offer) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(session())
    assert result.is_error == refused, result.content
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", pytest.param("legacy", marks=pytest.mark.slow)])
def test_a_whole_session_over_stdio_from_a_subfolder(repo, mode):
    folder = repo.write("src/code.py", "").parent
    program = StdioServerParameters(command="git", args=["goal", "mcp"], cwd=folder, env=dict(os.environ))

    async def session():
        async with Client(program, mode=mode, client_info=CLIENT) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [
                "read_goal",
                "record_progress",
                "record_drift",
                "report_blocker",
                "request_completion",
                "pause_goal",
            ]
            assert "Ship it" in (await client.call_tool("read_goal")).content[0].text
            repo.goal("edit", "--objective", "Ship it today")
            assert "Ship it today" in (await client.call_tool("read_goal")).content[0].text
            assert (await client.call_tool("request_completion")).is_error
            repo.commit("Build", {"built": ""})
            return await client.call_tool("request_completion", {"evidence": ["built"]})

    assert "ship  completed (claimed)  100%" in asyncio.run(session()).content[0].text
    assert repo.json("show")["basis"] == "claimed"  # No audit had recorded its check as failing.
    assert repo.events("ship", "complete")[0].agent == "some-editor"


def test_a_false_done_is_refused_with_the_end_of_the_output(repo):
    said = call("request_completion", reason="All done", evidence=["README.md"], refused=True)
    assert "ship is not complete" in said and " looking\n" in said
    assert repo.json("show")["status"] == "active"


def test_values_are_an_agents_claims_and_need_evidence(repo):
    repo.goal("kr", "add", "ship", "Guide", "--id", "guide")
    repo.goal("kr", "add", "ship", "Bugs", "--id", "bugs", "--from", "9", "--target", "<= 0")
    assert "needs --evidence" in call("record_progress", values={"guide": "done", "bugs": 5}, note="Wrote it")
    call("record_progress", values={"guide": True}, add={"bugs": -2}, pct=40, evidence=["README.md"])
    shown = repo.json("show")
    assert [(kr["state"], kr["current"]) for kr in shown["key_results"][1:]] == [
        ("satisfied", None),
        ("unsatisfied", 3),
    ]
    assert (shown["estimate"], shown["log"][0]["note"], shown["log"][0]["agent"]) == (
        40,
        "Wrote it",
        "some-editor",
    )
    assert repo.git("status", "--short") == ""


def test_a_claim_does_not_override_a_command(repo):
    assert "only kept as a claim" in call("record_progress", values={"1": "done"}, evidence=["README.md"])
    assert repo.json("show")["progress"] == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({}, "nothing to record"),
        ({"values": {"nope": 1}}, "no key result named 'nope'"),
        ({"values": {"1": "NaN"}}, "not a number"),
        ({"note": "x", "evidence": ["missing.txt"]}, "neither a file"),
        ({"note": "x", "goal": "other"}, "there is no goal 'other'"),
        ({"note": "x", "cwd": "src"}, "not the absolute path"),
        ({"pct": 120}, "less than or equal to 100"),
    ],
)
def test_bad_input_is_explained_and_records_nothing(repo, arguments, complaint):
    assert complaint in call("record_progress", refused=True, **arguments)
    assert repo.events("ship") == []


@pytest.mark.parametrize("note", ["Caching did not help", "null", '{"a": 1}'])
def test_drift_is_read_back_as_it_was_written(repo, note):
    call("record_drift", note=note)
    assert f"- {note}" in call("read_goal")


def test_a_blocker_is_noted_until_it_needs_a_person(repo):
    assert "Try another way" in call("report_blocker", reason="The mirror is slow")
    assert repo.json("show")["status"] == "active"
    call("report_blocker", reason="Which licence?", needs_input=True)
    assert repo.json("show")["status"] == "needs_input"


def test_a_paused_goal_is_not_to_be_worked_on(repo):
    call("pause_goal", reason="Lunch")
    assert "Paused: Lunch\nIt is not active" in call("read_goal")


def test_git_goal_names_the_goal_among_several(repo, monkeypatch):
    repo.goal("set", "Another", "--id", "another")
    assert "another, ship" in call("read_goal", refused=True)
    monkeypatch.setenv("GIT_GOAL", "another")
    assert "Recorded drift on another" in call("record_drift", note="x")


def test_in_a_run_completion_is_only_asked_for(repo, monkeypatch):
    repo.commit("Build", {"built": ""})
    monkeypatch.setenv("GIT_GOAL", "ship")
    monkeypatch.setenv("GIT_GOAL_RUN", "1")
    assert "End your turn" in call("request_completion", evidence=["built"])
    assert [event.kind for event in repo.events("ship")] == ["request"]


def test_a_run_is_noticed_though_the_client_hides_its_variables(repo):
    repo.goal("set", "Another", "--id", "another")
    repo.commit("Build", {"built": ""})
    with repo.workspace().runs.running(
        Run(goal="ship", root=str(repo.root), agent="codex", started=time.time())
    ):
        assert "End your turn" in call("request_completion", evidence=["built"])


@pytest.fixture
def linked(repo, tmp_path):
    repo.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    return Sandbox(tmp_path / "linked")


def test_a_server_started_in_a_linked_worktree_acts_there(repo, linked, monkeypatch):
    monkeypatch.chdir(linked.root)
    call("record_drift", note="x")
    assert (len(linked.events("ship")), len(repo.events("ship"))) == (1, 0)


def test_an_agent_that_moved_to_another_worktree_is_audited_there(repo, linked):
    linked.commit("Build", {"built": ""})
    said = call("request_completion", evidence=["built"], cwd=str(linked.root))
    assert said.endswith(f"Worktree: {linked.root}")
    assert (linked.json("show")["status"], repo.json("show")["status"]) == ("completed", "active")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_clients_first_root_in_this_clone_is_followed(repo, linked, tmp_path, mode):
    other = repo.clone(tmp_path / "other")
    call("record_drift", note="x", mode=mode, roots=[tmp_path / "gone", tmp_path, other.root, linked.root])
    assert [len(each.events("ship")) for each in (repo, other, linked)] == [0, 0, 1]


def test_a_server_started_outside_any_repository_goes_by_the_clients_root(repo, tmp_path, monkeypatch):
    spaced = repo.clone(tmp_path / "my projé")
    monkeypatch.chdir(tmp_path)
    assert call("read_goal", roots=[spaced.root]).endswith(f"Worktree: {spaced.root}")


@pytest.mark.slow
def test_claude_code_is_followed_into_a_worktree_that_it_enters(repo, claude):
    claude.script = [Call("EnterWorktree", {"name": "side"}), Call("mcp__goal__record_drift", {"note": "x"})]
    config = json.dumps({"mcpServers": {"goal": {"command": "git", "args": ["goal", "mcp"]}}})
    line = ["claude", "-p", "Go", f"--mcp-config={config}", "--allowedTools=mcp__goal,EnterWorktree"]
    subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, timeout=150, check=True)
    side = Sandbox(repo.root / ".claude/worktrees/side")
    assert (len(side.events("ship")), len(repo.events("ship"))) == (1, 0)


def test_the_judge_can_refuse_a_completion(repo):
    repo.commit("Build", {"built": ""})
    repo.write(
        "../bin/judge", """#!/bin/sh\necho '{"agree": false, "reason": "It is empty."}'""", executable=True
    )
    repo.git("config", "goal.judge", "judge")
    assert "the judge disagrees: It is empty" in call("request_completion", evidence=["built"], refused=True)


def test_a_run_keeps_to_its_worktree(linked, monkeypatch):
    monkeypatch.setenv("GIT_GOAL_RUN", "1")
    assert "this run works in" in call("record_drift", note="x", cwd=str(linked.root), refused=True)


def test_another_repository_is_out_of_reach(repo, tmp_path):
    other = repo.clone(tmp_path / "other")
    assert "not in a worktree of" in call("record_drift", note="x", cwd=str(other.root), refused=True)
    assert other.events("ship") == []


def test_outside_a_repository_the_tools_say_where_to_start_it(tmp_path):
    assert "git -C FOLDER goal mcp" in call("read_goal", refused=True)


def test_a_rejected_commit_is_a_warning_so_that_nothing_is_recorded_twice(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    assert "warning: saved on disk, but not committed" in call("record_drift", note="x")


def test_a_crash_is_an_error_that_names_its_log(repo, monkeypatch):
    monkeypatch.setattr("gitgoal.mcp.replies.briefing", fail)
    said = call("read_goal", refused=True)
    (log,) = crash_logs(repo)
    assert str(log) in said and "RuntimeError: a bug" in log.read_text()


def test_a_refused_completion_lists_what_a_ready_made_measure_found(repo):
    repo.commit("Code", {"a.py": "# TODO\n"})
    repo.goal("set", "Tidy", "--matches", "TODO")
    assert "a.py:1: # TODO" in call("request_completion", goal="tidy", refused=True)
