import subprocess

import pytest

from gitgoal.measure.pipelines import Watch
from tests.support.measures import number

FILES = {"m.py": "import os\nimport sys\n", "ok.py": "x = 1\n", "broken.py": "def f(:\n"}
RUFF = "ruff check --select F --output-format concise"


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (f"{RUFF} m.py | grep m.py | wc -l", 2),
        (f"{RUFF} ok.py | grep m.py | wc -l", 0),
        (f"{RUFF} ok.py | grep -c F401", 0),
        ("grep -c 'a|b' ok.py", 0),
        ("git grep TODO | wc -l", 0),
        ("ls *.py | xargs grep TODO | wc -l", 0),
        ("ls *.orig 2>/dev/null | wc -l", 0),
        ("yes | head -3 | wc -l", 3),
        ("(cat gone || true) | wc -l", 0),
    ],
)
def test_findings_and_a_search_in_vain_are_no_crash(repo, command, count):
    assert number(repo, FILES, measure=command, target="<= 0") == count


@pytest.mark.parametrize(
    "command",
    [
        "rufff check . | grep m.py | wc -l",
        "ruff check --config gone.toml . | grep m.py | wc -l",
        "ruff check --config gone.toml . 2>&1 | grep -c F401",
        "python -m rufff . | grep -c F401",
        "python -m rufff . 2>&1 | wc -l",
        "python -c 'print(1); 1/0' | wc -l",
        "grep TODO gone.py | wc -l",
        "cat ok.py gone.py | wc -l",
        "mypy broken.py | grep -c error:",
        "sh -c 'echo; kill -9 $$' | wc -l",
        "cd . && cat gone |\n  wc -l",
        'echo "$(cat gone | wc -l)"',
        "if true; then cat gone | wc -l; fi",
        "set -e; n=$(cat gone | wc -l); echo $((n | 0))",
    ],
)
def test_a_stage_that_crashed_gives_unknown(repo, command):
    assert "failed in the pipeline" in number(repo, FILES, measure=command, target="<= 0")


def test_a_count_of_0_from_another_failure_is_unknown(repo):
    assert "exit 1" in number(repo, measure="grep -c a README.md; false", target="<= 0")
    assert "exit 1" in number(repo, measure="echo none | grep -o '[0-9]'", target="<= 0")


@pytest.mark.parametrize(
    "command",
    [
        "echo 'a|b' \"c|d\" e\\|f | cat",
        'echo "$(echo "a|b" | tr a c)" | cat',
        "echo $(echo a | cat) `echo b | cat` ${X:-c|d} $((1|2)) | cat",
        "echo a # it's | not a pipe\necho b | cat # (",
        "echo a#b | # why\n cat",
        "for i in 1 2; do echo $i | cat; done | wc -l",
        "{ echo a; echo b | cat; } 2>&1 | cat",
        "(echo a) >/dev/stdout | cat",
        "! echo a | grep b || echo c | cat",
        "X=1 env | grep ^X= >| out; cat out",
        "f() { echo a | cat; }; f | cat",
        "case a in a|b) echo a | cat;; esac",
        "cat <<EOF | cat\na|b\nEOF",
        "echo a \\\n | cat; exit 3",
        "echo a | while read x; do echo $x; done",
        "seq 100000 | cat | cksum",
        "echo a | grep b || true;",
        "false\nexit 0\n",
        "echo a # || true",
        "echo a \\; true",
        "# it's\ncat <<'EOF' | cat\na|b\nEOF",
    ],
)
def test_a_watched_command_does_the_same(command, tmp_path):
    def run(script):
        done = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    watch = Watch(command, str(tmp_path))
    assert run(watch.script) == run(command)
    assert watch.crash("") is None


@pytest.mark.parametrize(
    "command",
    [
        "(cd gone && ruff check .) | wc -l",
        "for name in a; do cat gone; done | wc -l",
        "sh -c 'cat gone | wc -l'",
        "cat gone >list; wc -l <list",
        "grep '<<<<<<<' gone 2>/dev/null | wc -l",
        "/bin/cat ok.py gone 2>/dev/null | grep -c TODO",
        "sh -c 'echo error TS5058: no such path; exit 1' | grep -c TS2",
    ],
)
def test_0_after_a_failure_is_unknown_wherever_it_failed(repo, command):
    assert "failed" in number(repo, FILES, measure=command, target="<= 0")


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("python -c 'while True: print(1)' | head -3 | wc -l", 3),
        ("git -C . grep TODO | wc -l", 0),
        ("""X="a b" env grep TODO ok.py | wc -l""", 0),
        ("$(command -v true); grep -c TODO ok.py;", 0),
        ("echo 4; false || true", 4),
    ],
)
def test_other_spellings_of_what_is_no_crash(repo, command, count):
    assert number(repo, FILES, measure=command, target="<= 0") == count


def test_a_timed_command_may_be_let_fail_but_not_crash(repo):
    def timed(command):
        return number(repo, time=command, target="<= 60 s", repeat="2")

    assert timed("false || true") < 60
    assert timed("pythonn app.py || true") == "the command failed (exit 127)"
    assert timed("python -c 1/0; true") == "the command failed (exit 1)"
