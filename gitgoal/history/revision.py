"""The goals as they stood in a commit."""

from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from gitgoal.git.commits import Commit, commit_named
from gitgoal.git.objects import Blobs, blob_ids, open_blobs
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import Snapshot
from gitgoal.model.errors import FileError, GoalError, NoGoal, Problem
from gitgoal.model.event import Event
from gitgoal.model.state import GoalState, project
from gitgoal.model.text import digest, some
from gitgoal.store.files import Local
from gitgoal.store.goals import (
    FOLDER,
    Store,
    events_path,
    is_event_file,
    is_goal_file,
    parse_goal_file,
    stem_of,
)
from gitgoal.store.markdown.event_file import parse_event
from gitgoal.workspace.resolve import by_id, current_or_latest
from gitgoal.workspace.workspace import Workspace


class Past(NamedTuple):
    states: dict[str, GoalState]
    paths: dict[str, str]
    problems: list[Problem]


def goals_at(repo: Repo, commit: str, only: Container[str] | None = None) -> Past:
    """Every goal in `commit`, or those whose ids are in `only`."""
    folders: dict[str, dict[str, str]] = {}
    for path, blob in blob_ids(repo, commit, FOLDER).items():
        folders.setdefault(path.rpartition("/")[0], {})[path] = blob
    past, store = Past({}, {}, []), Store(repo.root, Local(repo.git_dir))
    with open_blobs(repo) as blobs:
        for path, blob in folders.get(FOLDER, {}).items():
            if not is_goal_file(path.rpartition("/")[2]):
                continue
            try:
                goal = parse_goal_file(path, blobs.read(blob))
            except FileError as error:
                past.problems.append(error.problem)
                continue
            if (only is None or goal.id in only) and (goal.id not in past.states or stem_of(path) == goal.id):
                log, problems = _log(
                    blobs, folders.get(events_path(goal.id), {}), store.known_events(goal.id)
                )
                past.states[goal.id], past.paths[goal.id] = project(goal, log, errors=problems), path
                past.problems.extend(problems)
    return past


def goal_at(ws: Workspace, name: str | None, revision: str) -> tuple[GoalState, Commit, set[str]]:
    """A goal as it stood, even one that is gone now; the commit; and the key results outdated there."""
    commit = commit_named(ws.repo, revision)
    name = (None if name == "." else name) or ws.caller.goal
    if not name:
        with suppress(NoGoal):
            name = current_or_latest(ws, None, reading=True).id
    past = goals_at(ws.repo, commit.id, [name] if name else None)
    # The whole id of a goal that came later is not the prefix of an older one.
    if name and not past.states and not by_id(ws, name):
        past = goals_at(ws.repo, commit.id)
    state = past.states[_choose(past, name, revision)]
    ws.report([problem._replace(file=f"{revision}:{problem.file}") for problem in state.errors])
    return state, commit, _outdated(ws.repo, commit.id, state)


def _choose(past: Past, name: str | None, revision: str) -> str:
    prefix = (name or "").casefold()
    matches = [goal_id for goal_id in past.states if goal_id.casefold().startswith(prefix)]
    if name in past.states or len(matches) == 1:
        return name if name in past.states else matches[0]
    for problem in past.problems:
        if not matches and stem_of(problem.file).casefold().startswith(prefix):
            where = f"{revision}:{problem.file}"
            raise GoalError(f"{where}:{problem.line}: {problem.message}", f"Read the file: git show {where}")
    if matches:
        raise NoGoal(f"that could be {len(matches)} of the goals in {revision}", f"Name one: {some(matches)}")
    hint = f"It has: {some(list(past.states))}" if past.states else "Try another commit."
    raise NoGoal(f"{revision} has no goal {name!r}" if name else f"{revision} has no goals", hint)


def _outdated(repo: Repo, commit: str, state: GoalState) -> set[str]:
    measured = [(each.kr.id, each.event) for each in state.key_results if each.source == "measured"]
    if not measured or not state.open:
        return set()
    records = (record.split("\t", 1) for record in repo.paths("ls-tree", "-r", "-z", commit))
    files = {path: info.rpartition(" ")[2] for info, path in records if not path.startswith(f"{FOLDER}/")}
    tree = Snapshot(commit, files, frozenset(), frozenset()).tree()
    return {kr_id for kr_id, event in measured if event and event.data.get("tree") != tree}


def _log(blobs: Blobs, files: dict[str, str], known: dict[str, Event]) -> tuple[list[Event], list[Problem]]:
    log, problems = [], []
    for path in sorted(files):
        try:
            if is_event_file(path.rpartition("/")[2]):
                content, event = blobs.read(files[path]), known.get(path)
                log.append(
                    event
                    if event and event.digest == digest(content)
                    else parse_event(stem_of(path), content)
                )
        except FileError as error:
            problems.append(error.in_file(path).problem)
    return log, problems
