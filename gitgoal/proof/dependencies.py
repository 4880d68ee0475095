"""Noticing work that rests on installed packages, which no commit holds."""

import os
import re
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path

from gitgoal.checkout.ignored import is_venv, survey
from gitgoal.git.repo import Repo
from gitgoal.guard.changes import Changes
from gitgoal.guard.file_kinds import SOURCE
from gitgoal.model.text import some
from gitgoal.workspace.workspace import Workspace

_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile)$|require\w*.*\.(?:txt|in)$"
)


def fault_in_packages(ws: Workspace, changes: Changes) -> str | None:
    since, edited, installed = changes.start.at, list[str](), list[str]()
    for repo in {each.root: each for each in (ws.home, ws.repo)}.values() if since else ():
        for folder in survey(repo).installed:
            is_python = is_venv(f"{repo.root}/{folder}")
            for name, by_hand in (_python if is_python else _others)(repo, folder, since):
                (edited if by_hand else installed).append(name)
    # patch-package applies the edit again on every install.
    patches = " ".join(path for path in changes.paths if path.endswith(".patch"))
    if edited := sorted({path for path in edited if f"{os.path.basename(path)}+" not in patches}):
        return f"the installed {some(edited)} was edited by hand, and no commit holds that"
    undeclared = _undeclared(changes, installed) if installed else []
    return f"{some(undeclared)} was installed, but no file declares it" if undeclared else None


def _python(repo: Repo, folder: str, since: float) -> Iterator[tuple[str, bool]]:
    """An installer lists what it wrote in a RECORD."""
    for site in Path(repo.root, folder).glob("lib/*/site-packages"):
        records = [each for each in site.glob("*.dist-info/RECORD") if each.stat().st_ctime > since]
        lines = (line for each in records for line in os.fsdecode(each.read_bytes()).splitlines())
        listed = {line.partition(",")[0].partition("/")[0] for line in lines}
        for record in records:
            if record.with_name("REQUESTED").exists() and not record.with_name("direct_url.json").exists():
                yield record.parent.name.partition("-")[0], False
        for entry in site.iterdir():
            if (
                entry.name not in listed
                and not entry.is_symlink()
                and not re.match("__pycache__|_.*editable|00-git-goal", entry.name)
            ):
                yield from _if_edited(repo, str(entry), since)


def _others(repo: Repo, folder: str, since: float) -> Iterator[tuple[str, bool]]:
    """An installer writes a package's manifest along with its code."""
    top = os.path.join(repo.root, folder)
    for package in (path for place in ("[!@]*", "@*/*") for path in glob(f"{escape(top)}/{place}")):
        manifests = glob(f"{escape(package)}/package.json") + glob(f"{escape(package)}/*/composer.json")
        if not os.path.realpath(package).startswith(f"{os.path.realpath(top)}/"):
            continue  # A workspace's own, or shared from the user's checkout. pnpm's links stay inside.
        if any(os.stat(each).st_ctime > since for each in manifests):
            yield os.path.relpath(package, top), False
        elif folder.endswith("node_modules"):
            yield from _if_edited(repo, package, since)


def _if_edited(repo: Repo, package: str, since: float) -> Iterator[tuple[str, bool]]:
    paths = [package]
    for top, folders, names in os.walk(package):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        paths += [f"{top}/{name}" for name in names]
    if any(
        SOURCE.search(path) and not os.path.isdir(path) and os.lstat(path).st_mtime > since for path in paths
    ):
        yield os.path.relpath(package, repo.root), True


def _undeclared(changes: Changes, installed: list[str]) -> list[str]:
    """Those that the work has begun to import."""
    versions = [changes.texts(path) for path in changes.paths if SOURCE.search(path)]
    manifests = (changes.texts(path)[1] for path in changes.now.files if _MANIFEST.search(path))
    declared = "\n".join(manifests).lower().replace("-", "_")

    def is_used(name: str) -> bool:
        imports = re.compile(rf"""(?:import|from|require\()\s*['"]?{re.escape(name)}(?![\w-])""")
        return any(imports.search(new) and not imports.search(old) for old, new in versions)

    return sorted(
        {name for name in installed if name.lower().replace("-", "_") not in declared and is_used(name)}
    )
