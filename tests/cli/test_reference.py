"""The man page and the command reference."""

import os
import re
import subprocess

from gitgoal.cli.app import command_names
from gitgoal.cli.reference import markdown
from tests.support.sandbox import PROJECT
from tests.support.tools import system_tool


def test_the_reference_has_every_command_with_its_options():
    text = markdown()
    assert [name for name in command_names() if f"\ngit goal {name} " not in text] == []
    assert "git goal kr rm [--json] [--no-commit] [--no-verify] GOAL KR\n" in text
    assert "| `-m, --note TEXT` | What happened. |" in text


def test_the_committed_reference_has_not_drifted():
    assert (PROJECT / "docs/commands.md").read_text(encoding="utf-8") == markdown(), "Run: make docs"


def test_the_man_page_renders_with_words_that_can_be_pasted(repo):
    page = repo.write("git-goal.1", repo.goal("man").out)
    settings = os.environ | {"MANWIDTH": "200"}
    shown = subprocess.run([system_tool("man"), page], env=settings, capture_output=True, text=True)
    assert shown.stderr == ""
    assert 'git goal set "Make the suite pass" --check "pytest -q"' in shown.stdout
    assert "Like '>= 95%', '20% lower', '2x faster' or 'no higher'." in shown.stdout
    assert [name for name in command_names() if f"git goal {name} " not in shown.stdout] == []


def test_every_command_takes_json_and_has_help(repo):
    for name in command_names():
        text = repo.goal(name, "-h").out
        assert "--json" in text or "Commands:" in text, name


def test_the_help_shows_a_dozen_commands_and_how_to_see_them_all(repo):
    def listed(*args):
        return re.findall(r"(?m)^  ([a-z]+)  ", repo.goal(*args).out)

    assert len(listed("-h")) == 12 and "git goal help --all" in repo.goal("-h").out
    assert sorted(listed("help", "--all")) == sorted(listed("-h", "-a")) == command_names()
