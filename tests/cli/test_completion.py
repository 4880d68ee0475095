"""What Tab offers, and that it arrives in the real shells."""

import os
import pty
import select
import subprocess

import pytest

from gitgoal.cli.hooks import complete
from tests.support.sandbox import wait_until
from tests.support.tools import missing, system_tool


@pytest.fixture
def repo(repo):
    repo.goal("set", "Ship it: $(touch run)", "--id", "ship-it", "--kr", "Coverage >= 95%", "--kr", "Docs")
    return repo


@pytest.fixture
def offers(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)

    def ask(line):
        complete.main(line.split(" "))
        return [row.partition("\t")[0] for row in capsys.readouterr().out.splitlines()]

    return ask


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("prog", ["progress"]),
        ("kr ", ["add", "set", "rm"]),
        ("progress --no-v", ["--no-verify"]),
        ("show ", ["ship-it"]),
        ("cancel s", ["ship-it"]),
        ("run --agent cl", ["claude"]),
        ("run --agent claude ", ["ship-it"]),
        ("set New --parent=", ["ship-it"]),
        ("kr set ship ", ["coverage", "docs"]),
        ("progress --kr c", ["coverage="]),
        ("list --status comp", ["completed"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("run -- ", []),
        ("--v", ["--version"]),
        ("show ship-it ", []),
        ("show --json ", ["ship-it"]),
        ("show --json --j", []),
        ("assess ship-it ", ["ship-it"]),
        ("edit --parent =", ["ship-it"]),
        ("kr set ship --target 5 ", ["coverage", "docs"]),
        ("kr set nothing ", []),
    ],
)
def test_offers(offers, line, words):
    assert offers(line) == words


def test_outside_a_repository_there_are_commands_but_no_ids(offers, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert (offers("prog"), offers("show ")) == (["progress"], [])


def test_an_unknown_shell_is_refused(repo):
    assert "bash, zsh, fish" in repo.goal("completion", "csh", code=2).err


_BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
# Each start-up file makes Ctrl-T save the line as it stands, and clear it.
_SHELLS = {
    "bash": (
        ".bashrc",
        f""". {_BASH_COMPLETION}; eval "$(git goal completion bash)"; PS1='ready> '
        bind -x '"\\C-t": echo "$READLINE_LINE" >>~/lines; READLINE_LINE='""",
    ),
    "zsh": (
        ".zshrc",
        """autoload compinit; compinit -u; eval "$(git goal completion zsh)"; PS1='ready> '
        save() { print -r -- "$BUFFER" >>~/lines; BUFFER=; }; zle -N save; bindkey '^T' save""",
    ),
    "fish": (
        ".config/fish/config.fish",
        """git goal completion fish | source; function fish_prompt; echo 'ready> '; end
        bind \\ct 'commandline >>~/lines; commandline ""'""",
    ),
}
_TYPED = {
    "git goal prog": "git goal progress",
    "git goal progress --no-v": "git goal progress --no-verify",
    "git goal show sh": "git goal show ship-it",
    "git -c a.b=c goal kr set ship-it d": "git -c a.b=c goal kr set ship-it docs",
    "git goal progress --kr c": "git goal progress --kr coverage=",
    "git goal edit --parent=sh": "git goal edit --parent=ship-it",
    "git goal progress --evidence REA": "git goal progress --evidence README.md",
    "git-goal show sh": "git-goal show ship-it",
}


@pytest.mark.slow
@pytest.mark.parametrize("shell", _SHELLS)
def test_tab_in_a_real_shell(shell, repo, tmp_path):
    if shell == "bash" and not os.path.exists(_BASH_COMPLETION):
        missing("bash-completion")
    repo.write(tmp_path / "home" / _SHELLS[shell][0], _SHELLS[shell][1])
    # With this folder there, fish does not start a job that reads every man page.
    (tmp_path / "home/.local/share/fish/generated_completions").mkdir(parents=True)
    lines, screen = repo.write(tmp_path / "home/lines", ""), bytearray()
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [system_tool("setsid"), "--ctty", system_tool(shell), "-i"],
        cwd=repo.root,
        env=os.environ | {"TERM": "xterm"},
        **streams,
    )

    def seen():
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return screen

    try:
        wait_until(lambda: b"ready>" in seen())
        for count, typed in enumerate(_TYPED, 1):
            os.write(ours, f"{typed}\t\x14".encode())
            wait_until(lambda count=count: seen() and lines.read_text().count("\n") == count)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert [line.rstrip() for line in lines.read_text().splitlines()] == list(_TYPED.values())
    assert not (repo.root / "run").exists()
