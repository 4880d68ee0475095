"""Puts the man page in the wheel. It is made from the commands, so that it cannot drift from them."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ManPage(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = TemporaryDirectory()
        if version == "editable":  # Its commands will change.
            return
        sys.path.insert(0, self.root)
        from gitgoal.cli.reference import man_page

        page = Path(self._scratch.name, "git-goal.1")
        page.write_bytes(man_page().encode())
        build_data["shared_data"][str(page)] = "share/man/man1/git-goal.1"

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
