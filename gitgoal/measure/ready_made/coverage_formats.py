"""Coverage as each tool prints or writes it. A reader gives None for text that is not its own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple
from xml.etree import ElementTree

from gitgoal.measure.figure import Unreadable
from gitgoal.measure.json_numbers import documents

Hits = Mapping[str, Mapping[int, bool]]
"""By file and line, whether it ran."""


class File(NamedTuple):
    path: str
    percent: float
    missing: str = ""
    """Its lines that did not run, like `4-5, 9`."""


class Covered(NamedTuple):
    percent: float
    files: Sequence[File] = ()
    form: str = ""
    """Names its format. Two formats may count the same run differently."""


_EMPTY = "the coverage report has no lines in it; check which files the tool measures"


def _share(covered: float, total: float) -> float:
    if not total:
        raise Unreadable(_EMPTY)
    return 100 * covered / total


def _ranges(lines: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(set(lines))), lambda pair: pair[1] - pair[0])
    spans = ([line for _, line in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def _of_lines(hits: Hits) -> Covered:
    files = [
        File(path, _share(sum(ran.values()), len(ran)), _ranges(line for line in ran if not ran[line]))
        for path, ran in hits.items()
        if ran
    ]
    every = [ran for lines in hits.values() for ran in lines.values()]
    return Covered(_share(sum(every), len(every)), files)


def _lcov(text: str) -> Covered | None:
    if text.rfind("\nSF:") > text.rfind("\nend_of_record"):
        return None
    hits: dict[str, dict[int, bool]] = {}
    for path, record in re.findall(r"(?ms)^SF:([^\n]+)\n(.*?)^end_of_record", text):
        lines = hits.setdefault(path, {})
        for line, count in re.findall(r"(?m)^DA:(\d+),(\d+)", record):
            lines[int(line)] = lines.get(int(line), False) or int(count) > 0
    return _of_lines(hits) if hits else None


def _cobertura(text: str) -> Covered | None:
    if not (found := re.search(r"(?s)<coverage\b[^>]*\bline-rate=.*</coverage>", text)):
        return None
    hits: dict[str, dict[int, bool]] = {}
    for each in ElementTree.fromstring(found[0]).iter("class"):
        lines = hits.setdefault(each.attrib["filename"], {})
        for line in each.findall("lines/line"):
            number = int(line.attrib["number"])
            lines[number] = lines.get(number, False) or int(line.attrib["hits"]) > 0
    return _of_lines(hits)


class _Block(NamedTuple):
    lines: range
    statements: int
    ran: bool


def _of_blocks(blocks: Mapping[str, Sequence[_Block]]) -> Covered:
    def share(some: Sequence[_Block]) -> float:
        return _share(sum(b.statements for b in some if b.ran), sum(b.statements for b in some))

    files = [
        File(path, share(own), _ranges(line for block in own if not block.ran for line in block.lines))
        for path, own in blocks.items()
        if any(block.statements for block in own)
    ]
    return Covered(share([block for own in blocks.values() for block in own]), files)


def _go_profile(text: str) -> Covered | None:
    if not re.search(r"(?m)^mode: (?:set|count|atomic)$", text):
        return None
    blocks: dict[str, dict[str, _Block]] = {}
    for path, place, first, last, statements, count in re.findall(
        r"(?m)^(.+):((\d+)\.\d+,(\d+)\.\d+) (\d+) (\d+)$", text
    ):
        # With -coverpkg, each package's tests list a block again.
        own = blocks.setdefault(path, {})
        ran = int(count) > 0 or (place in own and own[place].ran)
        own[place] = _Block(range(int(first), int(last) + 1), int(statements), ran)
    return _of_blocks({path: list(own.values()) for path, own in blocks.items()})


def _json(text: str) -> Covered | None:
    objects = [each for each in documents(text) if isinstance(each, dict)]
    return agreed([found for each in objects if (found := _coverage_py_json(each) or _istanbul_json(each))])


def agreed(reports: Sequence[Covered]) -> Covered | None:
    """The first, unless another in its format has a different total."""
    if not reports:
        return None
    _only(list({round(each.percent, 2) for each in reports if each.form == reports[0].form}))
    return reports[0]


def _coverage_py_json(document: dict[str, Any]) -> Covered | None:
    if "totals" not in document or "files" not in document:
        return None
    files = [
        File(path, float(each["summary"]["percent_covered"]), _ranges(each["missing_lines"]))
        for path, each in document["files"].items()
    ]
    if not document["totals"]["num_statements"]:
        raise Unreadable(_EMPTY)
    return Covered(float(document["totals"]["percent_covered"]), files)


def _istanbul_json(document: dict[str, Any]) -> Covered | None:
    def holds(key: str) -> bool:
        return bool(document) and all(isinstance(each, dict) and key in each for each in document.values())

    if holds("statements") and "total" in document:
        counts = {path: each["statements"] for path, each in document.items()}
        total = counts.pop("total")
        files = [File(path, float(each["pct"])) for path, each in counts.items() if each["total"]]
        return Covered(_share(total["covered"], total["total"]), files)
    if not holds("statementMap"):
        return None
    return _of_blocks(
        {
            path: [
                _Block(range(place["start"]["line"], place["end"]["line"] + 1), 1, each["s"][key] > 0)
                for key, place in each["statementMap"].items()
            ]
            for path, each in document.items()
        }
    )


def _only(totals: Sequence[Any]) -> Any:
    if len(totals) > 1:
        raise Unreadable("the output has several totals; merge them, and name that file in `report`")
    return totals[0]


def _coverage_py_table(text: str) -> Covered | None:
    text = re.sub(r"(?m)^\|.*", lambda row: re.sub(r"[|*\\]", "", row[0]).strip(), text)  # Markdown.
    tables = re.findall(r"(?ms)^Name +Stmts +Miss .*?^TOTAL [^\n]*", text)
    if not tables:
        return None
    files = []
    row = r"(?m)^(\S.*?) +(\d+) +(\d+)(?: +(\d+) +\d+)? +([\d.]+)% *(.*)$"
    for path, statements, missed, branches, printed, missing in re.findall(row, _only(list(set(tables)))):
        # The printed figure is rounded, and 89.6 must not meet 90. With branches, the counts do not give it.
        exact = not int(branches or 0) and (int(statements) or path == "TOTAL")
        percent = _share(int(statements) - int(missed), int(statements)) if exact else float(printed)
        files.append(File(path, percent, missing.strip()))
    precise = re.search(r"Total coverage: ([\d.]+)%", text)
    return Covered(float(precise[1]) if precise else files[-1].percent, files[:-1])


def _istanbul_table(text: str) -> Covered | None:
    if not (heading := re.search(r"(?m)^File +\| % Stmts \|", text)):
        totals = re.findall(r"(?m)^Statements +: \S+ \( (\d+)/(\d+) \)", text)
        return Covered(_share(*map(int, _only(totals)))) if totals else None
    rows = re.findall(r"(?m)^( *)(\S.*?) *\| *([\d.]+) \|(?: *[\d.]+ \|){3} *(\S*)", text[heading.start() :])
    total = _only([row[2] for row in rows if row[1] == "All files"])
    if len(rows) == 1 and not float(total):
        raise Unreadable(_EMPTY)
    files, folder = [], ""
    for (indent, name, percent, missing), below in zip(rows[1:], [*rows[2:], ("",)], strict=False):
        if len(below[0]) > len(indent):
            folder = f"{name}/"
        else:
            files.append(File(folder + name, float(percent), missing))
    return Covered(float(total), files)


def _go_total(text: str) -> Covered | None:
    totals = re.findall(r"(?m)^total:\s+\(statements\)\s+([\d.]+)%", text)
    return Covered(float(_only(totals))) if totals else None


def go_package(text: str) -> Covered | None:
    """What `go test -cover` prints, which is a total only for one package."""
    totals = re.findall(r"(?m)^(?:ok|\t).*coverage: ([\d.]+)% of statements", text)
    return Covered(float(_only(totals))) if totals else None


def read_any(text: str) -> Covered | None:
    readers = (_coverage_py_table, _istanbul_table, _go_total, _lcov, _cobertura, _go_profile, _json)
    for reader in readers:
        # A report that is cut short or malformed is no report.
        with suppress(ElementTree.ParseError, LookupError, TypeError, ValueError, AttributeError):
            if found := reader(text):
                return found._replace(form=reader.__name__)
    return None
