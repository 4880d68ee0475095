import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

from gitgoal.cli.env import Writing

SECTION = "Reports"


def command(
    env: Writing,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Default: any free one.", show_default=False)
    ] = 0,
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open a browser. Default: when run at a terminal.")
    ] = None,
) -> None:
    """Serve a live page of the goals, on this machine only."""
    from gitgoal.web.server import Server

    with suppress(KeyboardInterrupt), Server(env.ws, port) as server:
        lines = [
            f"Your goals are at {env.ink(server.url, 'bold')}",
            "Whoever has that address on this machine can act as you. Ctrl-C stops the page.",
        ]
        env.reply(lambda: {"url": server.url, "port": server.server_port}, lambda: lines)
        sys.stdout.flush()
        if sys.stdout.isatty() and not env.json if browser is None else browser:
            server.open_browser()
        server.serve_forever()
