"""Whole sessions, as a user reads them: each file in transcripts/ is replayed, and must come out the same.

A line that starts with `$ ` is a command. Under it stand its stdout, its stderr, and its exit code unless 0.
To add a command, write only its line. Then, as after any change of wording, rewrite them and read the diff:

    REWRITE_TRANSCRIPTS=1 .venv/bin/pytest tests/cli/test_transcripts.py
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

# Read now, since each test starts with a cleared environment.
REWRITE = bool(os.environ.get("REWRITE_TRANSCRIPTS"))
TRANSCRIPTS = sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
_VARYING = {
    r"\d{8}T\d{6}\.\d{3}Z": "<time>",
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "<date and time>",
    r"(?<=since )\d{4}-\d\d-\d\d": "<date>",
    r"\b\d+(\.\d)?s\b": "<seconds>",
    r"\b([0-9a-f]{40}|[0-9a-f]{7})\b": "<commit>",
    r"\b[0-9a-f]{6}\b": "<event>",
}


def play(repo, command):
    if command.startswith("git goal"):
        code, out, err = repo.goal(*shlex.split(command)[2:], code=None)
    else:
        done = subprocess.run(command, shell=True, cwd=repo.root, capture_output=True, text=True)
        code, out, err = done.returncode, done.stdout, done.stderr
    return out + err + (f"[exit {code}]\n" if code else "")


def steady(output, folder):
    output = output.replace(str(folder), "<tmp>")
    for pattern, mask in _VARYING.items():
        output = re.sub(pattern, mask, output)
    return output


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_the_session_reads_as_written(path, repo):
    commands = re.findall(r"(?m)^\$ (.*)", path.read_text("utf-8"))
    assert commands
    session = "\n".join(f"$ {each}\n{steady(play(repo, each), repo.root.parent)}" for each in commands)
    if REWRITE:
        path.write_text(session, "utf-8")
    assert session == path.read_text("utf-8")
