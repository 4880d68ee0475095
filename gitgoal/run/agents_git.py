"""Setting right what an agent did with git itself. Worktrees share their branches and their stash."""

import re

from gitgoal.checkout.checkout import temporary_checkout
from gitgoal.git.branches import branch_tips, fetched_tips, set_ref
from gitgoal.git.commits import code_commits, is_ancestor, merge_base, parents_by_commit
from gitgoal.git.refs import Move, reflog
from gitgoal.git.repo import Repo
from gitgoal.git.rewrite import end_operation, merge, move_changes_to, reset
from gitgoal.git.snapshot import Snapshot
from gitgoal.git.stash import stash_entries, stashed_files, store_stash
from gitgoal.history.turn_commits import TURN_TRAILER
from gitgoal.store.local import TurnCode
from gitgoal.workspace.workspace import Workspace

_MAKES_NO_COMMIT = (
    r"checkout: |reset: |(?:merge|pull)[^:]*: Fast-forward|(?:rebase|pull).* \((?:start|finish|abort)\)|$"
)


def give_back_stash(ws: Workspace, code: TurnCode, start: Snapshot, now: Snapshot) -> list[str]:
    """For an agent that got round its own stash. Returns the files that came out of the user's."""
    popped, present = [], stash_entries(ws.repo) if code.stash else {}
    for entry in [entry for entry in code.stash if entry not in present]:
        files = stashed_files(ws.repo, entry)
        if changed := [path for path in files if now.files.get(path) != start.files.get(path)]:
            store_stash(ws.repo, entry, code.stash[entry])
            ws.warnings.append(
                f"the agent may have popped your stash, so it was put back: {code.stash[entry]}"
            )
            popped += [path for path in changed if now.files.get(path) == files[path]]
    return popped


def return_to_branch(repo: Repo, branch: str, code: TurnCode) -> None:
    """Bring the agent's own changes back from another branch, and leave that one as it was."""
    if repo.operation():
        end_operation(repo)
    other, head, start = repo.branch(), repo.commit_id(), code.before.commit or ""
    if other == branch and head:
        return
    known = [tip for name, tip in code.branches.items() if name != other] + fetched_tips(repo)
    # The user may have committed on that branch since the turn began.
    arrivals = [move.commit for move in _moves_in(repo, code) if move.message.endswith(f" to {other}")]
    was = (arrivals or [code.branches[other]])[0] if other and other in code.branches else None
    since = was or (head and merge_base(repo, head, start, *known)) or start
    move_changes_to(repo, branch, start, since)
    # No other worktree can have moved a branch while it was checked out in this one.
    if other and other != branch and head and head != was:
        if was:
            set_ref(repo, f"refs/heads/{other}", was, head)
        elif _made_here(repo, other):
            set_ref(repo, f"refs/heads/{other}", None, head)


def give_back_branches(repo: Repo, branch: str, code: TurnCode) -> dict[str, str]:
    """Take the agent's commits off the branches that it has left again. Returns where each had got to."""
    ours, taken = set(reflog(repo)), {}
    if not any(move.message.startswith("checkout: ") for move in ours):
        return {}
    for name, tip in branch_tips(repo).items() - code.branches.items():
        moves = reflog(repo, f"refs/heads/{name}")
        was = code.branches.get(name) or (moves[0].commit if moves else tip)
        last = max((at for at, move in enumerate(moves) if move.commit == was), default=-1)
        since = moves[last + 1 :]
        if name != branch and since and ours.issuperset(since):
            gone = name not in code.branches and _made_here(repo, name)
            set_ref(repo, f"refs/heads/{name}", None if gone else was, tip)
            taken[name] = tip
    return taken


def _made_here(repo: Repo, branch: str) -> bool:
    """Unlike one that the user made meanwhile, and that the agent then switched to."""
    ours = {(move.commit, move.at) for move in reflog(repo)}
    return all((move.commit, move.at) in ours for move in reflog(repo, f"refs/heads/{branch}"))


def _moves_in(repo: Repo, code: TurnCode) -> list[Move]:
    """Where the turn took HEAD. Each worktree has its own log of that."""
    return [move for move in reflog(repo) if move.at >= code.began_ns // 10**9]


def fold_commits(ws: Workspace, code: TurnCode) -> tuple[str, list[str]]:
    """Take back the agent's commits, and leave their changes for the turn's. What it pulled in stays.

    Returns the commit that the turn's will follow, and the subjects of the agent's.
    """
    repo, start = ws.repo, code.before.commit or ""
    pulled = _newest_pulled(repo, code)
    own = code_commits(repo, "HEAD", [start, *filter(None, [pulled])], (".",))
    base = start
    if pulled and is_ancestor(repo, start, pulled):
        base = pulled
    elif pulled:
        with temporary_checkout(ws, start) as scratch:
            # How the agent settled any conflict is then part of the turn's commit.
            merge(scratch.repo, pulled, ours_win=True)
            base = scratch.repo.commit_id() or start
    reset(repo, base, "mixed")
    return base, [commit.subject for commit in own if TURN_TRAILER not in commit.message]


def _newest_pulled(repo: Repo, code: TurnCode) -> str | None:
    """The newest commit that HEAD has gained from another branch, with nothing of the agent's beneath it."""
    others = [*(tip for name, tip in branch_tips(repo).items() if name != repo.branch()), *fetched_tips(repo)]
    start = code.before.commit or ""
    own = {move.commit for move in _moves_in(repo, code) if not re.match(_MAKES_NO_COMMIT, move.message)}
    own |= parents_by_commit(repo, "HEAD", [start, *others]).keys()
    pulled = None
    for commit, parents in parents_by_commit(repo, "HEAD", [start]).items():
        if commit in own or not own.isdisjoint(parents):
            own.add(commit)
        else:
            pulled = commit
    return pulled
