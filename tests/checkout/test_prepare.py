"""What another checkout is given when there is no set-up command, and what it is not."""

import os
import shutil

import pytest

from gitgoal.checkout.checkout import Checkout
from gitgoal.checkout.ignored import FOLDER_ENTRIES, SMALL, small_ignored_files
from gitgoal.git.worktree import add_worktree, force_checkout
from gitgoal.model.goal import KeyResult
from tests.support.projects import submodule_project, succeed
from tests.support.sandbox import Sandbox


def beside(repo, commit="HEAD", setup=None):
    main = repo.workspace().repo
    checkout = Checkout(main, add_worktree(main, f"{repo.root}-other", commit), setup)
    return checkout, Sandbox(checkout.repo.root)


def ignoring(repo, rules, *files):
    repo.commit("Ignore", {".gitignore": rules.replace(" ", "\n")})
    for name in files:
        repo.write(name, "theirs")


def checked_by(command):
    return [KeyResult(id="suite", text="Suite", check=command)]


def test_settings_are_copied_with_their_modes_and_output_is_left(repo):
    repo.commit("Code", {"src/app.ts": "", "tools/build/run.sh": "", "logs/.gitkeep": ""})
    settings = [".claude/settings.local.json", ".env", ".idea/workspace.xml", "certs/dev/key.pem"]
    settings += ["src/_version.py", "tools/build/.env"]
    output = [
        "dist/app.js",
        "src/__pycache__/a.pyc",
        "a.o",
        "run.log",
        ".coverage",
        "logs/today",
        "src/app.js",
    ]
    output += [
        "odd/CACHEDIR.TAG",
        "odd/a",
        ".claude/worktrees/a/.git",
        ".claude/worktrees/a/b",
        "data/labels",
    ]
    output += [
        f"{folder}/{n}" for n in range(FOLDER_ENTRIES + 1) for folder in (".idea/many", "images", "src/shots")
    ]
    rules = ".claude .env .idea certs _version.py src/shots/*"
    rules += " dist __pycache__ *.o *.log .coverage logs/* *.js odd data images app"
    ignoring(repo, rules, *settings, *output)
    repo.write("data/large", b"x" * (SMALL + 1))
    repo.write("app", b"\x7fELF\0", executable=True)
    repo.write(".husky/_/.gitignore", "*")
    repo.write(".husky/_/h", "", executable=True)
    (repo.root / ".env").chmod(0o600)
    checkout, there = beside(repo)
    checkout.prepare()
    copied = sorted(there.git("ls-files", "--others").splitlines())
    assert (
        copied
        == small_ignored_files(checkout.main)
        == sorted([*settings, ".husky/_/.gitignore", ".husky/_/h"])
    )
    assert [(there.root / name).stat().st_mode & 0o777 for name in (".env", ".husky/_/h")] == [0o600, 0o755]
    assert there.git("status", "--porcelain") == ""


def test_only_a_refresh_replaces_a_copy_and_only_one_whose_original_changed(repo):
    ignoring(repo, ".env*", ".env", ".env.test")
    checkout, there = beside(repo)
    checkout.prepare()
    there.write(".env.test", "the agent's")
    repo.write(".env", "changed")
    repo.write(".env.new", "new")
    checkout.prepare()
    assert (there.read(".env"), (there.root / ".env.new").exists()) == ("theirs", False)
    Checkout(checkout.main, checkout.repo).prepare(refresh=True)
    assert [there.read(name) for name in (".env", ".env.test", ".env.new")] == [
        "changed",
        "the agent's",
        "new",
    ]


def test_a_later_call_adds_a_new_package_without_starting_git(repo, monkeypatch):
    ignoring(repo, ".env node_modules/", ".env", "node_modules/a/index.js")
    checkout, there = beside(repo)
    checkout.prepare()
    repo.write("node_modules/b/index.js", "new")
    repo.write("node_modules/c/index.js", "new")
    there.write("node_modules/c/index.js", "the agent's")
    checkout.repo.variables = {"PATH": "/nowhere"}
    monkeypatch.setenv("PATH", "/nowhere")
    checkout.prepare()
    assert [there.read(f"node_modules/{name}/index.js") for name in "abc"] == ["theirs", "new", "the agent's"]


@pytest.mark.parametrize("rules", ["node_modules/", "node_modules/*", "nothing"])
def test_packages_are_linked_one_by_one_and_never_show_in_status(repo, rules):
    repo.commit("Code", {"lib/index.js": ""})
    packages = ["node_modules/a", "node_modules/@scope/b", "lib/node_modules/c"]
    ignoring(repo, rules, *(f"{each}/index.js" for each in packages), "node_modules/.cache/x")
    (repo.root / "node_modules/relative").symlink_to("../lib")
    (repo.root / "node_modules/absolute").symlink_to(repo.root / "lib")
    checkout, there = beside(repo)
    checkout.prepare()
    assert small_ignored_files(checkout.main) == []
    assert [os.readlink(there.root / each) for each in packages] == [
        str(repo.root / each) for each in packages
    ]
    assert {(there.root / "node_modules" / each).resolve() for each in ("relative", "absolute")} == {
        there.root / "lib"
    }
    assert not (there.root / "node_modules/.cache").exists()
    assert there.git("status", "--porcelain") == ""


def test_composers_autoloader_is_a_copy_since_php_resolves_links(repo):
    loaders = ["vendor/autoload.php", "vendor/composer/autoload_psr4.php", "vendor/bin/phpunit"]
    ignoring(repo, "/vendor/", *loaders, "vendor/acme/log/Log.php")
    checkout, there = beside(repo)
    checkout.prepare()
    assert all((there.root / name).resolve(strict=True) == there.root / name for name in loaders)
    assert (there.root / "vendor/acme/log").is_symlink()


def test_what_a_commit_tracks_or_does_not_ignore_is_left_as_it_has_it(repo):
    earlier = repo.commit("Vendor", {"vendor/old/a.go": "old", "local.ini": "old"})
    repo.git("rm", "-r", "vendor", "local.ini")
    ignoring(repo, "vendor local.ini .env", "vendor/new/a.go", "local.ini", ".env")
    checkout, there = beside(repo, earlier)
    repo.write("local.ini", "changed")
    checkout.prepare(refresh=True)
    assert there.git("status", "--porcelain", "--ignored") == ""


def test_nothing_is_written_through_a_link_to_the_users_folder(repo):
    ignoring(repo, ".venv", ".venv/pyvenv.cfg", ".venv/lib/python3/site-packages/a.pth")
    before = sorted(repo.root.rglob(".venv/**/*"))
    checkout, there = beside(repo)
    (there.root / ".venv").symlink_to(repo.root / ".venv")
    checkout.prepare(refresh=True)
    assert sorted(repo.root.rglob(".venv/**/*")) == before


def test_a_past_commit_gets_neither_reports_nor_files_that_a_command_names(repo):
    repo.commit("Tests", {"tests/run.sh": ""})
    files = [".env", "coverage.xml", "reports/a.json", "sizes/app", "speed.txt", "tests/local.py"]
    ignoring(repo, ".env *.xml reports sizes speed.txt local.py", *files)
    checkout, there = beside(repo)
    checkout.prepare(past=checked_by(". ./.env; pytest tests; cat speed.txt sizes/*"))
    assert there.git("ls-files", "--others").split() == [".env", "tests/local.py"]


def test_a_set_up_command_takes_the_place_of_all_but_submodules(tmp_path):
    repo = submodule_project(tmp_path / "shop").repo
    ignoring(repo, ".env node_modules", ".env", "node_modules/a/index.js")
    checkout, there = beside(repo, setup="cp lib/inner/wanted seen")
    checkout.prepare()
    assert there.git("ls-files", "--others") == "seen"


@pytest.fixture
def bumped(tmp_path):
    """The last commit moves the submodule `lib` from version 1 to 2."""
    repo = submodule_project(tmp_path / "shop").repo
    Sandbox(repo.root / "lib").commit("Two", {"version": "2\n"})
    repo.commit("Bump")
    return repo


def test_submodules_follow_the_commit_but_keep_what_was_committed_in_them(bumped):
    checkout, there = beside(bumped)
    checkout.prepare()
    assert there.read("lib/version") == "2\n"
    force_checkout(checkout.repo, "HEAD~")
    checkout.prepare()
    assert (there.read("lib/version"), there.git("status", "--porcelain")) == ("1\n", "")
    Sandbox(there.root / "lib").commit("Three", {"version": "3\n"})
    checkout.prepare(refresh=True)
    assert (there.read("lib/version"), bumped.read("lib/version")) == ("3\n", "2\n")


def test_what_one_past_commit_built_in_a_submodule_is_not_the_next_ones(bumped):
    checkout, there = beside(bumped)
    checkout.prepare(past=checked_by("make"))
    there.write("lib/inner/built", "")
    force_checkout(checkout.repo, "HEAD~")
    checkout.prepare(past=checked_by("make"))
    assert (there.read("lib/version"), there.git("status", "--porcelain")) == ("1\n", "")


def test_a_submodule_stays_empty_where_the_user_lacks_it_or_its_commit(bumped):
    succeed(f"git update-index --cacheinfo 160000,{'1' * 40},lib && git commit -m Unfetched", bumped.root)
    checkout, there = beside(bumped, "HEAD~")
    shutil.rmtree(bumped.root / "lib/inner")
    checkout.prepare(past=checked_by("make"))
    assert os.listdir(there.root / "lib/inner") == []
    force_checkout(checkout.repo, "main")
    checkout.prepare(past=checked_by("make"))
    assert os.listdir(there.root / "lib") == []
