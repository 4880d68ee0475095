import pytest

from tests.support.suites import TEN_TESTS, measure

REPORT = """<testsuites><testsuite name="all"><testsuite name="cart" tests="99">
<testcase classname="Cart" name="adds"/><testcase classname="Cart" name="adds"/>
<testcase classname="Cart" name="totals"><failure message="2 is not 3">at line 4</failure></testcase>
<testcase name="opens"><error>
  no such file
  at line 9</error></testcase>
<testcase name="later"><skipped/></testcase>
</testsuite></testsuite></testsuites>"""


@pytest.mark.parametrize("report", ["out/a.xml", "out/", "**/a*.xml"])
def test_a_file_a_folder_or_a_glob(repo, report):
    files = {"source": REPORT, "out/also-stale.xml": REPORT}
    tests = measure(repo, "cp source out/a.xml", files, report=report).tests
    assert tests.failed == {"Cart::totals": "2 is not 3", "opens": "no such file"}
    assert (tests.passed, tests.skipped) == (["Cart::adds", "Cart::adds (2)"], ["later"])


@pytest.mark.parametrize(
    "check", ["false", "rm a.xml", "head -c 99 source >a.xml", "echo '<coverage/>' >a.xml", "echo >a.xml"]
)
def test_a_report_that_is_stale_or_unreadable_gives_no_tests(repo, check):
    assert measure(repo, check, {"source": REPORT, "a.xml": REPORT}, report="a.xml").tests is None


def test_the_flag_sets_and_removes_it(repo):
    repo.commit("Add tests", {"test_ten.py": TEN_TESTS, "fixed": "4"})
    repo.goal("set", "Pass", "--check", "pytest --junitxml=out/a.xml >/dev/null", "--report", "out/*.xml")
    assert "report: `out/*.xml`" in repo.read(".goals/pass.md")
    (kr,) = repo.json("assess")["goals"][0]["key_results"]
    assert kr["tests"] == {"passed": 4, "failed": 6, "skipped": 0}
    repo.goal("kr", "set", "pass", "1", "--report", "")
    assert "report" not in repo.read(".goals/pass.md")


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["set", "Other", "--report", "a.xml"], "goes with one --check"),
        (["kr", "add", ".", "Docs", "--report", "a.xml"], "it needs a check"),
        (["kr", "set", ".", "1", "--report", "../a.xml"], "not a path in the repository"),
        (["kr", "set", ".", "1", "--report", "a.json"], "no XML file or folder"),
    ],
)
def test_a_report_that_makes_no_sense_is_refused(goal, args, said):
    refused = goal.goal(*args, code=None)
    assert refused.code and said in refused.err


@pytest.mark.parametrize("note", ["Report: weekly", "report: `docs/q1.md`", "Reports: to Anna", "report:"])
def test_a_note_of_the_users_own_stays_a_note(repo, note):
    repo.write(".goals/ship.md", f"# Ship\n\n## Key results\n\n- Reviewed\n  - {note}\n")
    assert repo.json("show", "ship")["key_results"][0]["kind"] == "milestone"
