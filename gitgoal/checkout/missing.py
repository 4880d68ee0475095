"""Telling a command that failed on the code from one that failed for want of an ignored file."""

import os
import re
from glob import escape, glob

from gitgoal.git.repo import Repo
from gitgoal.git.snapshot import submodules
from gitgoal.measure.auditor import Measurement

_COMPLAINT = re.compile(r"(?im)^.*(?:no such file|not found|cannot find|can't open|does not exist|ENOENT).*$")
_MODULE = re.compile(r"(?:No module named '?|Cannot find (?:module|package) ['\"])(\w[\w-]*|@[\w-]+)")


class MissingFiles:
    """What the `main` checkout has and `folder` has not: ignored files, and submodules."""

    def __init__(self, main: Repo, folder: str, ignored: set[str]) -> None:
        self._main, self._folder = main, folder
        self._extras = [path.rstrip("/") for path in (*sorted(ignored), *submodules(main))]

    def _absent(self, path: str) -> bool:
        there = os.path.join(self._folder, path)
        return not os.path.lexists(there) or (os.path.isdir(there) and not os.listdir(there))

    def needed_by(self, command: str, measurement: Measurement) -> str | None:
        """The missing path that this run seems to have needed."""
        failed = bool(measurement.result["exit"])
        said = "\n".join([*_COMPLAINT.findall(measurement.output), command if failed else ""])
        said = said.replace(f"{self._folder}/", "")
        modules = set(_MODULE.findall(measurement.output)) if failed else set()
        for path in self._extras if said.strip() else ():
            named = path in said and re.search(rf"(?<![\w./-])(?:\./)?{re.escape(path)}(?![\w.-])", said)
            if (named or any(self._holds(path, module) for module in modules)) and self._absent(path):
                return path
        return None

    def _holds(self, path: str, module: str) -> bool:
        place = escape(os.path.join(self._main.root, path))
        patterns = (f"{place}/{module}", f"{place}/lib/python*/site-packages/{module}*")
        return os.path.basename(path).partition(".")[0] == module or any(map(glob, patterns))
