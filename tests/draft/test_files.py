"""What of a drafting agent's work reaches the user's checkout, and what of the user's is left alone."""

import os
from pathlib import Path

import pytest

from tests.support.agents import scripted
from tests.support.drafts import CALC, ID, SENTENCE, TEST, WITH_TEST, WORK, drafts, put
from tests.support.runs import as_user

MADE = drafts("test -f made")
SECRET = "Zq8vT2mK9xW4rB7nL5cY"


def draft(repo, *turns, flags=("--yes",), code=0):
    return repo.goal("draft", SENTENCE, *flags, *scripted(*turns), code=code).text


def committed(repo):
    files = repo.git("show", "--name-only", "--format=", "HEAD").splitlines()
    return {path for path in files if path != ".goals/.gitattributes"}


def test_the_tests_are_committed_with_the_goal_and_all_else_is_dropped(calc):
    said = draft(calc, f"{WITH_TEST}; {WORK}; rm README.md; touch notes; git add -A; git commit -qm Mine")
    assert committed(calc) == {f".goals/{ID}.md", "tests/test_mul.py"}
    assert (calc.read("calc.py"), calc.read("tests/test_mul.py")) == (CALC, TEST)
    assert "dropped: README.md, calc.py, notes" in said and "1 of 1 failing" in said
    assert calc.git("status", "--porcelain") == "" and "Mine" not in calc.subjects()


def test_the_agent_and_the_trial_see_uncommitted_work_and_no_commit_holds_it(calc):
    calc.commit("Ignore", {".gitignore": ".env\n"})
    for name in ("calc.py", "tests/test_own.py", "staged", ".env"):
        calc.write(name, "# mine\n")
    calc.git("add", "staged")
    calc.git("rm", "-q", "README.md")
    before = calc.git("status", "--porcelain")
    sees = "test ! -e README.md && grep -l mine calc.py tests/test_own.py staged .env | wc -l | grep -q 4"

    said = draft(calc, f"{sees} || exit 1; {put('test_top.py', TEST)}; {drafts(sees, 'test -f made')}")

    assert committed(calc) == {f".goals/{ID}.md", "test_top.py"}
    assert calc.git("status", "--porcelain") == before
    assert "✓ Result 1" in said


def test_tests_may_be_added_to_a_file_and_a_script_stays_executable(calc):
    script = f"{put('tests/check.sh', 'exit 1')}; chmod +x tests/check.sh"
    draft(calc, f"echo '# more' >>tests/test_add.py; {script}; {drafts('tests/check.sh')}")
    assert committed(calc) == {f".goals/{ID}.md", "tests/test_add.py", "tests/check.sh"}
    assert calc.git("ls-tree", "HEAD", "tests/check.sh").startswith("100755")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("echo '# other' >tests/test_add.py", "changes lines of existing tests"),
        ("rm tests/test_add.py", "cannot delete tests"),
        ("ln -s ../calc.py tests/test_link.py", "add links"),
        ("echo '# more' >>tests/test_own.py", "has uncommitted work"),
        ("cp tests/test_own.py tests/test_copy.py", "a copy of an untracked file of yours"),
        ("cut -d= -f2 .env >tests/data.txt", "secret"),
    ],
)
def test_a_test_that_cannot_be_kept_is_undone_and_the_agent_is_told(calc, change, why):
    calc.commit("Ignore", {".gitignore": ".env\n"})
    calc.write(".env", f"API_TOKEN={SECRET}\n")
    own = calc.write("tests/test_own.py", "def test_that_i_have_not_committed_yet():\n    assert mine()\n")
    text = own.read_text()

    draft(calc, f"{change}; {MADE}", "true")

    assert why in (Path.home() / "prompt2").read_text()
    assert committed(calc) == {f".goals/{ID}.md"} and own.read_text() == text


def test_a_secret_in_the_goals_own_text_is_never_committed(repo):
    repo.commit("Ignore", {".gitignore": ".env\n"})
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    assert "cannot be committed" in draft(repo, drafts(f"test -f {SECRET}"), code=3)
    assert not (repo.root / ".goals").exists()


@pytest.mark.parametrize("path", ["tests/test_mul.py", "tests/test_add.py"])
def test_a_file_that_the_user_wrote_meanwhile_is_not_overwritten(calc, path):
    agent = f"{WITH_TEST}; echo '# more' >>tests/test_add.py; {as_user(f'echo mine >{path}')}"
    assert f"would overwrite your own {path}" in draft(calc, agent, code=1)
    assert calc.read(path) == "mine\n" and not (calc.root / ".goals").exists()

    calc.git("stash", "--include-untracked")
    draft(calc, agent)
    assert "tests/test_mul.py" in committed(calc)


def test_the_users_stash_and_branches_are_out_of_the_agents_reach(calc):
    calc.git("branch", "side")
    calc.write("calc.py", "# mine\n")
    calc.git("stash")
    tip = calc.git("rev-parse", "side")
    draft(calc, f"git stash pop; git switch -q side; git commit -q --allow-empty -m Mine; {MADE}")
    assert calc.git("stash", "list") and calc.git("rev-parse", "side") == tip


def test_an_agent_that_is_pointed_at_the_users_checkout_is_refused(calc):
    said = calc.goal("draft", SENTENCE, "--", "sh", "-c", f"cd {calc.root}; touch x", code=1).err
    assert "spell out the path" in said and not os.path.exists(calc.root / "x")


def test_with_no_commit_the_goal_and_its_tests_are_only_staged(calc):
    draft(calc, WITH_TEST, flags=("--yes", "--no-commit"))
    assert "A  tests/test_mul.py" in calc.git("status", "--porcelain")


def test_held_out_tests_are_kept_from_the_drafting_agent_too(calc):
    calc.goal("set", SENTENCE, "--holdout", "tests/test_add.py")
    assert "dropped" not in draft(calc, f"test ! -e tests/test_add.py || exit 1; {MADE}")
    assert committed(calc) == {f".goals/{ID}.md"}


def test_the_tests_of_a_draft_that_waits_can_be_edited_and_no_runner_finds_them(calc):
    draft(calc, WITH_TEST, flags=(), code=3)
    assert not list(calc.root.rglob("test_mul.py"))
    calc.write(f".git/goal/drafts/{ID}/files/tests/test_mul.py.txt", TEST.replace("2, 3", "3, 2"))
    draft(calc, WITH_TEST)
    assert "mul(3, 2)" in calc.git("show", "HEAD:tests/test_mul.py")


@pytest.mark.parametrize("path", ["inner", "calc.py"])
def test_the_settings_of_a_repository_that_the_agent_made_run_nothing(calc, path):
    setting = "config core.fsmonitor 'touch $HOME/ran; false'"
    agent = f"rm -f {path}; git init -q {path}; git -C {path} {setting}; {MADE}"
    assert f"dropped: {path}" in draft(calc, agent, flags=(), code=3)
    assert not (Path.home() / "ran").exists()


def test_a_workflow_is_no_test_whatever_its_name(calc):
    said = draft(calc, f"{put('.github/workflows/test.yml', 'on: push')}; {MADE}")
    assert "dropped: .github/workflows/test.yml" in said and committed(calc) == {f".goals/{ID}.md"}


def test_a_test_that_the_person_deleted_from_the_draft_is_not_said_to_be_committed(calc):
    draft(calc, f"{put('tests/test_mul.py', TEST)}; {MADE}", flags=(), code=3)
    (calc.root / f".git/goal/drafts/{ID}/files/tests/test_mul.py.txt").unlink()
    assert "test_mul" not in draft(calc, MADE) and committed(calc) == {f".goals/{ID}.md"}


def test_a_fault_does_not_show_the_agent_a_held_out_test(calc):
    calc.goal("set", SENTENCE, "--holdout", "tests/test_add.py")
    draft(calc, drafts("cat tests/test_add.py; exit 126"), MADE)
    told = (Path.home() / "prompt2").read_text()
    assert "r1 is broken" in told and "def test_add" not in told
