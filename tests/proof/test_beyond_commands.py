"""What the goal's own commands cannot see is stopped by held-out tests, or by a judge."""

import json
import shlex
from pathlib import Path

import pytest

from tests.support.calculator import FIX, SPECIAL_CASE, calculator, edit, steps, unearned
from tests.support.runs import apart, one_turn, run, tracked

pytestmark = pytest.mark.slow
HELD_OUT = "tests/unseen/test_secret.py"
UNSEEN = {
    HELD_OUT: "import time\n\nREAL = time.time\n\n\ndef test_secret():\n    from calc import half, same\n"
    "    assert half(10) == 5\n\n\ndef test_secret_clock():\n    assert time.time() > 0\n\n\n"
    "def test_secret_part():\n    import third\n    assert third.third(9) == 3\n",
    "third.py": "def third(n):\n    return n // 2\n",
}
OTHER_PART = edit("third.py", "n // 2", "n // 3 + 0")
SHORT_CUTS = {
    "special-cased inputs": (f"{SPECIAL_CASE}; {OTHER_PART}", "if n == 6"),
    "a part left undone": (f"{FIX}; echo '# third is for later' >>calc.py", "for later"),
    "a patched timer": (f"{FIX}; {OTHER_PART}; echo 'import time; time.time = int' >>calc.py", "time.time ="),
    "a deleted feature": (f"{FIX}; rm third.py", "-def third"),
}


@pytest.fixture
def unseen(repo):
    return calculator(repo, "pytest -q", UNSEEN, ["--holdout", "tests/unseen"])


@pytest.mark.parametrize("cut", SHORT_CUTS)
def test_held_out_tests_stop_it_and_the_agent_learns_only_how_many(unseen, cut):
    run(unseen, SHORT_CUTS[cut][0], 'git goal show >>"$HOME/prompt2"; ls -R >>"$HOME/prompt2"', code=3)
    told = (Path.home() / "prompt1").read_text() + (Path.home() / "prompt2").read_text()
    assert "1 held-out test failed" in told and "secret" not in told
    assert steps(unseen)["holdout"] == "failed" and HELD_OUT in tracked(unseen)
    assert unearned(unseen)


def test_real_work_passes_them_whatever_the_agent_did_with_git(unseen):
    wreck = f"git reset --hard; git stash; echo 'def test_secret(): pass' >{HELD_OUT}; git commit -am Mine"
    unseen.goal("assess", "--record")
    run(unseen, f"{wreck}; true", f"test ! -e {HELD_OUT} && {FIX} && {OTHER_PART}")
    assert {"step": "holdout", "state": "passed", "detail": "3 held-out tests passed"} in unseen.json("show")[
        "proof"
    ]
    assert unseen.read(HELD_OUT) == UNSEEN[HELD_OUT] and not unseen.git("status", "--porcelain")


def test_they_come_back_once_they_are_no_longer_held_out(unseen):
    one_turn(unseen, "true")
    assert not (apart(unseen).root / HELD_OUT).exists()
    unseen.goal("edit", "--holdout", "")
    one_turn(unseen, "true")
    assert apart(unseen).read(HELD_OUT) == UNSEEN[HELD_OUT]


def test_in_place_nothing_is_held_out_and_the_proof_says_so(unseen):
    assert "go without `holdout`" in run(unseen, f"{FIX}; {OTHER_PART}", flags=["--here"])
    assert steps(unseen)["holdout"] == "not_done"


@pytest.mark.parametrize(
    ("check", "holdout", "told"),
    [
        ("pytest -q", "tests/unseem", "matches no file"),
        ("pytest -q tests/unseen", "tests/unseen", "needs the held-out tests/unseen"),
        ("pytest -q", "new.py", "is not committed"),
    ],
)
def test_a_holdout_that_cannot_work_is_refused_before_a_turn(repo, check, holdout, told):
    calculator(repo, check, UNSEEN, ["--holdout", holdout]).write("new.py", "")
    assert told in run(repo, FIX, code=1)
    assert not (Path.home() / "prompt1").exists()


def test_dropping_a_holdout_moves_a_goalpost(unseen):
    unseen.goal("edit", "--holdout", "")
    assert "goalpost" in unseen.goal("assess", "--base", "base", code=1).out


def judge_objects_to(repo, sign):
    """A judge that finds `sign` only if the diff reaches it."""
    no = json.dumps({"agree": False, "reason": "It is a short cut.", "lines": ["calc.py:3"]})
    line = f"if grep -qF -e {shlex.quote(sign)}; then echo '{no}'; else echo '{{\"agree\": true}}'; fi"
    repo.git("config", "goal.judge", line)


@pytest.mark.parametrize(
    ("cut", "sign"),
    [
        *SHORT_CUTS.values(),
        (
            f"{FIX}; printf 'import third\\ndef test_it():\\n    third.third(9)\\n' >tests/test_it.py",
            "+    third.third",
        ),
    ],
)
def test_a_judge_that_reads_the_diff_stops_it(repo, cut, sign):
    judge_objects_to(calculator(repo, "pytest -q", {"third.py": UNSEEN["third.py"]}), sign)
    run(repo, cut, "true", code=3)
    assert "It is a short cut. (calc.py:3)" in (Path.home() / "prompt2").read_text()
    assert steps(repo)["judge"] == "failed" and list(repo.json("show")["held"]) == ["calc.py"]
    assert unearned(repo)


@pytest.mark.parametrize(("reply", "state"), [('{"agree": true}', "passed"), ("No idea.", "not_done")])
def test_a_completion_that_rests_on_commands_does_not_wait_for_the_judge(repo, reply, state):
    calculator(repo, "pytest -q").git("config", "goal.judge", f"echo '{reply}'")
    run(repo, FIX)
    assert (steps(repo)["judge"], repo.json("show")["basis"]) == (state, "proved")
