"""From a verdict to its audit, commit and files, and back. Only what a goal's log names can be opened."""

import os
import re
from base64 import b64encode
from collections.abc import Callable
from typing import NamedTuple

from gitgoal.model.errors import GoalError
from gitgoal.model.event import AUDITS, Event
from gitgoal.model.state import GoalState, project
from gitgoal.store.goals import event_path
from gitgoal.web.site import Site
from gitgoal.workspace.outputs import load_outputs, load_transcript
from gitgoal.workspace.references import evidence_file, is_commit_id, without_place
from gitgoal.workspace.workspace import Workspace

_MAX_TEXT, _MAX_IMAGE, _MAX_FILES = 256 * 1024, 5 * 1024 * 1024, 500
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


class NotRecorded(GoalError):
    kind = "no_evidence"


class Commit(NamedTuple):
    id: str
    author: str
    at: float
    message: str
    files: list[list[str]]
    """Lines added, lines removed and path."""


def _named_by(event: Event) -> list[str]:
    return [*event.data.get("evidence", ()), *filter(None, [event.data.get("commit")])]


def _citing(state: GoalState, matches: Callable[[str], bool]) -> list[Event]:
    return [event for event in reversed(state.events) if any(map(matches, _named_by(event)))]


def event_page(site: Site, ws: Workspace, state: GoalState, name: str) -> str:
    position = next((i for i, event in enumerate(state.log) if event.name == name), None)
    if position is None:
        raise NotRecorded(f"{state.id} has no event {name!r}", "It may be on another branch.")
    event, path = state.log[position], event_path(state.id, name)
    then = project(state.goal, state.log[: position + 1])
    transcript = load_transcript(ws, state.id, event) if event.kind == "turn" else None
    return site.render(
        ws,
        "event.html",
        state=state,
        event=event,
        retracted=event not in state.events,
        verdicts=[each for each in then.key_results if each.event is event],
        outputs=load_outputs(ws, state.id, event) if event.kind in AUDITS else {},
        transcript=transcript and transcript[-_MAX_TEXT:],
        transcript_cut=len(transcript or "") > _MAX_TEXT,
        path=path,
        source=ws.store.read(path).decode(errors="replace"),
    )


def reference_page(site: Site, ws: Workspace, state: GoalState, reference: str) -> str:
    if not (citing := _citing(state, lambda named: named == reference)):
        raise NotRecorded(f"that is not evidence of {state.id}", "Only what its log names is shown here.")
    if path := evidence_file(ws.repo, reference):
        return _file_page(site, ws, state, reference, path)
    commit = _commit(ws, reference) if is_commit_id(reference) else None
    if not commit:
        raise NotRecorded(
            f"the evidence {reference!r} is neither a file in this repository nor a commit of this clone",
            "It may have been moved, or not fetched.",
        )
    return site.render(ws, "commit.html", state=state, commit=commit, citing=citing, most=_MAX_FILES)


def _file_page(site: Site, ws: Workspace, state: GoalState, reference: str, path: str) -> str:
    with open(os.path.join(ws.repo.root, path), "rb") as file:
        content = file.read(_MAX_IMAGE + 1)
    kind = _IMAGES.get(os.path.splitext(path)[1].lower()) if len(content) <= _MAX_IMAGE else None
    text = None if kind or b"\0" in content[:8000] else content[:_MAX_TEXT].decode(errors="replace")
    place = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", reference)
    return site.render(
        ws,
        "file.html",
        state=state,
        path=path,
        image=kind and f"data:image/{kind};base64,{b64encode(content).decode()}",
        lines=None if text is None else re.split(r"\r?\n", text.removesuffix("\n")),
        cut=text is not None and len(content) > _MAX_TEXT,
        marked=range(int(place[1]), int(place[2] or place[1]) + 1) if place else (),
        citing=_citing(state, lambda named: named == reference or path in (named, without_place(named))),
    )


def _commit(ws: Workspace, name: str) -> Commit | None:
    if not (commit := ws.repo.commit_id(name)):
        return None
    header = ws.repo.git("show", "--no-patch", "--no-show-signature", "--format=%an%n%ct%n%B", commit)
    author, at, message = [*header.split("\n", 2), ""][:3]
    options = ("-r", "-z", "--root", "--numstat", "--no-commit-id", "--diff-merges=first-parent")
    files = [record.split("\t", 2) for record in ws.repo.paths("diff-tree", *options, commit)]
    return Commit(commit, author, float(at), message.strip(), files)
