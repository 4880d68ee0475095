"""Timing one request to the page or to the MCP server, once that is running."""

import json
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

import psutil

from tests.bench.repositories import RESTORE
from tests.bench.timing import Failed, Timing, shell


@contextmanager
def _server(folder, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git-goal", *arguments], cwd=folder, text=True, **pipes) as server:
        try:
            yield server
        finally:
            server.kill()


def _job(server, folder, before, ask):
    def once(_):
        shell(folder, f"{RESTORE}; {before}")
        started = time.perf_counter()
        ask()
        seconds = time.perf_counter() - started
        return Timing(seconds * 1000, psutil.Process(server.pid).memory_info().rss / 2**20)

    return SimpleNamespace(once=once)


class Page(NamedTuple):
    path: str

    @contextmanager
    def job(self, folder):
        with _server(folder, "web", "--json", "--no-open") as server:
            url = json.loads(server.stdout.readline())["url"] + self.path
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def load():
                try:
                    with browser.open(url) as response:
                        response.read()
                except urllib.error.HTTPError as error:
                    raise Failed(f"/{self.path}: {error}") from None

            # After a change, so that the page has to be drawn again.
            yield _job(server, folder, "git goal progress --note New", load)


class Tool(NamedTuple):
    name: str
    arguments: dict
    before: str = ""

    @contextmanager
    def job(self, folder):
        with _server(folder, "mcp") as server:

            def send(method, **message):
                line = json.dumps({"jsonrpc": "2.0", "method": method, **message})
                print(line, file=server.stdin, flush=True)
                return json.loads(server.stdout.readline()) if "id" in message else None

            def call():
                reply = send("tools/call", id=2, params={"name": self.name, "arguments": self.arguments})
                if "error" in reply or reply["result"].get("isError"):
                    raise Failed(f"{self.name}: {reply}")

            client = {"capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
            send("initialize", id=1, params={"protocolVersion": "2025-06-18", **client})
            send("notifications/initialized")
            yield _job(server, folder, self.before, call)
