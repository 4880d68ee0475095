import http.client
import json
import os
import threading
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlencode, urlsplit

import pytest

from gitgoal.web.server import Server
from tests.support.tools import system_tool

_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """Asks a running page, by default as its own script would."""

    def __init__(self, url):
        self.url = url
        self.host, self.base = urlsplit(url)[1:3]
        self.origin = f"http://{self.host}"

    def ask(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=60)
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path if path.startswith("/") else self.base + path, body, given)
        response = connection.getresponse()
        answer = Answer(response.status, response.read().decode(), response.headers)
        connection.close()
        return answer

    def get(self, path="", **headers):
        return self.ask("GET", path, **headers)

    def post(self, path, **form):
        return self.ask("POST", path, urlencode(form), Origin=self.origin)


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda server: stack.enter_context(running(server))


@pytest.fixture
def serve(repo, start_server, request):
    """A browser asks at any moment, so it gets the real program: `repo.goal` swaps this one's environment."""

    def in_this_process(env=None):
        with patch.dict(os.environ, env or {}):
            return Client(start_server(Server(repo.workspace())).url)

    def as_a_program():
        process = repo.spawn("web", "--json", stderr=None)
        request.addfinalizer(lambda: (process.terminate(), process.communicate()))
        return Client(json.loads(process.stdout.readline())["url"])

    return as_a_program if "page" in request.fixturenames else in_this_process


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture(scope="module")
def launch_once(tmp_path_factory):
    """One browser for a module. Only a test can find the program, so the first one launches it."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with ExitStack() as stack:
        launched = []

        def browser(program):
            if not launched:
                # Chromium's socket goes in TMPDIR, and a test's own is too long a path for one.
                env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
                chromium = stack.enter_context(sync_playwright()).chromium
                launched.append(chromium.launch(executable_path=program, args=_QUIET.split(), env=env))
                stack.callback(launched[0].close)
            return launched[0]

        yield browser


@pytest.fixture
def page(site, launch_once):
    with launch_once(system_tool("chromium")).new_context(base_url=site.url) as context:
        context.set_default_timeout(60_000)
        page, crashes = context.new_page(), []
        page.on("pageerror", lambda error: crashes.append(error))
        yield page
        assert not crashes


@pytest.fixture
def goal(repo):
    """The goal `docs`: a counted key result, a milestone and a check."""
    results = ("--kr", "Pages >= 10", "--kr", "Reviewed", "--check", "test -f built")
    repo.goal("set", "Write the docs", "--id", "docs", "--due", "2999-01-01", *results)
    return lambda: repo.json("show", "docs")
