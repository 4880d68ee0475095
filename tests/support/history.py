"""A project with a past, for `backfill` and `bisect`."""

import os
from unittest.mock import patch


def commit_sizes(repo, *sizes):
    """One commit a day from 1 March 2020, each writing its size to `size`. Returns their ids."""
    commits = []
    for day, size in enumerate(sizes, 1):
        with patch.dict(os.environ, {"GIT_COMMITTER_DATE": f"2020-03-{day:02}T12:00:00Z"}):
            commits.append(repo.commit(f"Day {day}", {"size": f"{size}\n", "day": f"{day}\n"}))
    return commits


def set_goal(repo, *options):
    """The goal `small`, whose key result `size` has these options, or else measures that file."""
    repo.goal("set", "Keep it small", "--id", "small")
    repo.goal("kr", "add", "small", "Size", *(options or ("--target", "<= 10", "--measure", "cat size")))


def checkout_state(repo):
    """All that measuring the past must leave alone."""
    asked = (("status", "--short"), ("diff",), ("diff", "--cached"), ("worktree", "list"), ("for-each-ref",))
    return [repo.git(*question) for question in asked], os.listdir(os.environ["TMPDIR"])
