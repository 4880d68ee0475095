"""Reading the `Goal:` trailers of commits."""

from collections.abc import Sequence

from gitgoal.git.commits import is_shallow
from gitgoal.git.refs import trunks
from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import CODE

GOALS = "%(trailers:key=Goal,valueonly,unfold,separator=%x20)"
"""A `--format` for the ids in a commit's trailers."""


def _named(repo: Repo, *selection: str) -> set[str]:
    """The goals that the newest code commits in a range name."""
    options = ("--max-count=100", "--no-merges", "--full-history", f"--format={GOALS}")
    listed = repo.ask("rev-list", *options, *selection, "--", *CODE) or ""
    return {word for line in listed.splitlines() if not line.startswith("commit ") for word in line.split()}


def goal_since(repo: Repo, bases: Sequence[str]) -> str | None:
    """The goal that the code commits in HEAD and in none of `bases` name, if they agree."""
    # Without a common ancestor, the base's own commits would pass for the branch's.
    if not bases or (is_shallow(repo) and not repo.ask("merge-base", "HEAD", *bases)):
        return None
    named = _named(repo, "HEAD", "--not", *bases)
    return named.pop() if len(named) == 1 else None


def goal_since_trunk(repo: Repo) -> str | None:
    # Finding where a branch forked can take a walk through all history, so look for any trailer first.
    if not _named(repo, "HEAD"):
        return None
    return goal_since(repo, trunks(repo))
