"""A goal's whole audit trail as files, command output and transcripts included."""

import json
import os
from collections.abc import Container, Iterator

from gitgoal.goals.listing import as_listed
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Evidence
from gitgoal.model.state import GoalState
from gitgoal.model.text import slug
from gitgoal.store.files import list_folder, write_atomically
from gitgoal.views.json.goal import event_json
from gitgoal.views.json.history import evidence_json
from gitgoal.views.terminal import evidence
from gitgoal.views.terminal.ink import Ink
from gitgoal.workspace.outputs import load_outputs, load_transcript
from gitgoal.workspace.workspace import Workspace


def export(ws: Workspace, state: GoalState, outdated: Container[str], folder: str) -> list[str]:
    if list_folder(folder) or os.path.isfile(folder):
        raise GoalError(f"{folder} is not an empty folder", "Name a new one, so that nothing is overwritten.")
    files = dict(_files(ws, state, outdated))
    for name, text in files.items():
        write_atomically(os.path.join(folder, name), text.encode(errors="replace"), private=True)
    return list(files)


def _files(ws: Workspace, state: GoalState, outdated: Container[str]) -> Iterator[tuple[str, str]]:
    # Output may hold secrets, so a later `git add .` must not pick the folder up.
    yield ".gitignore", "*\n"
    yield "evidence.txt", "\n".join(evidence.text(Ink(), as_listed(ws, state), outdated)) + "\n"
    document = evidence_json(state, outdated) | {"log": [event_json(event) for event in state.log]}
    yield "evidence.json", json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    yield "goal.md", ws.files.read(ws.paths[state.id]).decode()
    for event in state.log:
        outputs = load_outputs(ws, state.id, event) if isinstance(event, Evidence) else {}
        for position, (kr_id, output) in enumerate(outputs.items(), 1):
            yield f"output/{event.name}/{position}-{slug(kr_id)}.log", output + "\n"
    for number, turn in enumerate(state.turns, 1):
        if transcript := load_transcript(ws, state.id, turn):
            yield f"transcripts/turn-{number}.log", transcript
