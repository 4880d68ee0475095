"""The goals as they stood in a commit."""

from collections.abc import Container
from typing import NamedTuple

from gitgoal.git.objects import Blobs, blob_ids, open_blobs
from gitgoal.git.repo import Repo
from gitgoal.model.errors import FileError, Problem
from gitgoal.model.event import Event
from gitgoal.model.state import GoalState, project
from gitgoal.store.event_file import parse_event
from gitgoal.store.goals import FOLDER, events_path, is_event_file, is_goal_file, parse_goal_file, stem_of


class Past(NamedTuple):
    states: dict[str, GoalState]
    paths: dict[str, str]
    problems: list[Problem]


def goals_at(repo: Repo, commit: str, only: Container[str] | None = None) -> Past:
    """Every goal in `commit`, or those whose ids are in `only`."""
    folders: dict[str, dict[str, str]] = {}
    for path, blob in blob_ids(repo, commit, FOLDER).items():
        folders.setdefault(path.rpartition("/")[0], {})[path] = blob
    past = Past({}, {}, [])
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
                log, problems = _log(blobs, folders.get(events_path(goal.id), {}))
                past.states[goal.id], past.paths[goal.id] = project(goal, log, errors=problems), path
                past.problems.extend(problems)
    return past


def _log(blobs: Blobs, files: dict[str, str]) -> tuple[list[Event], list[Problem]]:
    log, problems = [], []
    for path in sorted(files):
        try:
            if is_event_file(path.rpartition("/")[2]):
                log.append(parse_event(stem_of(path), blobs.read(files[path])))
        except FileError as error:
            problems.append(error.in_file(path).problem)
    return log, problems
