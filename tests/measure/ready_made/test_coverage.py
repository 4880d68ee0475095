import pytest

from tests.support.measures import measured, number
from tests.support.sandbox import PROJECT
from tests.support.tools import project_tool

PYTHON = {
    "m.py": "def f(a):\n    if a:\n        return 1\n    b = 2\n    return b\nx = 1\n",
    "test_m.py": "import m\ndef test_f():\n    assert m.f(1)\n",
}
JAVASCRIPT = {
    "src/m.mjs": "export function f(a) {\n  if (a) return 1;\n  const b = 2;\n  return b;\n}\n",
    "t.mjs": 'import {f} from "./src/m.mjs"; f(1)',
}


@pytest.fixture(autouse=True)
def own_coverage_only(monkeypatch, sealed):
    for name in ("COVERAGE_PROCESS_CONFIG", "COVERAGE_PROCESS_START", "COVERAGE_FILE"):
        monkeypatch.delenv(name, raising=False)


def covered(repo, command, files=None, **fields):
    measurement = measured(repo, files, coverage=command, target=">= 90%", **fields)
    return measurement.result.get("value") or measurement.result["reason"], measurement.output


@pytest.mark.slow
def test_coverage_py(repo):
    expected = (66.66, "m.py: 66%, not run: 4-5")
    assert covered(repo, "coverage run --source m -m pytest -q", PYTHON) == expected
    for form in (
        "report -m",
        "report -m --format markdown",
        "xml",
        "lcov",
        "json",
        "xml -o -",
        "json -o x.json",
    ):
        assert covered(repo, f"coverage {form}") == expected, form
    assert covered(repo, "coverage report -m --fail-under 99") == expected
    assert covered(repo, "coverage report --format total") == (67, "")
    assert covered(repo, "coverage lcov -o a/b.info", report="a/*.info") == expected
    assert "no coverage total" in covered(repo, "true")[0], "reports of earlier runs are lying about"


@pytest.mark.slow
def test_pytest_cov(repo):
    assert covered(repo, "pytest --cov m --cov-fail-under 99", PYTHON) == (66.66, "m.py: 66%, not run: 4-5")
    assert covered(repo, "pytest --cov m --cov-branch") == (62.5, "m.py: 62%, not run: 4-5")
    failing = {"test_bad.py": "def test_bad():\n    assert False\n"}
    assert "once the tests pass" in covered(repo, "pytest --cov m --cov-fail-under 99", failing)[0]


@pytest.mark.slow
def test_c8(repo):
    project_tool("c8")
    for form in ("", "--check-coverage", "-r json", "-r lcov", "-r cobertura", "-r text-summary -r lcov"):
        total, files = covered(repo, f"c8 {form} node t.mjs", JAVASCRIPT)
        assert (total, files) == (66.66, "src/m.mjs: 60%, not run: 3-4"), form
    assert covered(repo, "c8 -r json-summary node t.mjs") == (66.66, "src/m.mjs: 60%")
    assert "no lines" in covered(repo, "c8 --include none node t.mjs")[0]


@pytest.mark.slow
def test_vitest(repo):
    project_tool("c8")  # It is installed beside vitest's provider of coverage.
    (repo.root / "node_modules").symlink_to(PROJECT / ".tools/analysers/node_modules")
    test = 'import {f} from "./src/m.mjs"; import {test} from "vitest"; test("f", () => { f(1) })'
    files = JAVASCRIPT | {"m.test.mjs": test, "vite.config.mjs": 'export default {cacheDir: "cache"}'}
    total, listing = covered(repo, "node_modules/.bin/vitest run --coverage", files)
    assert total == 50
    assert listing.endswith("m.mjs: 50%, not run: 3-4")


@pytest.mark.slow
def test_go(repo):
    project_tool("go")
    code = "func F(a int) int {\n\tif a > 1 {\n\t\treturn 2\n\t}\n\treturn a\n}\n"
    files = {f"{name}/f.go": f"package {name}\n{code}" for name in "ab"} | {
        "go.mod": "module shop\ngo 1.22\n",
        "a/f_test.go": 'package a\nimport "testing"\nfunc TestF(t *testing.T) { F(1) }\n',
    }
    listing = "b/f.go: 0%, not run: 2-6\na/f.go: 66%, not run: 3-5"
    for command in ("go test -cover ./...", "go test -coverpkg ./... -coverprofile=profile ./..."):
        assert covered(repo, command, files) == (33.33, listing)
    assert covered(repo, "go test -coverprofile c.out ./... && go tool cover -func c.out") == (33.3, listing)
    assert covered(repo, "go test -cover ./a | cat")[0] == 66.7
    assert "several totals" in covered(repo, "go test -cover ./... | cat")[0]


@pytest.mark.parametrize(
    "output",
    [
        "SF:a.js\nDA:1,1\n",
        '<coverage line-rate="1"><class></class></coverage>',
        '{"totals": 1, "files": 2}',
        "120",
    ],
)
def test_a_report_that_is_cut_short_or_malformed_is_unknown(repo, output):
    assert "no coverage total" in number(repo, {"out": output}, coverage="cat out", target=">= 90")


@pytest.mark.slow
def test_failing_tests_count_whatever_hides_their_exit_code(repo):
    files = PYTHON | {"test_bad.py": "def test_bad():\n    assert False\n"}
    for command in (
        "pytest --cov m || true",
        "pytest --cov m | tee log",
        "coverage run -m pytest -q; coverage report",
        "pytestt; coverage report",
    ):
        assert "once the tests pass" in covered(repo, command, files)[0], command


@pytest.mark.slow
def test_no_statements_are_not_100_percent(repo):
    command = "coverage run --source empty m.py && coverage report --format total"
    assert "no lines" in covered(repo, command, PYTHON | {"empty/__init__.py": ""})[0]


def test_the_first_of_several_reports_is_not_the_total(repo):
    summary = '{"total": {"statements": {"covered": %d, "total": 1}}}\n'
    lcov = "SF:%s.js\nDA:1,%d\nend_of_record\n"
    files = {"a": lcov % ("a", 1), "b": lcov % ("b", 0), "two": summary % 1 + summary % 0}
    assert "several totals" in covered(repo, "cp a a.info; cp b b.info", files)[0]
    assert "several totals" in covered(repo, "cat two")[0]
    assert covered(repo, "cp a a.info; cp b b.info; cat a b")[0] == 50
    assert "no coverage total" in covered(repo, "cat a; head -2 b")[0]
