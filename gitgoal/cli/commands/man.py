import os
import sys
from typing import Annotated

from typer import Option

from gitgoal.cli.env import Env
from gitgoal.store.files import write_atomically

SECTION = "Set-up"


def command(
    env: Env,
    install: Annotated[
        bool, Option("--install", help="Put it where `git goal --help` finds it. uv tool does not.")
    ] = False,
) -> None:
    """Print the man page's source, or install it."""
    from gitgoal.cli.reference import man_page

    page = man_page()
    if not install:
        env.reply(lambda: {"page": page}, page.splitlines)
        return
    # man looks beside each folder on PATH, so a link to the program is not followed.
    prefix = os.path.dirname(os.path.dirname(os.path.abspath(sys.argv[0])))
    path = os.path.join(prefix, "share", "man", "man1", "git-goal.1")
    write_atomically(path, page.encode())
    env.reply(lambda: {"path": path}, lambda: [f"Installed {path}", "Read it: git goal --help"])
