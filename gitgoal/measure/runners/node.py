"""`node --test`: TAP up to Node 22, and its `spec` text from then on.

A reporter in NODE_OPTIONS would clash with one in the command, and would reach nested runs.
"""

import re
from collections.abc import Iterator

from gitgoal.measure.runners.cases import Case, counted, named
from gitgoal.measure.runners.printed import Printed, sections
from gitgoal.model.suite import Counts, Suite

_SUMMARY = (
    r"^([#ℹ]) tests \d+\n. suites \d+\n. pass (\d{1,12})\n. fail (\d{1,12})\n. cancelled (\d{1,12})\n"
    r". skipped (\d{1,12})\n. todo (\d{1,12})$"
)
_DETAILS = r"\n\1  ---\n((?:\1  .*\n|\n)*?)\1  \.\.\."
_POINT = rf"^( *)(?:# Subtest: (.*)|(ok|not ok) \d+ - .*?( # (?:SKIP|TODO).*)?(?:{_DETAILS})?)$"


def find(text: str, root: str) -> list[Printed]:
    summaries = list(re.finditer(_SUMMARY, text, re.MULTILINE)) if " cancelled " in text else []
    found, start = [], 0
    for position, summary in enumerate(summaries, 1):
        passed, failed, cancelled, skipped, todo = map(int, summary.groups()[1:])
        counts = Counts(passed, failed + cancelled, skipped + todo)
        # A file that fails to load is named by its whole path, which differs between checkouts.
        if summary[1] == "#":
            suite = _from_tap(text[start : summary.start()].replace(f"{root}/", ""), counts)
        else:
            end = summaries[position].start() if position < len(summaries) else len(text)
            suite = _from_spec(text[summary.end() : end].replace(f"{root}/", ""), counts)
        found.append(Printed(*summary.span(), suite))
        start = summary.end()
    return found


def _from_tap(run: str, counts: Counts) -> Suite | None:
    suite = named(_points(run))
    return suite if suite.counts == counts else counted(counts, suite.failed.items())


def _points(run: str) -> Iterator[Case]:
    titles: list[str] = []
    for indent, title, verdict, directive, details in re.findall(_POINT, run, re.MULTILINE):
        depth = len(indent) // 4
        if not verdict:
            titles[depth:] = [re.sub(r"\\([#\\])", r"\1", title) if "\\" in title else title]
        elif f"\n{indent}  type: 'suite'\n" not in f"\n{details}":
            name = " > ".join(titles[: depth + 1])
            if directive or verdict == "ok":
                yield name, "skipped" if directive else "passed", ""
            else:
                error = re.search(r"^ +error: (?:\|-\n +(.*)|.(.*).)$", details, re.MULTILINE)
                yield name, "failed", (error[1] or error[2] or "") if error else ""


def _from_spec(after: str, counts: Counts) -> Suite | None:
    listed = after.partition("\n✖ failing tests:\n")[2]
    return counted(counts, sections(r"test at .*\n✖ (.*) \([\d.]+ms\)", listed))
