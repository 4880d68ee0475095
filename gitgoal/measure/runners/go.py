"""`go test`, which names and counts the tests that pass only with `-v` or `-json`.

GOFLAGS=-test.v reaches no other command of go's. `-json` there would also reach `go vet`, which then exits 0.
"""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from gitgoal.git.repo import Repo
from gitgoal.git.search import any_file_matches
from gitgoal.measure.runners.cases import Case, Outcome, named
from gitgoal.measure.runners.printed import Printed

_GO_TEST = r"\b(?i:go)[)}]? test\b"
# Up to the end of its own command. `2>&1` and `||` take its output nowhere.
_OUTPUT_TAKEN = rf"{_GO_TEST}(?:'[^'\n]*'|\"[^\"\n]*\"|\\[\s\S]|>&\d|&(?=>)|[^\n'\"\\;&|>])*+(?:>|\|(?!\|))"
_PACKAGE = r"^(ok  |FAIL)\t(\S+)([\t ].*)?$"
_RUNNING = r"=== (?:RUN|CONT|NAME) +(\S+)"
_ENDED = r" *--- (PASS|FAIL|SKIP): (\S+) \(.*"
_MESSAGE = r"(?: +\S+\.go:\d+: |(?=panic: ))(.*)"
_LINE = f"^(?:{_RUNNING}|{_ENDED}|{_MESSAGE})$"
_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


def variables(script: str, repo: Repo, env: Mapping[str, str], flag: str = "-test.v") -> dict[str, str]:
    """None where anything but us could tell the difference: a pipe, a setting, or the tests themselves."""
    if not re.search(_GO_TEST, script) or "GOFLAGS" in script or _output_is_taken(script):
        return {}
    if not env.get("GOFLAGS") and "GOFLAGS" in _saved_settings(env):
        return {}
    if any_file_matches(repo, r'testing\.Verbose\(|"go", *"test"', "*.go"):
        return {}
    return {"GOFLAGS": f"{flag} {env.get('GOFLAGS', '')}".strip()}


def _output_is_taken(script: str) -> bool:
    """By a pipe or a file, of its own or of a group around it."""
    return bool(re.search(rf"{_OUTPUT_TAKEN}|{_GO_TEST}.*(?:[)}}]|\bdone|\bfi) *\d?[|>]", script))


def _saved_settings(env: Mapping[str, str]) -> str:
    """What `go env -w` wrote, which a variable would hide."""
    home = env.get("HOME", "")
    folder = env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    if sys.platform == "darwin":
        folder = os.path.join(home, "Library", "Application Support")
    with suppress(OSError):
        return Path(env.get("GOENV") or os.path.join(folder, "go", "env")).read_text(errors="replace")
    return ""


def find(text: str) -> list[Printed]:
    first = text.find("=== RUN   ")
    if first < 0:
        return []
    as_json = '"Output":"=== RUN   ' in text
    if not as_json and not re.search("^=== RUN   ", text, re.MULTILINE):
        return []
    verbose = _from_json(text) if as_json else text
    cases: list[Case] = []
    end = 0
    for package in re.finditer(_PACKAGE, verbose, re.MULTILINE):
        tests = list(_cases(package[2], verbose[end : package.start()]))
        if package[1] == "FAIL" and not any(outcome == "failed" for _, outcome, _ in tests):
            tests.append((package[2], "failed", "".join(re.findall(r"\[(.*)\]", package[3] or ""))))
        # A package that passed with a failure in its output has printed another run's.
        if package[1] != "FAIL" and any(outcome == "failed" for _, outcome, _ in tests):
            return [Printed(first, len(text), None)]
        cases += tests
        end = package.end()
    # A test binary that a later script runs names no package. Without its last line, the output was cut.
    rest = verbose[end:].rpartition("=== RUN   ")
    ended = re.search(r"(?m)^(?:PASS|FAIL)$", rest[2])
    if rest[1] and ended:
        cases += _cases("binary", verbose[end:])
    whole = end and (ended or not rest[1])
    return [Printed(first, max(end, first + 1), named(cases) if whole else None)]


def _from_json(text: str) -> str:
    """The text that `-v` would have printed."""
    packages: dict[str, list[str]] = {}
    for line in re.findall(r'^\{"Time".*"Action":"output".*', text, re.MULTILINE):
        with suppress(ValueError, KeyError):
            event = json.loads(line)
            parts, output = packages.setdefault(str(event["Package"]), []), str(event["Output"])
            if "Test" in event and re.match(_MESSAGE, output):
                parts.append(f"=== NAME  {event['Test']}\n")  # Tests that run in parallel take turns.
            parts.append(output)
    return "".join(part for parts in packages.values() for part in parts)


def _cases(package: str, output: str) -> Iterator[Case]:
    outcomes: dict[str, Outcome | None] = {}
    said: dict[str, str] = {}
    current = ""
    for running, verdict, ended, message in re.findall(_LINE, output, re.MULTILINE):
        if running:
            current = running
            outcomes.setdefault(current, None)
        elif not verdict:
            said[current] = message  # What a test logged comes before its error.
        elif ended in outcomes and outcomes[ended] != "failed":
            outcomes[ended] = _OUTCOMES[verdict]
    parents = {name.rpartition("/")[0] for name, outcome in outcomes.items() if outcome == "failed"}
    for name, outcome in outcomes.items():
        why = "a subtest failed" if name in parents else said.get(name, "" if outcome else "it did not end")
        yield f"{package}.{name}", outcome or "failed", why
