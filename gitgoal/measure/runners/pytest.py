"""pytest, through a plugin where that is safe, and otherwise by its summary.

The plugin is an entry point on PYTHONPATH, so a pytest that does not see it runs as ever. PYTEST_PLUGINS
would fail such a run, and `--junitxml` in PYTEST_ADDOPTS would take the place of the project's own.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from gitgoal.measure.runners.cases import counted, named
from gitgoal.measure.runners.printed import Printed, last_line, runs, tallies
from gitgoal.model.suite import Counts, Suite

_OPENER = r"=+ test session starts =+"
_SUMMARY = (
    r"(?:=+ )?(?:no tests ran|\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?)"
    r"(?:, \d+ [a-z ]+)*) in [\d.]+s(?: \([\d:]+\))?(?: =+)?"
)


def takes_plugin(script: str) -> bool:
    """`PYTHONPATH ?= src` would lose its default, and `coverage run` would measure the plugin too."""
    return bool(re.search(r"py\.?test", script)) and not re.search(r"PYTHONPATH|(?i:coverage)\S* run", script)


def install_plugin(folder: str, env: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that make pytest load it."""
    info = Path(folder, "git_goal_pytest-1.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: git-goal-pytest\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pytest11]\ngit_goal_pytest = git_goal_pytest\n")
    source = Path(__file__).with_name("pytest_plugin.py").read_bytes()
    # pytest-cov passes over code that has no file.
    Path(folder, "git_goal_pytest.py").write_text(f"exec(compile({source!r}, '<git-goal>', 'exec'))\n")
    return {"PYTHONPATH": os.pathsep.join(filter(None, (env.get("PYTHONPATH"), folder)))}


def recorded(folder: str) -> list[Suite | None]:
    """What the plugin wrote: a suite for each run, or None for one that died."""
    return [_recorded(path) for path in sorted(Path(folder).glob("*.json"))]


def _recorded(path: Path) -> Suite | None:
    try:
        return named(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def find(text: str) -> list[Printed]:
    found = runs(text, _OPENER, _SUMMARY, _read) if " in " in text else []
    # A quiet run has no first line, but what its tests printed comes after this one.
    details = re.search(r"^=+ (?:ERRORS|FAILURES) =+$", text, re.MULTILINE) if found else None
    if details and details.start() < found[0].start:
        found[0] = found[0]._replace(start=details.start())
    return found


def _read(run: str) -> Suite | None:
    count = tallies(last_line(run))
    counts = Counts(
        count("passed", "xpassed"), count("failed", "error", "errors"), count("skipped", "xfailed")
    )
    _, heading, listed = run.rpartition(" short test summary info ")
    line = r"^(?:FAILED|ERROR) ([^\s\[]+(?:\[.*?\])?)(?: - (.*))?$"
    return counted(counts, re.findall(line, listed, re.MULTILINE) if heading else ())
