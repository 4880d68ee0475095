import contextlib
import io
import json
import os
from unittest.mock import patch

import pytest

from gitgoal.cli.hooks import agent


class Client:
    """Calls the hooks as a client does, in this process."""

    def __init__(self, repo, session="session-1", name="claude"):
        self.repo, self.session, self.name = repo, session, name

    def hook(self, event, env=None, **data):
        given = json.dumps({"session_id": self.session, "cwd": str(self.repo.root), **data})
        out = io.StringIO()
        with (
            patch("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode()))),
            patch.dict(os.environ, {"CLAUDECODE": "1", **(env or {})}),
            contextlib.redirect_stdout(out),
        ):
            agent.main([self.name, event])
        return json.loads(out.getvalue() or "{}")

    def context(self, event, **data):
        return self.hook(event, **data).get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text="Hello", **data):
        """What is added to the prompt."""
        return self.context("prompt", prompt=text, **data)

    def answer(self, text):
        """What the person sees in place of a turn."""
        output = self.hook("prompt", prompt=text)
        assert output["decision"] == "block"
        return output["reason"]

    def held(self, **data):
        return "not met yet" in self.context("stop", **data)


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def client(repo):
    return Client(repo)


@pytest.fixture
def working(goal, client):
    """A session that is attached to `make-it`, and in its first turn."""
    client.hook("start", source="startup")
    goal.goal("link", "make-it")
    client.prompt()
    return client
