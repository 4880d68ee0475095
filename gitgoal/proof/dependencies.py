"""Noticing installed packages that were edited by hand."""

import os
from glob import escape, glob

from gitgoal.checkout.ignored import is_venv, survey
from gitgoal.git.repo import Repo


def edited_packages(repo: Repo, since: float) -> list[str]:
    """Those with a file that was changed in place. An installer makes the package's folder anew."""
    edited = []
    for folder in survey(repo).installed:
        top = escape(os.path.join(repo.root, folder))
        places = ("lib/*/site-packages/*",) if is_venv(f"{repo.root}/{folder}") else ("[!@]*", "@*/*")
        for package in (path for place in places for path in glob(f"{top}/{place}")):
            inside = os.path.realpath(package).startswith(os.path.realpath(f"{repo.root}/{folder}") + "/")
            if inside and not package.endswith("__pycache__") and _was_edited(package, since):
                edited.append(os.path.relpath(package, repo.root))
    return sorted(edited)


def _was_edited(package: str, since: float) -> bool:
    if os.stat(os.path.dirname(package)).st_ctime > since:
        return False  # Something was installed beside it, so there is no telling.
    for top, folders, names in os.walk(package):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        if any(os.lstat(os.path.join(top, name)).st_mtime > since for name in names):
            return True
    return False
