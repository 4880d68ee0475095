"""Editing a goal's file in git's editor, without ever losing what was typed."""

import os
import subprocess
from pathlib import Path

from gitgoal.cli.env import Env
from gitgoal.git.repo import child_environment
from gitgoal.goals.define import replace_text
from gitgoal.model.errors import FileError, GoalError
from gitgoal.model.state import GoalState
from gitgoal.model.text import digest
from gitgoal.store.files import remove, write_atomically
from gitgoal.store.goals import stem_of


def editor_of(env: Env, otherwise: str) -> str:
    editor = env.ws.repo.editor()
    if not editor or (editor in ("vi", "editor") and not os.isatty(0)):
        raise GoalError("there is no editor to open", f"Set core.editor, or {otherwise}")
    return editor


def open_in(editor: str, path: str) -> int:
    return subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], env=child_environment()).returncode


def edit_in_editor(env: Env, path: str) -> GoalState:
    ws = env.ws
    ws.refuse_pinned_agent("edit goals", stem_of(path))
    editor = editor_of(env, "use flags: git goal edit -h")
    original = ws.files.read(path)
    draft = ws.local.draft(f"{stem_of(path)}.{os.urandom(2).hex()}.md")
    write_atomically(draft, original, private=True)
    while True:
        failed = open_in(editor, draft)
        content = Path(draft).read_bytes()
        try:
            if failed or not content.strip():
                raise GoalError("the editor failed" if failed else "the file was emptied", "Nothing changed.")
            state = replace_text(ws, path, content, digest(original))
        except GoalError as error:
            if isinstance(error, FileError) and env.confirm(f"{error.problem}\nEdit it again?"):
                continue
            raise GoalError(error.message, f"{error.hint} Your text is kept in {draft}") from None
        remove(draft)
        return state
