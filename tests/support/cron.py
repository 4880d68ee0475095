"""A stand-in for the `crontab` program, and for the daemon that reads what it was given."""

import os
import re
import shutil
import subprocess
from datetime import UTC, datetime

_PROGRAM = """#!/bin/sh
if [ "$1" != -l ]; then cp "$1" '{table}'
elif [ -f '{table}' ]; then cat '{table}'
else echo "no crontab for test" >&2; exit 1
fi
"""
_CLOCK = """import os, time
shift, real = float(os.environ["CLOCK_SHIFT"]), time.time
time.time = lambda: real() + shift
"""


class Cron:
    def __init__(self, folder):
        self.table = folder / "crontab.txt"
        self.program = folder / "bin" / "crontab"
        self.program.write_text(_PROGRAM.format(table=self.table))
        self.program.chmod(0o755)
        assert shutil.which("crontab") == str(self.program)
        self._clock = folder / "clock"
        self._clock.mkdir()
        (self._clock / "sitecustomize.py").write_text(_CLOCK)

    def start(self, day=1, line=None):
        """Start our one job as cron would, at nine on that day of March 2031, which is `$TODAY`."""
        if not line:
            (line,) = [each for each in self.table.read_text().splitlines() if "# git-goal" in each]
        command = re.split(r"(?<!\\)%", line.split(None, 5)[5])[0].replace(r"\%", "%")
        now = datetime(2031, 3, day, 9, tzinfo=UTC)
        env = {name: os.environ[name] for name in ("HOME", "TZ", "TMPDIR", "GIT_CONFIG_NOSYSTEM")}
        env |= {"PATH": "/usr/bin:/bin", "TODAY": now.date().isoformat(), "PYTHONPATH": str(self._clock)}
        env["CLOCK_SHIFT"] = str((now - datetime.now(UTC)).total_seconds())
        return subprocess.Popen(
            ["/bin/sh", "-c", command], cwd=env["HOME"], env=env, stdin=subprocess.DEVNULL
        )

    def fire(self, day=1, line=None):
        return self.start(day, line).wait()
