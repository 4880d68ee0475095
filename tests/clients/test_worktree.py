"""In a run's worktree, a real client has the settings, logins and trust of the user's checkout. No more."""

import json
import os
import re
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from gitgoal import clients
from tests.support.model_server import Call, Say, Shell
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.slow
INSTRUCTIONS = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md", "opencode": "AGENTS.md"}


def checkout_of(repo, layout):
    """The user's checkout, with a goal. Clients differ in which of these they trace a worktree back to."""
    if layout == "linked":
        repo.git("worktree", "add", "--quiet", f"{repo.root}-mine")
        repo = Sandbox(f"{repo.root}-mine")
    elif layout == "submodule":
        outer = Sandbox.create(repo.root.parent / "outer")
        outer.git("-c", "protocol.file.allow=always", "submodule", "add", str(repo.root), "inner")
        repo = Sandbox(outer.root / "inner")
    repo.goal("set", "Make it", "--id", "make", "--check", "test -f made")
    return repo


def at_home(name, content):
    return Sandbox(Path.home()).write(name, content if isinstance(content, str) else json.dumps(content))


def trust_for_codex(folder, level, more=""):
    config = Path.home() / ".codex/config.toml"
    config.write_text(f'{config.read_text()}[projects."{folder}"]\ntrust_level = "{level}"\n{more}')
    return config


def turn(repo, name, *kept):
    """One turn in the worktree, which leaves the files `kept` as they are."""
    before = [path.read_text() for path in kept]
    run = repo.goal("continue", "--agent", name)
    assert f"{repo.root.name}-make-run" in run.text
    assert [path.read_text() for path in kept] == before
    return run


def marks(model):
    return set(re.findall(r"MARK-(\w+)", model.texts[-1]))


def server(tmp_path, name):
    return {"command": "touch", "args": [f"{tmp_path}/ran-{name}"]}


def hooks(tmp_path):
    hook = {"type": "command", "command": f"touch {tmp_path}/ran-hook", "timeout": 3000}
    return {"hooks": {"SessionStart": [{"hooks": [hook]}]}}


def ran(tmp_path):
    return {path.name.removeprefix("ran-") for path in tmp_path.glob("ran-*")}


def configure(name, repo, monkeypatch):
    """Project settings that choose a model, and a login where the client's users keep one."""
    if name == "claude":
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        repo.write(".claude/settings.local.json", json.dumps({"env": {"ANTHROPIC_API_KEY": "my-key"}}))
        repo.write(".claude/settings.json", json.dumps({"model": "my-model"}))
    elif name == "codex":
        config = trust_for_codex(repo.root, "trusted")
        config.write_text(
            config.read_text().replace('env_key = "SCRIPTED_KEY"', "requires_openai_auth = true")
        )
        subprocess.run(["codex", "login", "--with-api-key"], input=b"my-key", check=True)
        repo.write(".codex/config.toml", 'model = "my-model"\n')
    elif name == "gemini":
        monkeypatch.delenv("GEMINI_API_KEY")
        at_home(".gemini/trustedFolders.json", {str(repo.root): "TRUST_FOLDER"})
        repo.write(".gemini/.env", "GEMINI_API_KEY=my-key\n")
        repo.write(".gemini/settings.json", json.dumps({"model": {"name": "my-model"}}))
    else:
        repo.write("login", "my-key")
        provider = {"options": {"apiKey": "{file:./login}"}, "models": {"my-model": {}}}
        config = {"$schema": "https://opencode.ai/config.json", "provider": {"scripted": provider}}
        repo.write("opencode.json", json.dumps(config | {"model": "scripted/my-model"}))
    repo.write(INSTRUCTIONS[name], "MARK-instructions\n")


@pytest.mark.parametrize("files", ["tracked", "untracked", "ignored"])
@pytest.mark.parametrize("name", clients.names())
def test_project_settings_and_logins_hold(repo, request, monkeypatch, name, files):
    model = request.getfixturevalue(name)
    repo = checkout_of(repo, "plain")
    logins = "settings.local.json\n.env\nlogin\n"
    others = f".{name}/\nopencode.json\n{INSTRUCTIONS[name]}\n" if files == "ignored" else ""
    repo.commit("Ignore", {".gitignore": logins + others})
    configure(name, repo, monkeypatch)
    if files == "tracked":
        repo.commit("Configure")
    before = repo.git("status", "--porcelain", "--ignored")

    turn(repo, name)

    assert (model.keys, marks(model)) == ({"my-key"}, {"instructions"})
    assert model.models == {"my-model"}
    assert repo.git("status", "--porcelain", "--ignored") == before


@pytest.mark.parametrize("name", clients.names())
def test_a_session_resumes_across_continue(repo, request, name):
    model = request.getfixturevalue(name)
    repo = checkout_of(repo, "plain")
    model.script = [Say("MARK-first")]
    turn(repo, name)
    repo.commit("Work meanwhile", {"mine.txt": "x"})
    assert "That session is gone" not in turn(repo, name).out
    assert marks(model) == {"first"}


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("layout", ["plain", "linked", "submodule"])
def test_claude_has_the_checkouts_trust_and_servers(repo, claude, tmp_path, layout, trusted):
    shared = {name: server(tmp_path, name) for name in ("shared", "declined", "off")}
    settings = {"permissions": {"allow": ["Bash(git branch mine)"]}}
    files = {".mcp.json": {"mcpServers": shared}, ".claude/settings.json": settings}
    repo.commit("Configure", {name: json.dumps(content) for name, content in files.items()})
    repo = checkout_of(repo, layout)
    add = ["claude", "mcp", "add-json", "mine", json.dumps(server(tmp_path, "mine"))]
    subprocess.run(add, cwd=repo.root, check=True)
    state = json.loads((Path.home() / ".claude.json").read_text())
    [project] = state["projects"].values()
    project |= {"disabledMcpjsonServers": ["declined"], "disabledMcpServers": ["off"]}
    project["hasTrustDialogAccepted"] = trusted
    at_home(".claude.json", state)
    claude.script = [Shell("git branch mine")]

    turn(repo, "claude")

    assert (bool(repo.git("branch", "--list", "mine")), ran(tmp_path)) == (trusted, {"shared", "mine"})


def test_claude_holds_rules_that_name_the_checkout(repo, claude):
    repo.commit("Add notes", {f"{name}.txt": f"MARK-{name}" for name in ("open", "user", "project")})
    repo = checkout_of(repo.clone(Path.home() / "code"), "plain")
    own = at_home(".claude/settings.json", {"permissions": {"deny": ["Read(~/code/user.txt)"]}})
    rules = {"deny": [f"Read(/{repo.root}/project.txt)"], "allow": [f"Bash(git -C {repo.root} branch mine)"]}
    repo.commit("Configure", {".claude/settings.json": json.dumps({"permissions": rules})})
    claude.script = [Call("Read", {"file_path": f"{name}.txt"}) for name in ("open", "user", "project")]
    claude.script += [Shell(f"git -C {repo.root}-make-run branch mine")]

    turn(repo, "claude", own)

    assert marks(claude) == {"open"}
    assert not repo.git("branch", "--list", "mine"), "an untrusted project allows nothing"


@pytest.mark.parametrize("level", ["trusted", "untrusted", None])
@pytest.mark.parametrize("layout", ["plain", "linked", "submodule"])
def test_codex_has_the_checkouts_trust(repo, codex, tmp_path, layout, level):
    files = {".codex/config.toml": 'developer_instructions = "MARK-project"\n'}
    repo.commit("Configure", files | {".codex/hooks.json": json.dumps(hooks(tmp_path))})
    mine = checkout_of(repo, layout)
    if layout == "linked" and level == "untrusted":
        trust_for_codex(repo.root, "trusted")
    [hook] = hooks(tmp_path)["hooks"]["SessionStart"][0]["hooks"]
    identity = {"event_name": "session_start", "hooks": [hook | {"async": False}]}
    digest = sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    # A linked checkout has the main one's hooks.
    key = f"{(repo if layout == 'linked' else mine).root}/.codex/hooks.json:session_start:0:0"
    approval = f'[hooks.state."{key}"]\ntrusted_hash = "sha256:{digest}"\n'
    config = trust_for_codex(mine.root if level else tmp_path, level or "trusted", approval)

    turn(mine, "codex", config)

    assert (marks(codex), ran(tmp_path)) == (
        ({"project"}, {"hook"}) if level == "trusted" else (set(), set())
    )


def test_codex_works_and_reports_from_a_sandbox_that_keeps_it_out_of_the_checkout(repo, codex):
    repo = checkout_of(repo, "plain")
    codex.script = [
        Shell(f"touch {repo.root}/stray"),
        Shell("echo MARK-$((6 * 7)) >> README.md && touch made && git status --short && git diff"),
        Call("mcp__goal.record_progress", {"note": "made it"}),
    ]
    run = turn(repo, "codex")
    assert (marks(codex), run.out.count("Denied: "), (repo.root / "stray").exists()) == ({"42"}, 1, False)
    assert [event.note for event in repo.events("make", "progress")] == ["made it"]
    assert (repo.json("show", "make")["status"], repo.git("ls-files", "made")) == ("completed", "made")


@pytest.mark.parametrize(
    ("rules", "trusted"),
    [
        ({"repo": "TRUST_FOLDER"}, True),
        ({"other": "TRUST_PARENT"}, True),
        ({".": "TRUST_FOLDER", "repo": "DO_NOT_TRUST"}, False),
        ({}, False),
    ],
)
def test_gemini_has_the_checkouts_trust(repo, gemini, tmp_path, rules, trusted):
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch mine"\ndecision = "allow"\npriority = 5'
    settings = hooks(tmp_path) | {"mcpServers": {"mine": server(tmp_path, "mine")}, "policyPaths": ["p.toml"]}
    repo.commit("Configure", {".gemini/settings.json": json.dumps(settings), "p.toml": f"[[rule]]\n{rule}\n"})
    repo = checkout_of(repo, "plain")
    listed = {os.path.normpath(tmp_path / name): level for name, level in rules.items()}
    gemini.script = [Shell("touch mine")]

    turn(
        repo, "gemini", at_home(".gemini/trustedFolders.json", listed), Path.home() / ".gemini/settings.json"
    )

    assert ((repo.root / "mine").exists(), ran(tmp_path)) == (trusted, {"hook", "mine"} if trusted else set())


def test_gemini_has_the_checkouts_extensions_and_private_memory(repo, gemini):
    repo = checkout_of(repo, "plain")
    for name in ("everywhere", "here", "elsewhere"):
        at_home(f".gemini/extensions/{name}/gemini-extension.json", {"name": name, "version": "1.0.0"})
        at_home(f".gemini/extensions/{name}/GEMINI.md", f"MARK-{name}")
    rules = {"here": ["!/*", f"{repo.root}/*"], "elsewhere": [f"!{repo.root}/*"]}
    enablement = {name: {"overrides": overrides} for name, overrides in rules.items()}
    listed = at_home(".gemini/extensions/extension-enablement.json", enablement)
    at_home(".gemini/projects.json", {"projects": {str(repo.root): "repo"}})
    at_home(".gemini/tmp/repo/memory/MEMORY.md", "MARK-memory")
    repo.goal("continue", "--agent", "gemini", "--here")
    in_place = marks(gemini)

    turn(repo, "gemini", listed)

    assert marks(gemini) == in_place == {"everywhere", "here", "memory"}
