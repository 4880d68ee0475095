import contextlib

import pytest

from gitgoal.cli.hooks.status_line import line
from gitgoal.views.terminal.columns import width


def shown(repo):
    with contextlib.chdir(repo.root):
        return line()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (["resume"], "\x1b[32mGoal active:\x1b[0m Make it (0%)"),
        (["pause"], "\x1b[33mGoal paused:\x1b[0m Make it (0%)"),
        (["block", "--needs-input", "--reason", "x"], "\x1b[31mGoal needs input:\x1b[0m Make it (0%)"),
        (["abandon"], ""),
    ],
)
def test_each_status_has_its_colour(repo, monkeypatch, change, expected):
    repo.goal("set", "Make it", "--check", "false")
    repo.goal(*change)
    monkeypatch.setenv("GIT_GOAL", "make-it")
    assert shown(repo) == expected


@pytest.mark.parametrize("title", ["long " * 14, "目標" * 20])
def test_the_summary_fits_54_columns(repo, monkeypatch, title):
    monkeypatch.setenv("NO_COLOR", "1")
    repo.goal("set", "Make it", "--title", title, "--check", "false")
    summary = shown(repo).removeprefix("Goal active: ")
    assert width(summary) in (53, 54) and summary.endswith("… (0%)")


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("tmux", "#[fg=green]Goal active:#[default] ##(id) 5%n"),
        ("zsh", "%{\x1b[32m%}Goal active:%{\x1b[0m%} #(id) 5%%n"),
        ("bash", "\x01\x1b[32m\x02Goal active:\x01\x1b[0m\x02 #(id) 5%n"),
    ],
)
def test_a_title_stays_text_in_each_host(repo, monkeypatch, host, expected):
    monkeypatch.setenv("GIT_GOAL_LINE", host)
    repo.goal("set", "Make it", "--title", "#(id) 5%n")
    assert shown(repo) == expected


def test_it_is_silent_with_no_repository_or_goal_but_not_about_a_broken_file(repo):
    assert (line(), shown(repo)) == ("", "")
    repo.write(".goals/bad.md", "---\nstatus: [\n---\n")
    assert shown(repo).endswith("Goal unreadable:\x1b[0m .goals/bad.md")


def test_it_is_in_the_help_and_takes_a_goal_and_json(repo):
    repo.goal("set", "One")
    repo.goal("set", "Two")
    assert "--line" in repo.goal("status", "-h").out
    assert repo.goal("status", "two", "--line", env={"NO_COLOR": "1"}).out == "Goal active: Two\n"
    assert repo.json("status", "one", "--line")["line"] == "Goal active: One"
