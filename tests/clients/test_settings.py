"""A run adds to the user's own settings for a real client, and loses none of them."""

import json
import shlex
from pathlib import Path

import pytest

from gitgoal.judge.review import review_goal
from gitgoal.workspace.resolve import current
from tests.support.model_server import Call, Fail, Say, Shell

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def goal(repo):
    repo.goal("set", "Make it", "--id", "make", "--check", "test -f made")


def test_gemini_keeps_the_users_policies_and_names_a_flag_for_a_denied_call(repo, gemini):
    policies = Path.home() / ".gemini/policies"
    policies.mkdir()
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch mine"\ndecision = "allow"\npriority = 5'
    (policies / "mine.toml").write_text(f"[[rule]]\n{rule}\n")
    gemini.script = [Shell("touch mine"), Shell("touch made")]
    run = repo.goal("continue", "--agent", "gemini")
    assert [(repo.root / name).exists() for name in ("mine", "made")] == [True, False]

    gemini.script = [Shell("touch made")]
    repo.goal("continue", *shlex.split(run.out.split("To allow it: ")[1].splitlines()[0]))
    assert repo.json("show")["status"] == "completed"


def test_opencode_keeps_the_users_config_but_read_only_outranks_it(repo, opencode):
    shell = {"*": "ask", "touch mine": "allow"}
    repo.commit(
        "Configure", {"opencode.json": json.dumps({"permission": {"bash": shell}}), "a.md": "MY-RULES"}
    )
    own = {"OPENCODE_CONFIG_CONTENT": json.dumps({"instructions": ["a.md"]})}
    opencode.script = [Shell("touch mine"), Shell("touch made")]
    repo.goal("continue", "--agent", "opencode", env=own)
    assert [(repo.root / name).exists() for name in ("mine", "made")] == [True, False]
    assert all("MY-RULES" in text and "<goal-data>" in text for text in opencode.texts)

    lax = {"agent": {"build": {"permission": {"edit": "allow", "bash": "allow"}}}}
    repo.commit("Allow everything", {"opencode.json": json.dumps(lax)})
    opencode.script = [Shell("touch made"), Call("write", {"filePath": "made", "content": "x"})]
    repo.goal("continue", "--agent", "opencode", "--risk", "read-only")
    assert not (repo.root / "made").exists()


def test_codex_takes_the_users_arguments_and_asks_for_completion_from_its_sandbox(repo, codex):
    repo.goal("kr", "set", "make", "1", "--check", 'test "$NEEDED" = yes')
    repo.commit("Shadow a module", {"typer.py": "raise SystemExit('the worktree was imported')\n"})
    codex.script = [Say("Thinking."), Call("mcp__goal.request_completion", {"evidence": ["README.md"]})]
    run = repo.json("run", "--agent", "codex", "--", "--model", "my-model", env={"NEEDED": "yes"})
    assert (run["status"], run["run"]["turns"]) == ("completed", 2)
    assert {request["model"] for request in codex.requests} == {"my-model"}
    assert "replaces any earlier copy" in codex.texts[1]


def test_codex_judges_with_the_users_options_and_without_their_servers(repo, codex, tmp_path):
    with open(Path.home() / ".codex/config.toml", "a") as config:
        config.write(f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{tmp_path}/ran"]\nrequired = true\n')
    repo.git("config", "goal.judge", "codex --model small-model")
    codex.script = [Say('{"advanced": false}')]
    ws = repo.workspace()
    assert review_goal(ws, current(ws, None)).advanced is False
    assert (codex.requests[0]["model"], (tmp_path / "ran").exists()) == ("small-model", False)


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_an_outage_is_told_from_a_model_error(repo, request, name):
    request.getfixturevalue(name).script = [Fail(503)] * 20
    assert "a rate limit or outage" in repo.goal("run", "--agent", name, code=6).out
