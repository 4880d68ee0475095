"""Setting right what an agent did with git itself. Worktrees share their branches and their stash."""

from collections.abc import Callable, Sequence

from gitgoal.git.branches import branch_tips, fetched_tips, set_ref
from gitgoal.git.commits import Commit, code_commits, is_ancestor, merge_base
from gitgoal.git.refs import reflog
from gitgoal.git.repo import Repo
from gitgoal.git.rewrite import end_operation, move_changes_to, reset
from gitgoal.git.snapshot import Snapshot
from gitgoal.git.stash import stash_entries, stashed_files, store_stash
from gitgoal.store.local import TurnCode
from gitgoal.workspace.workspace import Workspace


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
    since = code.branches.get(other or "") or (head and merge_base(repo, head, start, *known)) or start
    move_changes_to(repo, branch, start, since)
    # No other worktree can have moved a branch while it was checked out in this one.
    if other and other != branch and head and head != code.branches.get(other):
        if other in code.branches:
            set_ref(repo, f"refs/heads/{other}", code.branches[other], head)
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


def own_commits_since(repo: Repo, start: str, others: Sequence[str]) -> list[Commit]:
    """What another branch or a remote has was pulled in, not written by the agent."""
    return code_commits(repo, "HEAD", [start, *others], (".",))


def fold_commits(
    repo: Repo, code: TurnCode, must_stay_out: Callable[[str], object], *, keep: bool
) -> list[str]:
    """Take back the agent's commits, and leave their changes for the turn's. Returns their subjects.

    With `keep`, or where it pulled, they stand unless they hold something that must stay out.
    """
    start = code.before.commit or ""
    if repo.commit_id() == start:
        return []
    others = [*(tip for name, tip in branch_tips(repo).items() if name != repo.branch()), *fetched_tips(repo)]
    own = own_commits_since(repo, start, [])
    foreign = merge_base(repo, "HEAD", *others) if others else None
    pulled = foreign and not is_ancestor(repo, foreign, start) and _came_from_outside(repo, foreign, code)
    own = own_commits_since(repo, start, others) if pulled else own
    if (keep or pulled) and not any(must_stay_out(path) for commit in own for path in commit.paths):
        return []
    reset(repo, foreign if foreign and pulled and is_ancestor(repo, start, foreign) else start, "mixed")
    return [commit.subject for commit in own]


def _came_from_outside(repo: Repo, commit: str, code: TurnCode) -> bool:
    """Not so a commit of the agent's that it also put on a second branch."""
    made = {
        move.commit
        for move in reflog(repo)
        if move.message.startswith("commit") and move.at >= code.began_ns // 10**9
    }
    return commit not in made
