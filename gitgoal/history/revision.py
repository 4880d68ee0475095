"""`show --at`: a goal as it stood in a commit."""

from contextlib import suppress

from gitgoal.git.commits import Commit, commit_named
from gitgoal.git.snapshot import snapshot_of
from gitgoal.model.errors import GoalError, NoGoal
from gitgoal.model.state import GoalState
from gitgoal.model.text import some
from gitgoal.store.at_commit import store_at
from gitgoal.store.goals import (
    stem_of,
)
from gitgoal.store.index import Index
from gitgoal.workspace.leftovers import measured_on_other_code
from gitgoal.workspace.resolve import by_id, current_or_latest
from gitgoal.workspace.workspace import Workspace


def goal_at(ws: Workspace, name: str | None, revision: str) -> tuple[GoalState, Commit, set[str]]:
    """A goal as it stood, even one that is gone now; the commit; and the key results outdated there."""
    commit = commit_named(ws.repo, revision)
    name = (None if name == "." else name) or ws.caller.goal
    if not name:
        with suppress(NoGoal):
            name = current_or_latest(ws, None, reading=True).id
    with store_at(ws.repo, commit.id, ws.store.cache) as store:
        index = Index(store)
        state = store.state(index.goal(index.headers[_choose(ws, index, name, revision)]))
    ws.report([problem._replace(file=f"{revision}:{problem.file}") for problem in state.errors])
    return state, commit, measured_on_other_code(state, lambda: snapshot_of(ws.repo, commit.id).tree())


def _choose(ws: Workspace, index: Index, name: str | None, revision: str) -> str:
    if name and name in index.headers:
        return name
    prefix = (name or "").casefold()
    matches = [goal_id for goal_id in index.headers if goal_id.casefold().startswith(prefix)]
    if name and by_id(ws, name):
        matches = []  # The whole id of a goal that came later is not the prefix of an older one.
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise NoGoal(f"that could be {len(matches)} of the goals in {revision}", f"Name one: {some(matches)}")
    for problem in index.problems:
        if stem_of(problem.file).casefold().startswith(prefix):
            where = f"{revision}:{problem.file}"
            raise GoalError(f"{where}:{problem.line}: {problem.message}", f"Read the file: git show {where}")
    hint = f"It has: {some(list(index.headers))}" if index.headers else "Try another commit."
    raise NoGoal(f"{revision} has no goal {name!r}" if name else f"{revision} has no goals", hint)
