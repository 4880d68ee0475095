"""A goal's file in the page's editor. A file that cannot be read as a goal opens too, to be fixed."""

from codecs import BOM_UTF8
from difflib import SequenceMatcher

from gitgoal.goals.define import replace_text
from gitgoal.model.errors import BadValue, FileError, NoGoal
from gitgoal.model.state import GoalState
from gitgoal.model.text import digest
from gitgoal.store.goals import stem_of
from gitgoal.store.markdown.front_matter import decode
from gitgoal.web.site import Site
from gitgoal.workspace.workspace import Workspace


def _path(ws: Workspace, stem: str) -> str:
    for path in ws.store.goal_paths():
        if stem_of(path) == stem:
            return path
    raise NoGoal(f"there is no goal file named {stem!r}", "It was removed, or it is on another branch.")


def editor(site: Site, ws: Workspace, stem: str) -> str:
    path, state = _path(ws, stem), None
    content = ws.files.read(path)
    try:
        state = ws.load(path)
    except FileError as error:
        ws.report([error.problem])
    return site.render(ws, "edit.html", state=state, path=path, text=decode(content), seen=digest(content))


def save(ws: Workspace, stem: str, text: str, seen: str) -> GoalState:
    if not text.strip():
        raise BadValue("the text is empty", "To end the goal, cancel it instead.")
    path = _path(ws, stem)
    return replace_text(ws, path, _as_on_disk(text, ws.files.read(path)), seen)


def _as_on_disk(text: str, old: bytes) -> bytes:
    """A browser drops the byte order mark and evens out line endings, so put back the file's own."""
    mark = BOM_UTF8 if old.startswith(BOM_UTF8) else b""
    typed = text.replace("\r\n", "\n").encode(errors="replace")
    if b"\r\n" not in old:
        return mark + typed
    kept, new = old.removeprefix(mark).splitlines(keepends=True), typed.splitlines(keepends=True)
    lines = [line.replace(b"\n", b"\r\n") for line in new]
    evened = [line.replace(b"\r\n", b"\n") for line in kept]
    for there, here, size in SequenceMatcher(None, evened, new).get_matching_blocks():
        lines[here : here + size] = kept[there : there + size]
    return mark + b"".join(lines)
