import pytest

from tests.support.suites import measure
from tests.support.tools import system_tool

SUITE = {
    "test_cart.py": """import pytest

@pytest.fixture
def leaky():
    yield
    raise OSError("left open")

def test_adds(): pass

@pytest.mark.parametrize("sum", ["1 - 1"])
def test_totals(sum): assert 2 == 3

def test_closes(leaky): pass

@pytest.mark.skip
def test_later(): pass

@pytest.mark.xfail
def test_known(): assert False
"""
}
FAILED = {
    "test_cart.py::test_totals[1 - 1]": "assert 2 == 3",
    "test_cart.py::test_closes": "OSError: left open",
}
NESTED = {
    "inner/cases.py": "def test_one(): assert False\ndef test_two(): pass\n",
    "test_outer.py": """import os, subprocess, pytest

def test_process():
    said = subprocess.run(["pytest", "inner/cases.py"], capture_output=True, text=True).stdout
    assert "git-goal" not in said and "PYTHONPATH" not in os.environ

def test_shown():
    assert subprocess.run(["pytest", "inner/cases.py"]).returncode == 0

def test_inline():
    assert pytest.main(["inner/cases.py"]) == 1
""",
}


@pytest.mark.parametrize("check", ["pytest", "python -m pytest -qq -n 1 >/dev/null", "make test"])
def test_every_test_is_named(repo, check):
    system_tool("make")
    measured = measure(repo, check, SUITE | {"Makefile": "test:\n\tsh ci.sh\n", "ci.sh": "pytest -q\n"})
    assert measured.result["state"] == "unsatisfied"
    assert measured.result["tests"] == {"passed": 1, "failed": 2, "skipped": 2}
    assert measured.tests.failed == FAILED
    assert measured.tests.passed == ["test_cart.py::test_adds"]
    assert measured.tests.skipped == ["test_cart.py::test_later", "test_cart.py::test_known"]


def test_a_command_with_its_own_use_for_pythonpath_is_read_by_its_text(repo):
    tests = measure(repo, 'test -z "$PYTHONPATH" && pytest -q --color=yes', SUITE).tests
    assert (tests.counts.failed, tests.failed, tests.names) == (2, FAILED, None)


def test_a_command_that_runs_no_pytest_sees_nothing_of_the_plugin(repo):
    measured = measure(repo, "env")
    assert "PYTHONPATH" not in measured.output
    assert measured.tests is None and "tests" not in measured.result


@pytest.mark.parametrize("check", ["pytest -q -s", "pytest", "unset PYTHONPATH; pytest"])
def test_nested_runs_are_neither_counted_nor_disturbed(repo, check):
    tests = measure(repo, check, NESTED).tests
    assert (tests.counts, list(tests.failed)) == ((2, 1, 0), ["test_outer.py::test_shown"])


def test_runs_one_after_another_add_up(repo):
    tests = measure(repo, "pytest -k adds; pytest -k 'adds or totals'", SUITE).tests
    assert tests.counts == (2, 1, 0) and len(tests.names) == 3


def test_a_file_that_cannot_be_loaded_is_a_failure(repo):
    tests = measure(repo, "pytest", SUITE | {"test_new.py": "import nope\n"}).tests
    assert tests.counts == (0, 1, 0)
    assert tests.failed == {"test_new.py": "ModuleNotFoundError: No module named 'nope'"}


def test_a_run_that_dies_has_no_tests_and_its_exit_code_decides(repo):
    measured = measure(repo, "pytest", SUITE | {"test_z.py": "import os\ndef test_z(): os._exit(0)\n"})
    assert (measured.result["state"], measured.tests) == ("satisfied", None)


@pytest.mark.parametrize("check", ["coverage run -m pytest", "pytest -p measuring"])
def test_coverage_does_not_measure_the_plugin(repo, check):
    # It starts and stops when pytest-cov does.
    measuring = """import coverage
measure = coverage.Coverage()
def pytest_load_initial_conftests(): measure.start()
def pytest_unconfigure(): measure.stop(); measure.save()
"""
    files = SUITE | {"measuring.py": measuring, "pytest.ini": "[pytest]\npythonpath = .\n"}
    assert measure(repo, check, files).tests.failed == FAILED
    report = measure(repo, "coverage report")
    assert report.result["exit"] == 0 and "test_cart.py" in report.output and "git_goal" not in report.output
