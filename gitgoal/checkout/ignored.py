"""Telling a checkout's ignored files apart: settings, installed dependencies and build output."""

import os

from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import ignored

SMALL = 1024 * 1024


def small_ignored_files(repo: Repo) -> list[str]:
    """Those that a person would miss, such as `.env`. Neither dependencies nor build output are among them."""
    files = (path for path in ignored(repo) if not path.endswith("/"))
    return sorted(path for path in files if os.lstat(os.path.join(repo.root, path)).st_size <= SMALL)
