"""Which goal a branch's commits name."""

from collections.abc import Sequence

from gitgoal.git.commits import is_shallow, merge_base, recent_code_commits
from gitgoal.git.refs import trunks
from gitgoal.git.repo import Repo


def _named(repo: Repo, without: Sequence[str] = ()) -> set[str]:
    return {goal_id for commit in recent_code_commits(repo, 100, without) for goal_id in commit.goals}


def goal_since(repo: Repo, bases: Sequence[str]) -> str | None:
    """The goal that the code commits in HEAD and in none of `bases` name, if they agree."""
    # Without a common ancestor, the base's own commits would pass for the branch's.
    if not bases or (is_shallow(repo) and not merge_base(repo, "HEAD", *bases)):
        return None
    named = _named(repo, bases)
    return named.pop() if len(named) == 1 else None


def goal_since_trunk(repo: Repo) -> str | None:
    # Finding where a branch forked can take a walk through all history, so look for any trailer first.
    if not _named(repo):
        return None
    return goal_since(repo, trunks(repo))
