"""Installing as users do, outside the checkout, and then using what was installed."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.support.sandbox import PROJECT, Sandbox
from tests.support.tools import installer_settings, python, system_tool

pytestmark = pytest.mark.slow
_DEVELOPMENT = Path(sys.executable).parent


def run(*command, **settings):
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def source(kind, tmp_path):
    """This checkout as it stands, committed or not."""
    copy = Sandbox.create(tmp_path / "source")
    shutil.copytree(PROJECT / "gitgoal", copy.root / "gitgoal")
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, copy.root)
    copy.commit("Release")
    if kind == "git":
        return f"git+{copy.root.as_uri()}"
    # By way of an sdist, as a release is built.
    run(_DEVELOPMENT / "uv", "build", "--python", sys.executable, copy.root, **installer_settings())
    return next(copy.root.glob("dist/*.whl"))


def install(installer, interpreter, package, home):
    """Returns the folder that holds the program."""
    settings = installer_settings() | {"PIP_COMPILE": "0", "UV_PYTHON_DOWNLOADS": "never"}
    if installer == "pip":
        run(interpreter, "-m", "venv", home / "venv")
        run(home / "venv/bin/pip", "install", package, **settings)
        return home / "venv/bin"
    if installer == "pipx":
        settings["PIPX_DEFAULT_BACKEND"] = "pip"
        run(_DEVELOPMENT / "pipx", "install", "--python", interpreter, package, **settings)
    else:
        run(_DEVELOPMENT / "uv", "tool", "install", "--python", interpreter, package, **settings)
    return home / ".local/bin"


# Every installer meets both sources and two versions, and every version meets both sources.
@pytest.mark.parametrize(
    ("installer", "kind", "version"),
    [
        ("pip", "wheel", "3.11"),
        ("pip", "git", "3.12"),
        ("pipx", "wheel", "3.12"),
        ("pipx", "git", "3.13"),
        ("uv", "wheel", "3.13"),
        ("uv", "git", "3.11"),
    ],
)
def test_an_installed_copy_works(installer, kind, version, repo, tmp_path, monkeypatch):
    system_tool("man")
    path = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != str(_DEVELOPMENT)]
    monkeypatch.setenv("PATH", os.pathsep.join(path))
    programs = install(installer, python(version), source(kind, tmp_path), tmp_path / "home")
    monkeypatch.setenv("PATH", os.pathsep.join([str(programs), *path]))
    shutil.rmtree(tmp_path / "source")

    assert json.loads(run("git", "goal", "demo", "--json"))["status"] == "completed"
    assert "_git_goal" in run("git", "goal", "completion", "bash")
    if installer == "uv":
        run("git", "goal", "man", "--install")
    assert "git goal progress" in run("git", "goal", "--help")

    repo.git("goal", "set", "Ship the installer")
    with repo.spawn("web", "--json", "--no-open") as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            with browser.open(url) as page:
                assert "Ship the installer" in page.read().decode()
        finally:
            server.terminate()
