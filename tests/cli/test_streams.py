"""Readers of our output that are slow, gone or out of space."""

import json
import os
import select
import subprocess

import pytest

from tests.support.commits import committed_events
from tests.support.sandbox import wait_until

LONG = "A long note. " * 9000


@pytest.fixture
def repo(repo):
    repo.goal("set", "Ship", "--check", "false")
    return repo


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("command", "code"),
    [("show", 0), ("-h", 0), ("assess --strict --json", 1), ("show nothing --json", 1), ("nonsense", 2)],
)
def test_a_closed_pipe_changes_no_exit_code(repo, closed_pipe, command, code):
    assert repo.spawn(*command.split(), stdout=closed_pipe, stderr=closed_pipe).wait() == code


def test_a_write_to_a_closed_pipe_is_committed_quietly(repo, closed_pipe):
    writer = repo.spawn("progress", "--note", "one", stdout=closed_pipe)
    assert (writer.communicate()[1], writer.returncode, len(committed_events(repo))) == ("", 0, 1)


def test_a_run_whose_reader_left_is_recorded_and_does_not_claim_success(repo, closed_pipe):
    run = repo.spawn("run", "--stream", "--max-turns", "1", "--", "true", stdout=closed_pipe)
    assert (run.communicate()[1], run.returncode, len(repo.events("ship", "turn"))) == ("", 3, 1)


def test_no_stdout_at_all(repo):
    done = subprocess.run("git-goal progress -m one >&-", shell=True, cwd=repo.root, capture_output=True)
    assert (done.stderr, done.returncode, len(committed_events(repo))) == (b"", 0, 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(("command", "code"), [("show --json", 1), ("progress -m one", 0)])
def test_output_to_a_full_disk_fails_only_a_command_that_is_safe_to_repeat(repo, command, code):
    with open("/dev/full", "w") as full:
        process = repo.spawn(*command.split(), stdout=full)
    assert process.communicate()[1] == "error: the output could not be written: No space left on device\n"
    assert process.returncode == code


@pytest.mark.parametrize("blocking", [True, False])
def test_a_slow_reader_gets_everything_and_holds_up_no_other_writer(repo, blocking):
    reader, writer = os.pipe()
    os.set_blocking(writer, blocking)
    slow = repo.spawn("set", LONG, "--id", "long", "--json", stdout=writer)
    wait_until(lambda: select.select([reader], [], [], 0)[0])
    assert repo.spawn("progress", "ship", "--note", "meanwhile").wait(60) == 0
    os.close(writer)
    with open(reader) as pipe:
        assert json.load(pipe)["objective"] == LONG.strip()
    assert slow.wait() == 0
