"""`findings`: what a linter or type checker found, from SARIF or its usual text."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import jmespath

from gitgoal.measure.figure import Figure, Unreadable, listed
from gitgoal.measure.json_numbers import documents
from gitgoal.measure.pipelines import CRASH, FIRST_SHELL_ERROR, searched_in_vain
from gitgoal.measure.runners.script import script_of
from gitgoal.measure.stages import without_literals
from gitgoal.model.text import inert, one_line
from gitgoal.process import Finished

_FIX = "have it print SARIF, or a line like `file:line: message` for each finding"
_LONGEST_LINE = 500
# A name with an extension, or one word such as Dockerfile. Not the start of a time of day.
_FILE = r"(?:[^\s:|][^:|]*?\.\w+|[^\W\d][\w/-]*+)(?::cell \d+)?"
# mypy, go vet, flake8 and the short forms of others; pyright, and tsc with --pretty; tsc.
_ONE_LINE = re.compile(
    rf" {{0,2}}(?P<file>{_FILE})(?::(?P<at>\d+(?::\d+)*)(?::| -)|\((?P<pair>\d+,\d+)\):) +(?P<text>\S.*)"
)
_ARROW = re.compile(r" *--> (.+:\d+:\d+)")  # ruff and clippy, under the message.
_UNDER_FILE = re.compile(r" +(\d+:\d+) +(\S.*)")  # eslint, under the file's name.
_ANNOTATION = re.compile(r"::(?:error|warning) .*?file=([^,]+),line=(\d+).*?::(.*)")
_SOURCE = re.compile(r" *+(?:\d+ +)?\||(?: *+\d+| ++) ?[-+] ")
_ASIDE = re.compile(r"(?:note|help|information|hint)\b ?:")
_TOTALS = (
    r"(?m)^Found \d+ errors? \(\d+ fixed, (\d+) remaining\)|^Found (\d+) errors?\b|^✖ (\d+) problems?\b"
    r"|^(\d+) errors?, (\d+) warnings?, "
)
# A tool that stops at a broken file reports less than before, which must not pass for a gain.
_STOPPED_SHORT = re.compile(
    r"(?m)errors prevented further checking|\bE902\b|\bE999\b|\binvalid-syntax\b|\bParsing error: |^vet: "
    # tsc checks no types after an error of syntax, or of its options.
    r"|^error TS\d+: |\.json\S*(?: -)? error TS[56]\d{3}: |\berror TS1\d{3}: .* expected\.$"
    r"|\berror TS1(?:002|12[1457]|16[01]|185|351|359|38[129]|390|43[4-9]|44[0-3]|48[7-9]|700[28]|701[45]): "
    r"|^go: errors parsing |^found packages |\bimport cycle not allowed|\.go:\d+:\d+: (?:expected |pattern "
    r"|package \S+ is not in |no required module |cannot find module |missing go\.sum entry)"
)
_NOT_COMPILED = re.compile(
    r"\berror(?:\[E\d+\]|: (?:expected|unexpected|mismatched|this file contains|cannot find|couldn't read"
    r"|unknown start|environment variable|failed to))|(?m:^error: .*\n *--> \S*Cargo\.toml:)"
)
# Where a recipe hides the exit code, only the tool's words tell that it did not run.
_COMPLAINT = re.compile(
    r"(?m)^(?:(?:[\w.-]+: )?(?:error|fatal)(?:\[\w+\])?: |[Uu]sage: |Killed$|Segmentation fault"
    r"|g?make.* Error \d+ \(ignored\)$)"
)
# XML, JSON, a CI's commands, a diff, ruff's statistics, or a place in a file.
_OTHER_FORMAT = re.compile(
    r'(?mi)^ *+(?:<\w|<\?xml|\[?\{\s*"|##\w+\[|@@ -\d|\d+\t[a-z]+\d+\s)|\.[a-z]+(?::|\(|, line )\d'
)
_NOTHING_CHECKED = re.compile(r"(?m)^warning: No Python files found|^go: warning: .* matched no packages")


def read_findings(command: str, done: Finished, report: str | None, root: str) -> Figure:
    printed = inert(f"{done.stdout}\n{done.stderr}")
    text = (printed if report is None else inert(report)).replace(f"{root}/", "")
    structured = [each for each in documents(text) if each]
    findings = [finding for each in structured for finding in _from_sarif(each)]
    if findings:
        said, count, totals = "\n".join(findings), len(findings), 0
    else:
        lines = [line[:_LONGEST_LINE] for line in text.split("\n") if not _SOURCE.match(line)]
        findings, said = list(_from_text(lines)), "\n".join(lines)
        totals = sum(int(number or 0) for total in re.findall(_TOTALS, said) for number in total)
        count = max(len(findings), totals)
    failed = (done.exit_code and not searched_in_vain(command, done)) or _COMPLAINT.search(printed)
    if not 0 <= done.exit_code < FIRST_SHELL_ERROR or CRASH.search(printed) or (failed and not count):
        raise Unreadable(f"the command failed (exit {done.exit_code}); mend it, or {_FIX}")
    stopped = _STOPPED_SHORT.search(said) or "warning: Failed to lint" in done.stderr
    if stopped or (_NOT_COMPILED.search(said) and "clippy" in script_of(command, root)):
        raise Unreadable("the tool could not read or compile some of the code; mend that, or exclude it")
    if _NOTHING_CHECKED.search(printed):
        raise Unreadable("the tool found no files to check; mend the command's paths")
    if not count and not structured and _hints_at_findings(said):
        raise Unreadable(f"the output is in no format that is known; {_FIX}")
    if not totals and report is None and re.search(r"\|\s*(?:head|tail)\b", without_literals(command)):
        raise Unreadable("findings may have been cut off; leave out `head` or `tail`")
    return Figure(count, listing=listed(findings, count))


def _hints_at_findings(text: str) -> bool:
    others = "\n".join(line for line in text.split("\n") if not _ONE_LINE.match(line))
    return bool(_OTHER_FORMAT.search(others))


def _from_text(lines: list[str]) -> Iterator[str]:
    above = ""
    for line in lines:
        if arrow := _ARROW.match(line):
            if above and not _ASIDE.match(above):
                yield f"{arrow[1]}: {above}"
            above = ""
        elif annotation := _ANNOTATION.match(line):
            yield f"{annotation[1]}:{annotation[2]}: {annotation[3].partition('%0A')[0]}"
        elif under := _UNDER_FILE.match(line):
            yield f"{above.rstrip(':')}:{under[1]}: {one_line(under[2])}"
        elif found := _ONE_LINE.match(line):
            if not _ASIDE.match(found["text"]):
                yield f"{found['file']}:{found['at'] or found['pair'].replace(',', ':')}: {found['text']}"
        elif line[:1].strip():
            above = line


def _from_sarif(document: Any) -> Iterator[str]:
    if not (isinstance(document, dict) and isinstance(document.get("runs"), list)):
        raise Unreadable(f"the output is JSON, but not SARIF; {_FIX}")
    # The standard leaves `results` out where a tool did not start or finish.
    unfinished = "runs[?type(results) != 'array' || invocations[?executionSuccessful == `false`]]"
    if not document["runs"] or jmespath.search(unfinished, document):
        raise Unreadable("the SARIF says that the tool did not finish; see its output")
    counted = (
        "(!kind || kind == 'fail') && baselineState != 'absent' && !(suppressions[?status != 'rejected'])"
    )
    place = "locations[0].physicalLocation"
    parts = f"[{place}.artifactLocation.uri, {place}.region.startLine, ruleId, message.text]"
    for uri, line, rule, message in jmespath.search(f"runs[].results[] | [?{counted}].{parts}", document):
        where = ":".join(str(each) for each in (uri, line) if each)
        yield one_line(f"{unquote(where).removeprefix('file://')}: {rule or ''} {message or ''}")
