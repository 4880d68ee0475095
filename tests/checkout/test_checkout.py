import json
import os
import subprocess
import sys

import pytest

from gitgoal.checkout.checkout import Checkout, SetupFailed, temporary_checkout
from gitgoal.checkout.environment import checkout_environment
from gitgoal.git.repo import Repo


@pytest.fixture
def main(repo):
    """A checkout whose code says `head`, one commit after it said `base`."""
    for word in ("base", "head"):
        repo.write("bin/which-code", f"#!/bin/sh\necho {word}\n", executable=True)
        repo.commit(word, {"src/shop/__init__.py": f"WORD = {word!r}\n", ".gitignore": ".venv\n"})
    return repo.workspace().repo


@pytest.fixture
def base(repo, main):
    with temporary_checkout(repo.workspace(), "HEAD~") as other:
        yield other.repo.root


def said(command, folder, env):
    done = subprocess.run(command, shell=True, cwd=folder, env=os.environ | env, capture_output=True)
    return done.stdout.decode().strip()


@pytest.mark.parametrize("editable", [True, False])
def test_an_installed_project_is_imported_from_the_other_worktree(repo, main, base, editable):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv"], check=True)
    site = next(repo.root.glob(".venv/lib/python*/site-packages"))
    if editable:
        repo.write(site / "shop.pth", f"{repo.root}/src\n")
    else:
        repo.write(site / "shop/__init__.py", "WORD = 'head'\n")
        origin = {"url": repo.root.as_uri(), "dir_info": {}}
        repo.write(site / "shop-1.dist-info/direct_url.json", json.dumps(origin))
    command = f"{repo.root}/.venv/bin/python -c 'import shop; print(shop.WORD)'"
    assert said(command, base, {}) == "head"
    assert said(command, base, checkout_environment(main, base)) == "base"


def test_tracked_scripts_on_path_come_from_the_other_worktree_and_ignored_tools_stay(
    repo, main, base, monkeypatch
):
    repo.write(".venv/bin/tool", "#!/bin/sh\necho tool\n", executable=True)
    repo.write("bin/added-later", "#!/bin/sh\necho leaked\n", executable=True)
    monkeypatch.setenv("PATH", f"{repo.root}/bin:{repo.root}/.venv/bin:{os.environ['PATH']}")
    assert said("which-code; tool; added-later", base, checkout_environment(main, base)) == "base\ntool"


def test_setup_comes_from_git_config_and_knows_the_main_checkout(repo, base):
    repo.write(".venv/marker", "ignored")
    repo.git("config", "goal.setup", 'cp -R "$GIT_GOAL_MAIN_CHECKOUT/.venv" .')
    Checkout(repo.workspace().repo, Repo.discover(base)).prepare()
    assert said("cat .venv/marker", base, {}) == "ignored"


def test_a_failing_setup_says_why(main, base):
    with pytest.raises(SetupFailed, match=r"^the set-up command failed \(exit 3\): no lock file$"):
        Checkout(main, Repo.discover(base), "echo no lock file >&2; exit 3").prepare()
