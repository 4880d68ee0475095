import json

import pytest

from tests.support.measures import measured, number
from tests.support.tools import project_tool, rust, system_tool

PYTHON = {
    "m.py": 'import os\nimport sys\nx: int = "a"\nreveal_type(x)\n',
    "ok.py": "x = 1\n",
    "bad.py": "def f(:\n",
}
RUFF = "ruff check --select F401"
STOPPED = "could not read or compile"


def found(repo, command, files=None, **fields):
    """The count, and the first finding."""
    measurement = measured(repo, files, findings=command, **fields)
    return measurement.result.get("value"), measurement.output.partition("\n")[0]


@pytest.mark.parametrize("form", ["full", "concise", "grouped", "github", "pylint", "sarif"])
def test_ruff(repo, form):
    count, first = found(repo, f"{RUFF} --output-format {form} m.py", PYTHON)
    assert count == 2
    assert first.startswith("m.py:1") and "`os` imported but unused" in first
    assert number(repo, findings=f"{RUFF} --output-format {form} ok.py") == 0
    for unread in ("bad.py", "gone.py"):
        assert STOPPED in number(repo, findings=f"{RUFF} --output-format {form} {unread}")


def test_ruff_behind_make_a_pipe_or_a_report(repo):
    system_tool("make")
    assert number(repo, PYTHON | {"Makefile": f"lint:\n\t{RUFF} m.py\n"}, findings="make lint") == 2
    assert number(repo, findings=f"{RUFF} --exit-zero m.py") == 2
    assert number(repo, findings=f"{RUFF} --statistics m.py") == 2
    assert number(repo, findings=f"{RUFF} --output-format concise m.py | grep other.py") == 0
    to_file = f"{RUFF} --output-format sarif -o lint.sarif m.py"
    assert number(repo, findings=to_file, report="lint.sarif") == 2
    assert "did not write" in number(repo, findings="true", report="lint.sarif")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("rufff check .", "was not found"),
        ("python -m rufff", "failed (exit 1)"),
        ("rufff check . || true", "failed"),
        ("ruff check --config gone.toml .", "failed (exit 2)"),
        (f"{RUFF} m.py; python -c 1/0", "failed"),
        (f"{RUFF} --exit-zero --output-format json m.py", "not SARIF"),
        (f"{RUFF} --exit-zero --output-format junit m.py", "no format that is known"),
        (f"{RUFF} --bogus . || true", "failed (exit 2)"),
        (f"{RUFF} --silent m.py || :", "failed (exit 1)"),
        ("sh -c 'kill -9 $$'; exit 0", "failed (exit 137)"),
        (f"sh -c '{RUFF} --bogus . || true'", "failed"),
        (f"{RUFF} --exit-zero --output-format azure m.py", "no format that is known"),
        (f"{RUFF} --exit-zero --quiet --statistics m.py", "no format that is known"),
        (f"{RUFF} m.py | tail -1", "cut off"),
        (f"{RUFF} m.py | head -3", "cut off"),
        ("mkdir empty; ruff check empty", "no files to check"),
    ],
)
def test_a_crash_or_unread_output_is_never_0(repo, command, why):
    assert why in number(repo, PYTHON, findings=command)


def test_findings_that_are_easy_to_miss(repo):
    assert number(repo, PYTHON, findings=f"{RUFF} m.py || true") == 2
    assert number(repo, findings=f"{RUFF} m.py | tail -5") == 2
    assert number(repo, findings=f"{RUFF} m.py | grep other.py || true") == 0
    assert number(repo, findings=f"{RUFF} m.py; {RUFF} --output-format sarif ok.py") == 2
    assert number(repo, {"quotes.py": "import os  # E999\n"}, findings=f"{RUFF} quotes.py") == 1
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["import os"]}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    assert number(repo, {"n.ipynb": notebook}, findings=f"{RUFF} -q --output-format concise n.ipynb") == 1


def test_other_tools_lines_count_and_a_log_does_not(repo):
    log = "2027-01-04T12:00:01 - started\n12:00:02: checking\n" + ("a." * 900 + "\n" + " " * 900 + "\n") * 300
    lines = "Dockerfile:3: pin it\nmy docs/a.md:4:1: too long\n"
    assert number(repo, {"out": log + lines}, findings="cat out") == 2


def test_sarif_counts_only_what_is_still_wrong(repo):
    def read(*runs):
        return number(repo, {"out": json.dumps({"runs": runs})}, findings="cat out")

    results = [
        {"message": {"text": "counts"}},
        {"suppressions": [{"kind": "external", "status": "rejected"}]},
        {"suppressions": [{"kind": "inSource"}]},
        {"kind": "pass"},
        {"baselineState": "absent"},
    ]
    assert read({"results": results}, {"results": results[:1]}) == 3
    assert "did not finish" in read({"results": [], "invocations": [{"executionSuccessful": False}]})
    assert "did not finish" in read({})


@pytest.mark.slow
def test_mypy(repo):
    count, first = found(repo, "mypy m.py", PYTHON)
    assert (count, first[:33]) == (1, "m.py:3: error: Incompatible types")
    assert number(repo, findings="mypy --pretty --show-column-numbers m.py") == 1
    assert number(repo, findings="mypy ok.py") == 0
    assert number(repo, measure="mypy ok.py | grep -c error:", target="<= 0") == 0
    assert STOPPED in number(repo, findings="mypy m.py bad.py")


@pytest.mark.slow
def test_pyright(repo):
    project_tool("pyright")
    count, first = found(repo, "pyright m.py", PYTHON)
    assert (count, first[:16]) == (1, "m.py:3:10: error")
    assert number(repo, findings="pyright ok.py") == 0
    assert "failed" in number(repo, findings="pyright gone.py")


@pytest.mark.slow
def test_eslint(repo):
    project_tool("eslint")
    files = {
        "eslint.config.mjs": 'export default [{rules: {"no-unused-vars": "error", "no-console": "warn"}}]',
        "a.js": "var a = 1;\nconsole.log(2);\n",
        "warns.js": "console.log(2);\n",
        "ok.js": "",
        "bad.js": "var (",
    }
    count, first = found(repo, "eslint a.js warns.js", files)
    assert (count, first[:19]) == (3, "a.js:1:5: error 'a'")
    assert number(repo, findings="eslint warns.js") == 1
    assert number(repo, findings="eslint ok.js") == 0
    assert STOPPED in number(repo, findings="eslint bad.js")
    assert "failed" in number(repo, findings="eslint gone.js")


@pytest.mark.slow
def test_tsc(repo):
    project_tool("tsc")
    files = {
        "a.ts": 'let a: number = "x";\nimport "./gone"; import b from "b";\n',
        "ok.ts": "",
        "bad.ts": "let (",
    }
    for form in ("", "--pretty"):
        count, first = found(repo, f"tsc --noEmit {form} a.ts", files)
        assert (count, first[:22]) == (3, "a.ts:1:5: error TS2322")
    assert number(repo, measure="tsc --noEmit a.ts | grep -c error", target="<= 0") == 3
    assert number(repo, findings="tsc --noEmit ok.ts") == 0
    assert STOPPED in number(repo, findings="tsc --noEmit a.ts bad.ts")
    assert "failed" in number(repo, findings="tsc --noEmit gone.ts")
    for broken in ("try {}", "<<<<<<< HEAD\n", "let a = 1a", "let s = `a", "let b = ;", "}", "f(1 2)", "a b"):
        assert STOPPED in number(repo, {"bad.ts": broken}, findings="tsc --noEmit a.ts bad.ts"), broken
    options = {"tsconfig.json": '{"compilerOptions": {"noEmit": true, "bogus": 1}, "files": ["a.ts"]}'}
    for form in ("", "--pretty"):
        assert STOPPED in number(repo, options, findings=f"tsc {form}")


@pytest.mark.slow
def test_clippy(repo):
    rust("cargo-clippy", "clippy-driver")
    code = "pub fn f(v: &Vec<i32>) -> bool {\n    return v.len() == 0;\n}\n"
    files = {"Cargo.toml": '[package]\nname = "s"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": code}
    for form in ("", "--all-targets", "--message-format short", "-- -D warnings"):
        count, first = found(repo, f"cargo clippy {form}", files)
        assert (count, first[:14]) == (3, "src/lib.rs:2:5"), form
    for broken in ("pub fn g() -> i32 { y }", "pub fn g( {", "gone!();"):
        assert STOPPED in number(repo, {"src/lib.rs": code + broken}, findings="cargo clippy")
    assert number(repo, {"src/lib.rs": "pub fn f() {}\n"}, findings="cargo clippy") == 0
    assert STOPPED in number(repo, {"Cargo.toml": "[package\n"}, findings="cargo clippy")


@pytest.mark.slow
def test_go_vet(repo):
    project_tool("go")
    code = 'package shop\nimport "fmt"\nfunc F() {\n\tfmt.Printf("%d", "x")\n\tfmt.Printf("%s", 1)\n}\n'
    count, first = found(repo, "go vet ./...", {"go.mod": "module shop\ngo 1.22\n", "a.go": code})
    assert (count, first[:7]) == (2, "a.go:4:")
    assert "JSON" in number(repo, findings="go vet -json ./...")
    assert number(repo, {"a.go": "package shop\n"}, findings="go vet ./...") == 0
    assert isinstance(number(repo, {"a.go": "package shop\nvar x = y\n"}, findings="go vet ./..."), str)
    for broken in ("packge shop\n", 'package shop\nimport "gone/x"\n'):
        assert STOPPED in number(repo, {"a.go": broken}, findings="go vet ./...")
    assert STOPPED in number(repo, {"go.mod": "modul shop\n"}, findings="go vet ./...")
