"""JUnit XML, which nearly every runner can write."""

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from xml.etree import ElementTree

from gitgoal.measure.runners.cases import Case, named
from gitgoal.model.suite import Suite

Stamps = dict[str, tuple[int, ...]]


def stamps(root: str, report: str) -> Stamps:
    """What `stat` says of each file that `report` names: a file, a folder of them, or a glob."""
    whole = os.path.join(root, report)
    pattern = os.path.join(report, "*.xml") if os.path.isdir(whole) else report
    found: Stamps = {}
    for name in [report] if os.path.isfile(whole) else sorted(glob(pattern, root_dir=root, recursive=True)):
        path = os.path.join(root, name)
        with suppress(OSError):
            if os.path.isfile(path):
                info = os.stat(path)
                found[path] = (info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino)
    return found


def read(root: str, report: str, before: Stamps) -> Suite | None:
    """Only the files that were written since `before`."""
    written = [path for path, stamp in stamps(root, report).items() if before.get(path) != stamp]
    try:
        roots = [ElementTree.parse(path).getroot() for path in written]
        reports = [each for each in roots if each.tag in ("testsuites", "testsuite")]
        return named(case for each in reports for case in _cases(each)) if reports else None
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None


def _cases(report: ElementTree.Element) -> Iterator[Case]:
    for case in report.iter("testcase"):
        group, title = case.get("classname"), case.get("name", "")
        name = f"{group}::{title}" if group and group != title else title
        tags = {child.tag: child for child in case}
        problem = tags.get("failure", tags.get("error"))
        if problem is not None:
            yield name, "failed", problem.get("message") or problem.text or problem.get("type", "")
        elif "skipped" in tags or case.get("status") in ("notrun", "disabled"):
            yield name, "skipped", ""
        else:
            yield name, "passed", ""
