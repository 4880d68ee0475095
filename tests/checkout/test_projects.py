"""Another checkout of an ordinary project needs no set-up, and what is done there stays there."""

import os

import pytest

from gitgoal.checkout.checkout import temporary_checkout
from tests.support.projects import INSTALLED, PLAIN, sh, succeed
from tests.support.sandbox import Sandbox

slow = pytest.mark.slow


def installs(repo):
    """Every installed file and link, as it stands."""
    paths = [path for top in (".venv", "node_modules") for path in (repo.root / top).rglob("*")]
    files = [path for path in paths if "__pycache__" not in path.parts]
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes() for path in files
    }


@pytest.mark.parametrize("kind", [*PLAIN, *(pytest.param(kind, marks=slow) for kind in INSTALLED)])
def test_the_check_sees_an_edit_made_there_and_none_of_the_users(kind, tmp_path):
    repo, check, fix = (PLAIN | INSTALLED)[kind](tmp_path / "my shop")
    with temporary_checkout(repo.workspace(), "HEAD") as checkout:
        checkout.prepare()
        there, env = Sandbox(checkout.repo.root), checkout.repo.environment()
        assert there.git("status", "--porcelain") == ""
        assert not (there.root / "target").exists()
        succeed(f"{fix} && {check}", repo.root)
        assert sh(check, there.root, env).returncode
        repo.git("checkout", ".")
        succeed(f"{fix} && {check}", there.root, env)
    assert not there.root.exists()
    assert sh(check, repo.root).returncode
    succeed(f"{fix} && {check}", repo.root)


@slow
@pytest.mark.parametrize("kind", ["pip", "pip-flat", "uv", "uv-flat"])
def test_the_virtual_environment_imports_that_checkouts_code_without_our_variables(kind, tmp_path):
    repo, check, fix = INSTALLED[kind](tmp_path / "shop")
    where = "-c 'import shop; print(shop.__file__)'"
    with temporary_checkout(repo.workspace(), "HEAD") as checkout:
        checkout.prepare()
        there = checkout.repo.root
        succeed(f"{fix} && {check}", there)
        for python in (".venv/bin/python -I", ". .venv/bin/activate && python -I", "uv run python -I"):
            assert succeed(f"{python} {where}", there).startswith(f"{there}/")


@slow
@pytest.mark.parametrize(
    ("kind", "commands"),
    [
        (
            "pip",
            [
                "pip uninstall -y pytest shop",
                "pip install --no-compile --force-reinstall -e .",
                "git clean -fdx && ! command -v pip | grep /shop/",
            ],
        ),
        ("uv", ["uv run pytest", "uv sync --reinstall", "uv pip uninstall pytest shop", "git clean -fdx"]),
        (
            "npm",
            ["npm install", "npm ci", "rm -rf node_modules/", "npm uninstall @acme/tool", "git clean -fdx"],
        ),
        ("npm-workspace", ["npm install", "npm ci", "rm -rf node_modules/*", "git clean -fdx"]),
    ],
)
def test_installing_or_cleaning_there_leaves_the_users_installs_alone(kind, commands, tmp_path, monkeypatch):
    repo, check, fix = INSTALLED[kind](tmp_path / "shop")
    monkeypatch.setenv("PATH", f"{repo.root}/.venv/bin:{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", f"{repo.root}/.venv")
    monkeypatch.setenv("npm_config_offline", "true")
    before = installs(repo)
    for command in commands:
        with temporary_checkout(repo.workspace(), "HEAD") as checkout:
            checkout.prepare()
            there, env = checkout.repo.root, checkout.repo.environment()
            succeed(f"{fix} && {command}", there, env)
            checkout.prepare()
            succeed(check, there, env)
            assert "../shop/" not in Sandbox(there).git("diff")
        assert installs(repo) == before, command
