"""`cargo test`, by its text: its JSON needs a nightly compiler."""

import re

from gitgoal.measure.runners.cases import Case, Outcome, counted, named
from gitgoal.measure.runners.printed import Printed, last_line, runs, sections, tallies
from gitgoal.model.suite import Counts, Suite

_OPENER = r"running \d+ tests?"
_SUMMARY = r"test result: (?:ok|FAILED)\. \d+ passed; .*"
_TEST = r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$"
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def find(text: str, stderr: str) -> list[Printed]:
    if "test result: " not in text:
        return []
    # Each program's name is on stderr, in the same order. Two programs may have a test of the same name.
    running = r"^ +Running .*[/\\]([\w-]+)-[0-9a-f]{16}\)?$"
    programs = re.findall(running, stderr, re.MULTILINE) or re.findall(running, text, re.MULTILINE)
    return runs(text, _OPENER, _SUMMARY, lambda run: _read(run, programs.pop(0) if programs else ""))


def _read(run: str, program: str) -> Suite | None:
    def name(test: str) -> str:
        if test.endswith(")"):  # An example in the documentation, whose line moves with every edit.
            return re.sub(r" ?\(line \d+\)$", "", test)
        return f"{program}::{test}" if program else test

    count = tallies(last_line(run))
    counts = Counts(count("passed"), count("failed"), count("ignored"))
    listing, _, details = run.partition("\nfailures:\n")
    details, _, failures = details.rpartition("\nfailures:\n")
    reasons = {test: _reason(output) for test, output in sections("---- (.+) stdout ----", details)}
    cases: list[Case] = [
        (name(test), _OUTCOMES[verdict], reasons.get(test, ""))
        for test, verdict in re.findall(_TEST, listing, re.MULTILINE)
    ]
    suite = named(cases)
    if suite.counts == counts:
        return suite
    # It ran with `--quiet`, or the tests printed into the list.
    failed = re.findall(r"^    (\S.*)", failures, re.MULTILINE)
    return counted(counts, [(name(test), reasons.get(test, "")) for test in failed])


def _reason(output: str) -> str:
    panic = re.search(r"^thread .* panicked at .*:\n(.*(?:\n +(?:left|right): .*)*)", output, re.MULTILINE)
    return re.sub(r"\n +", ", ", panic[1]) if panic else last_line(output.strip())
