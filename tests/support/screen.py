"""A full-screen program in a tmux server of the test's own."""

import shlex
import subprocess
import uuid

from tests.support.sandbox import wait_until
from tests.support.tools import system_tool


class Screen:
    def __init__(self, folder, *argv):
        system_tool("tmux")
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-L", f"goal-{uuid.uuid4().hex}"]
        command = f"{shlex.join(argv)}; echo ENDED $?; read _"
        self._run("new-session", "-d", "-x", "160", "-y", "60", "-c", str(folder), "sh", "-c", command)

    def _run(self, *args):
        return subprocess.run([*self._tmux, *args], check=True, capture_output=True, text=True).stdout

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.text())
        self._run("kill-server")

    def text(self):
        return self._run("capture-pane", "-p", "-J", "-S", "-200")

    def wait_for(self, words, times=1):
        wait_until(lambda: self.text().count(words) >= times, 120)

    def press(self, key):
        self._run("send-keys", key)

    def submit(self, line):
        """Pasted, since a client takes the Enter after a burst of typing for a line break."""
        shown = self.text().count(line)
        self._run("set-buffer", "--", line, ";", "paste-buffer", "-p")
        self.wait_for(line, shown + 1)
        self.press("Enter")
