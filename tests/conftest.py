import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import Sandbox
from tests.support.sealed import sealed_environment

pytest_plugins = ["tests.support.clients"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    fresh = sealed_environment(tmp_path)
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
