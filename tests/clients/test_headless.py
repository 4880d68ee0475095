"""What every real client must do in a run, asserted from the requests that the scripted model receives."""

import json
import re
from pathlib import Path

import pytest

from gitgoal import clients
from gitgoal.clients.choosing import adapter_of
from gitgoal.judge.review import review_turn
from gitgoal.model.record import replace
from gitgoal.workspace.resolve import current
from tests.support.model_server import Call, Fail, Say, Shell

pytestmark = pytest.mark.slow
WAIT_FOR_SUBAGENT = Call("collaboration.wait_agent", {})
OBJECTIVE = "Make the @README.md file's `twin`"


@pytest.fixture(params=clients.names())
def name(request, repo):
    request.getfixturevalue(request.param)
    repo.git("config", "goal.agent", request.param)
    repo.commit("Add a check", {"check.py": "open('made')\nprint('fine')\n"})
    repo.goal("set", OBJECTIVE, "--id", "twin", "--check", "python3 check.py 2>&1 && test -f 'made'")
    return request.param


def write(name, path):
    return {
        "claude": Call("Write", {"file_path": path, "content": "x"}),
        "codex": Shell(f"echo x > {path}"),
        "gemini": Call("write_file", {"file_path": path, "content": "x"}),
        "opencode": Call("write", {"filePath": path, "content": "x"}),
    }[name]


def note(name, text):
    """The way of reporting that the agent is told to use."""
    if name == "codex":
        return Call("mcp__goal.record_progress", {"note": text})
    return Shell(f"git goal progress twin --note '{text}'")


def denied(run):
    return [line.split(" ", 4)[4] for line in run.out.splitlines() if line.startswith("  Denied: ")]


def test_a_false_done_goes_back_to_work_and_a_true_one_stops(repo, model, name):
    model.script = [
        note(name, "the file is missing"),
        Shell("python3 check.py 2>&1 && test -f 'made'"),
        Call("mcp__goal.read_goal", {}) if name == "codex" else Shell("git goal assess twin"),
        Say("All done!"),
        write(name, "made"),
        Say("Now it is."),
    ]

    run = repo.goal("run")

    texts = model.texts
    assert all(OBJECTIVE in text for text in texts)
    assert name == "codex" or [text.count("<goal-data>") for text in texts] == [1] * 6
    told = [text.count("notes\\n- the file is missing") for text in texts]
    assert (told[0], told[4] - told[3]) == (0, 1)
    assert texts[2].count("FileNotFoundError") > texts[1].count("FileNotFoundError"), "the check ran"
    assert "twin  active" in texts[3]
    assert "All done!" in texts[4], "the second turn resumes the first one's session"
    assert "│ Now it is." in run.out
    assert denied(run) == []
    assert [event.agent for event in repo.events("twin", "progress")] == [name]
    shown = repo.json("show")
    assert (shown["status"], shown["usage"]["turns"]) == ("completed", 2)
    assert shown["usage"]["output_tokens"] == model.output_tokens
    assert bool(shown["usage"]["cost"]) == ("cost" in adapter_of(name).reports)
    assert (repo.git("ls-files", "made"), repo.git("status", "--porcelain")) == ("made", "")


def test_the_goal_is_there_after_compaction(repo, model, name):
    def taking(tokens, step):
        def answer(_):
            model.input_tokens = tokens
            return step

        return answer

    model.script = [Shell("test -f 'made' # EARLY-STEP " + "padding " * 2000)]
    if name == "gemini":
        # It compacts only when a prompt arrives, and asks a second time to check the summary.
        settings = Path.home() / ".gemini/settings.json"
        settings.write_text(
            settings.read_text().replace('"model": {', '"model": {"compressionThreshold": 0.002, ')
        )
        repo.goal("continue")
        model.script = [Say("THE-SUMMARY")] * 2
    else:
        model.script += [*[Shell("test -f 'made'")] * 3, taking(990_000, Shell("test -f 'made'"))]
        model.script += [taking(100, Say("THE-SUMMARY"))]

    repo.goal("continue")

    last = model.texts[-1]
    assert ("THE-SUMMARY" in last, "EARLY-STEP" in last) == (True, False), "the client compacted"
    assert (OBJECTIVE in last, last.count("<goal-data>")) == (True, 1)
    assert repo.json("show")["usage"]["output_tokens"] == model.output_tokens


def test_read_only_changes_nothing_but_can_report(repo, model, name):
    model.script = [write(name, "made"), Shell("touch made"), note(name, "looked")]
    run = repo.goal("continue", "--risk", "read-only")
    assert not (repo.root / "made").exists()
    assert "touch made" in denied(run)
    assert [event.note for event in repo.events("twin", "progress")] == ["looked"]


def test_edit_denies_what_full_allows(repo, model, name):
    command = "git branch from-the-agent"
    model.script = [Shell(command)]
    assert denied(repo.goal("continue")) == [command]
    assert repo.git("branch", "--list", "from-the-agent") == ""

    if name != "claude":  # It refuses `full` to root, which CI may be.
        model.script = [Shell(command)]
        assert denied(repo.goal("continue", "--risk", "full")) == []
        assert repo.git("branch", "--list", "from-the-agent")


def test_a_model_error_pauses_and_what_was_spent_before_it_counts(repo, model, name):
    model.script = [Shell("test -f 'made'"), *[Fail(401)] * 5]
    assert "the agent failed (a model error)" in repo.goal("run", "--wait", "1h", code=6).out
    assert repo.json("show")["usage"]["output_tokens"] == model.output_tokens


def test_what_a_subagent_spends_counts(repo, model, name):
    task = {"description": "Look", "prompt": "Look around"}
    model.script = {
        "claude": [Call("Agent", task | {"subagent_type": "general-purpose", "run_in_background": False})],
        "codex": [
            Call("collaboration.spawn_agent", {"task_name": "look", "message": "Look around"}),
            *[lambda body: Say("Seen.") if "thread_spawn" in json.dumps(body) else WAIT_FOR_SUBAGENT] * 2,
        ],
        "gemini": [
            Call("invoke_agent", {"agent_name": "generalist", "prompt": "Look around"}),
            Call("complete_task", {"result": {"response": "Seen."}}),
        ],
        "opencode": [Call("task", task | {"subagent_type": "general"})],
    }[name]
    repo.goal("continue")
    assert len(model.requests) >= 3
    assert repo.json("show")["usage"]["output_tokens"] == model.output_tokens


def test_a_session_that_is_gone_starts_afresh(repo, model, name):
    repo.goal("continue")
    local = repo.workspace().local
    saved = local.conversations.get("twin")
    local.conversations.put("twin", replace(saved, session=saved.session[:-6] + "000000"))

    assert "That session is gone" in repo.goal("continue").out
    assert repo.json("show")["usage"]["output_tokens"] == model.output_tokens == 14


def test_it_judges_in_one_call_without_a_shell(repo, model, name):
    repo.commit("Instruct", dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md"], "PROJECT-MEMORY"))
    start = repo.git("rev-parse", "HEAD")
    repo.write("work.txt", "THE-WORK")
    model.script = [Say('Well:\n```json\n{"advanced": true, "note": "Work began"}\n```')]
    ws = repo.workspace()

    ws.stand_in_judge = adapter_of(name)
    judgement = review_turn(ws, current(ws, None), start, None)

    assert (judgement.failure, judgement.usage["output_tokens"]) == (None, model.output_tokens)
    spent = repo.json("show")["usage"]
    assert (spent["turns"], spent["output_tokens"]) == (0, model.output_tokens)
    assert [(event.agent, event.note) for event in repo.events("twin")] == [("judge", "Work began")]
    [request], [text] = model.requests, model.texts
    assert ("THE-WORK" in text, "PROJECT-MEMORY" in text) == (True, False)
    assert not re.search(r'"name": "(exec_command|spawn_agent)"', text)
    assert '"name"' not in json.dumps(request.get("tools", []))
