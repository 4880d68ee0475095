"""Finding a turn's code, also after its commit was rebased or squashed."""

import re

from gitgoal.checkout.copies import Copies
from gitgoal.checkout.delta import delta
from gitgoal.git.commits import Commit, additions, commits_naming, unreachable
from gitgoal.git.diff import parent_of
from gitgoal.git.repo import Repo
from gitgoal.model.event import Evidence, Turn
from gitgoal.model.record import replace
from gitgoal.model.state import GoalState
from gitgoal.store.goals import event_path, events_path
from gitgoal.store.local import CodeState, TurnCode
from gitgoal.workspace.workspace import Workspace

TURN_TRAILER = "Goal-Turn"


def turn_commits(repo: Repo, goal_id: str) -> dict[str, Commit]:
    """By turn id. After a squash, several turns have the same."""
    commits = commits_naming(repo, goal_id) if repo.commit_id() else []
    return {turn_id: commit for commit in commits for turn_id in turns_in(commit)}


def turns_in(commit: Commit) -> list[str]:
    return re.findall(rf"(?m)^\s*{TURN_TRAILER}: (\w+)\s*$", commit.message)


def with_landed_commits(ws: Workspace, state: GoalState) -> GoalState:
    """The goal with its evidence pointed at the successors of commits that left the history."""
    repo = ws.at_work(state.id).repo
    audits = [event for event in state.log if isinstance(event, Evidence) and event.commit]
    gone = unreachable(repo, {event.commit or "" for event in audits}, ["HEAD"]) if audits else set()
    if not gone:
        return state
    by_turn = turn_commits(repo, state.id)
    # An event arrives in the commit that has its code, or in the one right after.
    added = {
        path: each.id
        for each in additions(repo, "HEAD", f":(literal){events_path(state.id)}")
        for path in each.paths
    }
    moved: dict[str | None, str] = {}
    for event in (each for each in audits if each.commit in gone):
        own = by_turn.get(event.id) if isinstance(event, Turn) else None
        if successor := (own.id if own else added.get(event_path(state.id, event.name))):
            moved.setdefault(event.commit, successor)
    log = [
        replace(event, commit=moved[event.commit])
        if isinstance(event, Evidence) and event.commit in moved
        else event
        for event in state.log
    ]
    followed = ws.with_events(state._replace(log=log))
    return state._replace(log=log, events=followed.events, key_results=followed.key_results)


def code_of(ws: Workspace, goal_id: str, turn: Turn) -> TurnCode | None:
    """The code before and after a turn: from this clone's record of it, or else from its commit."""
    for code in reversed(ws.local.past_turns(goal_id).all().values()):
        if code.turn == turn.id and is_at_hand(ws, code):
            return code
    commit = turn_commits(ws.repo, goal_id).get(turn.id)
    if not commit or len(turns_in(commit)) > 1:
        return None
    before, after = (CodeState(commits={"": each}) for each in (parent_of(ws.repo, commit.id), commit.id))
    return TurnCode(root=ws.repo.root, before=before, after=after, turn=turn.id)


def is_at_hand(ws: Workspace, code: TurnCode) -> bool:
    """Copies expire, and git prunes commits that no branch has."""
    states = [code.before, code.after or code.before]
    return all(
        Copies(ws.local).has(each) and (not each.commit or ws.repo.commit_id(each.commit)) for each in states
    )


def turn_diff(ws: Workspace, goal_id: str, turn: Turn) -> str | None:
    code = code_of(ws, goal_id, turn)
    if not code or not code.after:
        return None
    with delta(ws, code.before, code.after) as change:
        return change.diff()
