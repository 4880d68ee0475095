"""The two ways into a hook: a script of our own that runs the user's first, or one line in theirs."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from gitgoal.model.errors import GoalError
from gitgoal.store.files import write_atomically

EVENTS = ("post-checkout", "prepare-commit-msg", "commit-msg")
FILE_MARK = "# Written by git goal. To remove it: git goal hooks uninstall"
LINE_MARK = "# added by git goal"
_SCRIPT = """\
#!/bin/sh
{mark}
status=0
earlier="${{0%/*}}/../"{shelf}/{event}
if [ -x "$earlier" ]; then "$earlier" "$@" || status=$?; fi
{own_commit}program={program}
[ -x "$program" ] || program=$(command -v git-goal)
if [ -d .goals ] && [ -x "$program" ]; then "$program" hook git {event} "$@" </dev/null; fi
exit $status
"""
# Our own commits have their trailer, so they need not wait for Python to start twice more.
_OWN_COMMIT = """\
read -r subject <"$1"
case $subject in "chore(goal): "*) exit $status ;; esac
"""


def content(path: Path) -> str:
    """Empty for what is missing. Any bytes survive `write`."""
    return os.fsdecode(path.read_bytes()) if path.is_file() else ""


def write(path: Path, text: str) -> None:
    # A link in a cloned repository must not lead a write out of it.
    if link := next((each for each in (path, path.parent) if each.is_symlink()), None):
        raise GoalError(
            f"{link} is a symbolic link", "Replace it with what it points to, then run this again."
        )
    write_atomically(str(path), os.fsencode(text))


def call(event: str, arguments: str = '"$@"') -> str:
    """A shell command for a shared file. It does nothing for those who do not have the program."""
    return f"if command -v git-goal >/dev/null; then git-goal hook git {event} {arguments} || true; fi"


def is_ours(path: Path) -> bool:
    return content(path).startswith(f"#!/bin/sh\n{FILE_MARK}\n")


def shelf_of(folder: Path) -> Path:
    """Where the user's hooks wait. There they keep their name and depth, which many depend on."""
    return folder.with_name(f"{folder.name}.before-goal")


def add_script(path: Path, event: str, program: str) -> None:
    shelf = shelf_of(path.parent)
    if os.path.lexists(path) and not is_ours(path):
        _shelve(path, shelf / event)
    text = _SCRIPT.format(
        mark=FILE_MARK,
        shelf=shlex.quote(shelf.name),
        event=event,
        program=shlex.quote(program),
        own_commit=_OWN_COMMIT if event.endswith("-msg") else "",
    )
    write(path, text)
    path.chmod(0o755)
    _link_neighbours(path.parent, shelf)


def _shelve(path: Path, place: Path) -> None:
    if os.path.lexists(place):
        # Some installer has put its hook back over ours.
        if content(place) != content(path):
            raise GoalError(
                f"{path} has replaced our hook, which ran {place}",
                "Delete the one that you no longer want, then run this again.",
            )
        place.unlink()
    place.parent.mkdir(exist_ok=True)
    path.rename(place)


def _link_neighbours(folder: Path, shelf: Path) -> None:
    """So that a shelved hook still finds the files that lay beside it."""
    for name in os.listdir(folder) if shelf.is_dir() else ():
        if name not in EVENTS and not name.endswith(".sample") and not os.path.lexists(shelf / name):
            (shelf / name).symlink_to(f"../{folder.name}/{name}")


def remove_script(path: Path, event: str) -> None:
    folder = path.parent
    shelf = shelf_of(folder)
    if os.path.lexists(shelf / event):
        (shelf / event).replace(path)
    else:
        path.unlink()
    if shelf.is_dir() and not any(os.path.lexists(shelf / other) for other in EVENTS):
        for link in shelf.iterdir():
            if link.is_symlink() and os.readlink(link) == f"../{folder.name}/{link.name}":
                link.unlink()
        with suppress(OSError):
            shelf.rmdir()


def is_shell_script(path: Path) -> bool:
    runs = not path.is_symlink() and os.access(path, os.X_OK)
    return runs and bool(re.match(r"#!\s*\S*/(env +)?(ba|da|z|k)?sh\s", content(path)))


def has_line(path: Path) -> bool:
    return LINE_MARK in content(path)


def add_line(path: Path, event: str) -> None:
    """At the top, since the script may end with `exit` or `exec`."""
    if not has_line(path):
        text = content(path)
        at = text.find("\n") + 1 if text.startswith("#!") else 0
        write(path, f"{text[:at]}{call(event)} {LINE_MARK}\n{text[at:]}")


def remove_line(path: Path) -> None:
    if rest := re.sub(rf"(?m)^.*{LINE_MARK}\r?(\n|\Z)", "", content(path)):
        write(path, rest)
    else:
        path.unlink()
