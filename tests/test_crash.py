"""A bug of ours, met in a command or a hook."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gitgoal import __version__
from gitgoal.crash import KEPT_LOGS, log_crash
from tests.support.crashes import crash_logs, fail

MESSAGE = "git goal crashed: RuntimeError: a bug"


def without_module(repo, module, *args):
    """Run the program as if one of its modules could not be imported."""
    code = f"import sys; sys.modules[{module!r}] = None; from gitgoal.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", code, *args], cwd=repo.root, capture_output=True, text=True)


def test_a_crash_gives_two_lines_a_private_log_and_exit_70(goal, monkeypatch):
    monkeypatch.setattr("gitgoal.cli.commands.show.outdated", fail)
    result = goal.goal("show", "make-it", code=70)
    (log,) = crash_logs(goal)
    assert result.out == ""
    assert result.err == f"error: {MESSAGE}\nhint: This is a bug. Report it with the log: {log}\n"
    assert log.stat().st_mode & 0o777 == 0o600
    version, arguments, python, git, _, first, *_, last = log.read_text().splitlines()
    assert (version, arguments) == (f"git goal {__version__}", "Arguments: show make-it")
    assert python.startswith(f"Python {sys.version.split()[0]}") and git == goal.git("--version")
    assert (first, last) == ("Traceback (most recent call last):", "RuntimeError: a bug")


@pytest.mark.parametrize(
    ("broken", "command"),
    [
        ("commands.show.outdated", "show --json"),
        ("hooks.status_line.status_line", "status --line --json"),
        ("commands.assess.assess", "assess --format json"),
        ("running.choose", "run --stream -- true"),
    ],
)
def test_json_is_one_object(goal, monkeypatch, broken, command):
    monkeypatch.setattr(f"gitgoal.cli.{broken}", fail)
    error = json.loads(goal.goal(*command.split(), code=70).out)["error"]
    hint = f"This is a bug. Report it with the log: {crash_logs(goal)[0]}"
    assert error == {"kind": "crash", "message": MESSAGE, "hint": hint}


def test_a_stream_ends_with_the_error(goal, monkeypatch):
    monkeypatch.setattr("gitgoal.cli.running.RunDisplay.measured", fail)
    lines = goal.goal("run", "--stream", "--", "true", code=70).out.splitlines()
    first, *_, last = map(json.loads, lines)
    assert (first["type"], last["error"]["kind"]) == ("opened", "crash")


def test_an_agents_own_json_flag_is_not_ours(goal, monkeypatch):
    monkeypatch.setattr("gitgoal.cli.running.choose", fail)
    assert goal.goal("run", "--", "agent", "--json", code=70).out == ""


def test_a_crash_after_the_answer_prints_no_second_object(goal, monkeypatch):
    monkeypatch.setattr("gitgoal.cli.app.lost_output", fail)
    result = goal.goal("show", "--json", code=70)
    assert json.loads(result.out)["id"] == "make-it" and MESSAGE in result.err


def test_pending_warnings_are_still_shown(goal, monkeypatch):
    goal.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    monkeypatch.setattr("gitgoal.cli.commands.pause.reply_status", fail)
    result = goal.goal("pause", "--json", code=70)
    assert "not committed" in result.err and "not committed" in json.loads(result.out)["warnings"][0]


@pytest.mark.parametrize("module", ["typer", "gitgoal.cli.commands.show"])
def test_a_crash_while_importing(goal, module):
    done = without_module(goal, module, "show", "--json")
    (log,) = crash_logs(goal)
    assert (done.returncode, json.loads(done.stdout)["error"]["kind"]) == (70, "crash")
    assert len(done.stderr.splitlines()) == 2 and done.stderr.endswith(f"{log}\n")


def test_a_hook_exits_0_and_names_the_log(goal):
    done = without_module(goal, "gitgoal.workspace.resolve", "status", "--line")
    (log,) = crash_logs(goal)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("git goal: a hook failed") and done.stderr.endswith(f"{log}\n")
    assert "ModuleNotFoundError" in log.read_text()


@pytest.mark.parametrize("command", ["show", "status --line"])
def test_only_a_crash_loads_the_module(goal, command):
    done = without_module(goal, "gitgoal.crash", *command.split())
    assert (done.returncode, done.stderr) == (0, "") and "Make it" in done.stdout


@pytest.mark.parametrize("obstacle", ["no repository", "unwritable"])
def test_the_log_falls_back_to_the_temporary_folder(repo, tmp_path, obstacle):
    repo.write(".git/goal/crashes", "A file is in the way, even for root.")
    crash = log_crash(RuntimeError(), [], str(repo.root if obstacle == "unwritable" else tmp_path))
    (log,) = (tmp_path / "tmp").iterdir()
    assert crash.hint.endswith(str(log)) and log.stat().st_mode & 0o777 == 0o600


def test_with_nowhere_to_write_the_hint_has_the_details(tmp_path):
    shutil.rmtree(tmp_path / "tmp")
    assert "Arguments: show\n" in log_crash(RuntimeError(), ["show"]).hint


def test_only_the_newest_logs_are_kept(repo):
    hints = [log_crash(RuntimeError(), [], str(repo.root)).hint for _ in range(KEPT_LOGS + 2)]
    assert crash_logs(repo) == [Path(hint.partition("log: ")[2]) for hint in hints[2:]]


def test_a_token_stays_out_and_odd_bytes_do_no_harm(repo):
    token = "ghp_" + "a" * 36
    crash = log_crash(ValueError(token), ["progress", token, "caf\udce9"], str(repo.root))
    text = crash_logs(repo)[0].read_text()
    assert token not in text + crash.message and r"caf\udce9" in text
