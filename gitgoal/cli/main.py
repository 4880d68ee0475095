"""The `git-goal` program. Hooks and the status line take no options, so they enter without loading typer."""

import sys


def main() -> None:
    args = sys.argv[1:]
    if args[:1] == ["hook"]:
        sys.exit(_hook(args[1:]))
    if args in (["status", "--line"], ["--line"]):
        sys.exit(_hook(["status_line"]))
    from gitgoal.cli.app import run

    sys.exit(run(args))


def _hook(args: list[str]) -> int:
    """`hook NAME ARGS` calls `main(ARGS)` in `hooks/NAME.py`. A broken hook must never get in the way."""
    try:
        __import__(f"gitgoal.cli.hooks.{args[0]}", fromlist=["main"]).main(args[1:])
    except Exception as error:
        print(f"git goal: a hook failed and was skipped: {error!r}", file=sys.stderr)
    return 0
