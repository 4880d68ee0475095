"""From a verdict to its audit, commit and files, and back. Only what a goal's log names can be opened."""

import os
import re
from base64 import b64encode
from collections.abc import Callable

from gitgoal.git.commits import commit_named
from gitgoal.git.diff import line_counts
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Event, Turn
from gitgoal.model.state import GoalState, project
from gitgoal.store.goals import event_path
from gitgoal.web.site import Site
from gitgoal.web.wording import references_of
from gitgoal.workspace.outputs import load_outputs, load_transcript
from gitgoal.workspace.references import evidence_file, is_commit_id, without_place
from gitgoal.workspace.workspace import Workspace

_MAX_TEXT, _MAX_IMAGE, _MAX_FILES = 256 * 1024, 5 * 1024 * 1024, 500
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


class NotRecorded(GoalError):
    kind = "no_evidence"


def _citing(state: GoalState, matches: Callable[[str], bool]) -> list[Event]:
    return [event for event in reversed(state.events) if any(map(matches, references_of(event)))]


def event_page(site: Site, ws: Workspace, state: GoalState, name: str) -> str:
    position = next((i for i, event in enumerate(state.log) if event.name == name), None)
    if position is None:
        raise NotRecorded(f"{state.id} has no event {name!r}", "It may be on another branch.")
    event, path = state.log[position], event_path(state.id, name)
    then = project(state.goal, state.log[: position + 1])
    transcript = load_transcript(ws, state.id, event) if isinstance(event, Turn) else None
    return site.render(
        ws,
        "event.html",
        state=state,
        event=event,
        retracted=event not in state.events,
        verdicts=[each for each in then.key_results if each.event is event],
        outputs=load_outputs(ws, state.id, event),
        transcript=transcript and transcript[-_MAX_TEXT:],
        transcript_cut=len(transcript or "") > _MAX_TEXT,
        path=path,
        source=ws.files.read(path).decode(errors="replace"),
    )


def reference_page(site: Site, ws: Workspace, state: GoalState, reference: str) -> str:
    if not (citing := _citing(state, lambda named: named == reference)):
        raise NotRecorded(f"that is not evidence of {state.id}", "Only what its log names is shown here.")
    if path := evidence_file(ws.repo, reference):
        return _file_page(site, ws, state, reference, path)
    if not (is_commit_id(reference) and ws.repo.commit_id(reference)):
        raise NotRecorded(
            f"the evidence {reference!r} is neither a file in this repository nor a commit of this clone",
            "It may have been moved, or not fetched.",
        )
    commit = commit_named(ws.repo, reference)
    files = line_counts(ws.repo, commit.id)
    return site.render(
        ws, "commit.html", state=state, commit=commit, files=files, citing=citing, most=_MAX_FILES
    )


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
