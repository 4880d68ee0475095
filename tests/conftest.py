import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import Sandbox

pytest_plugins = ["tests.support.clients"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_SYSTEM_FOLDERS = [Path(found).parent for name in ("git", "sh") if (found := shutil.which(name))]


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """An environment built from scratch: no settings, identity or agent client of this machine's."""
    home, programs = tmp_path / "home", tmp_path / "bin"
    for folder in (home, programs, tmp_path / "tmp"):
        folder.mkdir()
    (programs / "crontab").write_text("#!/bin/sh\necho 'tests never touch the real crontab' >&2; exit 1\n")
    (programs / "crontab").chmod(0o755)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    folders = [programs, Path(sys.executable).parent, *_SYSTEM_FOLDERS, "/usr/bin", "/bin"]
    fresh = {
        "HOME": str(home),
        "PATH": os.pathsep.join(dict.fromkeys(map(str, folders))),
        "TMPDIR": str(tmp_path / "tmp"),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "false",
    }
    for name in [name for name in os.environ if not name.startswith(("PYTEST_", "COVERAGE_"))]:
        monkeypatch.delenv(name)
    for name, value in fresh.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("tempfile.tempdir", fresh["TMPDIR"])
    monkeypatch.chdir(tmp_path)
    on_terminate = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, on_terminate)


@pytest.fixture
def empty_repo(tmp_path):
    return Sandbox.create(tmp_path / "repo")


@pytest.fixture
def repo(empty_repo):
    empty_repo.commit("Start", {"README.md": "# Project\n"})
    return empty_repo


@pytest.fixture
def goal(repo):
    """A repository whose one goal, `make-it`, is met once the file `made` exists."""
    repo.goal("set", "Make it", "--check", "test -f made")
    return repo
