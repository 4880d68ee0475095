import json
import os
import signal
from pathlib import Path

import pytest

from tests.support.sandbox import AS_AGENT, wait_until

OWN_HOOK = {"hooks": [{"type": "command", "command": "echo mine"}]}
OWN = json.dumps({"model": "é", "hooks": {"SessionStart": [OWN_HOOK]}}, indent=4, ensure_ascii=False) + "\n"
FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


def stand_in(name, script):
    path = Path(os.get_exec_path()[0], name)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("name", [*FILES, "opencode"])
def test_uninstall_leaves_no_trace_and_twice_is_harmless(repo, name):
    assert repo.json("agent", "install", name)["changed"]
    assert repo.json("agent", "install", name)["changed"] == []
    repo.goal("agent", "uninstall", name)
    assert sorted(os.listdir(repo.root)) == [".git", "README.md"]
    assert "not installed" in repo.goal("agent", "uninstall", name).out


@pytest.mark.parametrize("name", FILES)
def test_the_projects_own_settings_are_kept(repo, name):
    repo.commit("Add settings", {FILES[name]: OWN})
    repo.goal("agent", "install", name)
    own, ours = json.loads(repo.read(FILES[name]))["hooks"]["SessionStart"]
    assert own == OWN_HOOK and "git-goal hook" in str(ours)
    repo.goal("agent", "uninstall", name)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "where", ["../home/.claude/settings.json", FILES["claude"], ".claude/settings.local.json"]
)
def test_a_status_line_that_the_user_has_is_never_replaced(repo, where):
    repo.commit("Add a goal folder", {where: '{"statusLine": {"type": "command", "command": "mine"}}'})
    stand_in("claude", 'cat "${1#--settings=}" > .git/given')
    repo.goal("agent", "claude")
    repo.goal("agent", "install", "claude")
    given = [repo.read(".git/given"), *(path.read_text() for path in repo.root.glob(".claude/*.json"))]
    assert not any("--line" in text for text in given)
    repo.goal("agent", "uninstall", "claude")
    assert "mine" in repo.read(where)


def test_a_command_file_of_the_users_is_left_alone(repo):
    repo.write(".claude/skills/git-goal/SKILL.md", "Mine")
    assert "is not ours" in repo.goal("agent", "install", "claude").err
    repo.goal("agent", "uninstall", "claude")
    assert repo.read(".claude/skills/git-goal/SKILL.md") == "Mine"


@pytest.mark.parametrize("text", ["{\n// a comment\n}", "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_read_change_nothing(repo, text):
    repo.commit("Add settings", {FILES["claude"]: text})
    assert FILES["claude"] in repo.goal("agent", "install", "claude", code=1).err
    assert repo.git("status", "--porcelain") == ""


def test_a_link_cannot_lead_the_install_out_of_the_repository(repo):
    (repo.root / ".claude").symlink_to(Path.home())
    assert "leads out" in repo.goal("agent", "install", "claude", code=1).err
    assert not (Path.home() / "settings.json").exists()


def test_the_client_gets_its_own_arguments_and_gives_its_exit_code(goal):
    stand_in("opencode", 'printf "%s\\n" "$@" > .git/args; exit 7')
    goal.goal("agent", "--goal", "make", "opencode", "--goal", "-h", "--json", "--", "a b", code=7)
    assert goal.read(".git/args").splitlines() == ["--goal", "-h", "--json", "--", "a b"]


def test_what_cannot_be_launched_says_why(goal):
    assert "Choose from" in goal.goal("agent", "aider", code=2).err
    assert "was not found" in goal.goal("agent", "codex", code=1).err
    assert "an agent cannot" in goal.goal("agent", "codex", env=AS_AGENT, code=1).err


def test_geminis_hooks_and_the_pin_last_only_as_long_as_the_launch(goal):
    goal.commit("Add settings", {FILES["gemini"]: '{ "ui":{} }'})
    start = """echo '{"session_id": "g-1", "source": "startup"}' | git-goal hook agent gemini start"""
    stand_in("gemini", f"{start}; touch .git/started; exec sleep 600")
    process = goal.spawn("agent", "gemini")
    wait_until((goal.root / ".git/started").exists)
    assert "git-goal hook" in goal.read(FILES["gemini"]) and goal.workspace().pinned_ids() == ["make-it"]
    process.terminate()
    process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert goal.git("status", "--porcelain") == "" and goal.workspace().pinned_ids() == []
