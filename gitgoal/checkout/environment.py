"""The variables that point commands at another checkout's code, since installs point at the user's."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gitgoal.git.repo import Repo, child_environment
from gitgoal.git.snapshot import is_tracked
from gitgoal.process import run_process

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH", "LD_LIBRARY_PATH")
# Tools take these for "the project", so they must name the worktree that is measured.
_PLACES = ("VIRTUAL_ENV", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "BUNDLE_GEMFILE", "GOWORK")


def checkout_environment(main: Repo, folder: str) -> dict[str, str]:
    """The variables that make commands in `folder` use its code, not that of the `main` checkout."""
    root, there = Path(main.root).resolve(), Path(folder).resolve()
    if root == there:
        return {}

    def twin(path: str) -> str | None:
        """The same place in the other worktree, for a path in the main one."""
        real = Path(path).resolve() if os.path.isabs(path) else None
        if not real or not real.is_relative_to(root):
            return None
        nested = there.is_relative_to(root) and real.is_relative_to(there)
        return None if nested else str(there / real.relative_to(root))

    def redirected(entries: list[str]) -> Iterator[str]:
        for entry in entries:
            moved = twin(entry)
            yield moved or entry
            # A venv or node_modules holds tools, not our code, and is the only copy until set-up makes one.
            if moved and not is_tracked(main, os.path.realpath(entry)):
                yield entry

    paths = {name: os.environ[name].split(os.pathsep) for name in _SEARCH_PATHS if os.environ.get(name)}
    paths = {name: list(redirected(entries)) for name, entries in paths.items()}
    # PYTHONPATH comes before site-packages and the import hooks of editable installs.
    if installed := [moved for path in _installed_sources(root) if (moved := twin(path))]:
        paths["PYTHONPATH"] = [*paths.get("PYTHONPATH", ()), *installed]
    return {
        **{name: os.pathsep.join(dict.fromkeys(entries)) for name, entries in paths.items()},
        **{name: moved for name in _PLACES if (moved := twin(os.environ.get(name, "")))},
        "PWD": str(there),
        "GIT_GOAL_MAIN_CHECKOUT": str(root),
    }


def without_programs_of(main: Repo, shared: list[str], variables: Mapping[str, str]) -> dict[str, str]:
    """Or, once `git clean` has taken the worktree's `.venv`, `pip install` would be the user's own pip."""
    theirs = {os.path.realpath(os.path.join(main.root, folder, "bin")) for folder in shared}
    entries = variables.get("PATH", "").split(os.pathsep)
    kept = os.pathsep.join(entry for entry in entries if os.path.realpath(entry) not in theirs)
    return {**variables, "PATH": kept} if kept else dict(variables)


def installed_from(main: Repo, folder: str) -> bool:
    """Whether a set-up step has pointed one of the main checkout's Python environments at `folder`."""
    there = Path(folder).resolve()
    return any(Path(path).resolve().is_relative_to(there) for path in _installed_sources(Path(main.root)))


def _installed_sources(root: Path) -> Iterator[str]:
    """The folders from which Python projects were installed, editable or not."""
    for site in _site_folders(root):
        linked: list[Path] = []
        for file in sorted(site.glob("*.pth")):
            with suppress(OSError):
                lines = file.read_text(errors="replace").splitlines()
                linked += [Path(line.rstrip()) for line in lines if os.path.isabs(line)]
        yield from map(str, linked)
        for file in sorted(site.glob("*.dist-info/direct_url.json")):
            with suppress(OSError, ValueError):
                origin = json.loads(file.read_bytes())
                project = Path(unquote(urlsplit(origin.get("url", "")).path))
                if "dir_info" in origin and not any(path.is_relative_to(project) for path in linked):
                    yield str(project / "src" if (project / "src").is_dir() else project)


def _site_folders(root: Path) -> list[Path]:
    """Those of the checkout's own environments, and of every Python on PATH."""
    prefixes = [marker.parent for marker in root.glob("*/pyvenv.cfg")]
    prefixes += [Path(entry).parent for entry in os.get_exec_path() if os.path.isabs(entry)]
    sites = [site for prefix in prefixes for site in prefix.glob("lib/python*/*-packages")]
    # Behind a version manager's shim, only Python knows where it lives.
    if python := shutil.which("python3"):
        code = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
        asked = run_process([python, "-I", "-c", code], str(root), child_environment())
        sites += map(Path, asked.stdout.splitlines())
    return [site for site in dict.fromkeys(sites) if os.path.isdir(site)]
