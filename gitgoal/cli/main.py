"""The `git-goal` program. Hooks and the status line take no options, so they enter without loading typer."""

import gc
import os
import sys


def main() -> None:
    args = sys.argv[1:]
    if args[:1] == ["hook"]:
        _hook(args[1:])
    if args in (["status", "--line"], ["--line"]):
        _hook(["status_line"])
    # Imports and caches make many objects and next to no garbage, so look for it seldom, and not at exit.
    gc.set_threshold(200_000)
    from gitgoal.cli.app import run

    code = run(args)
    gc.freeze()
    sys.exit(code)


def _hook(args: list[str]) -> None:
    """`hook NAME ARGS` calls `main(ARGS)` in `hooks/NAME.py`, and exits 0: it must never get in the way."""
    # Collecting garbage and taking the interpreter apart would cost a short hook more than its work does.
    gc.disable()
    try:
        __import__(f"gitgoal.cli.hooks.{args[0]}", fromlist=["main"]).main(args[1:])
        sys.stdout.flush()
    except Exception as error:
        print(f"git goal: a hook failed and was skipped: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)
