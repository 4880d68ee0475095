"""Noticing that a stage of a pipeline crashed, which leaves the next one to count nothing."""

import os
import re
import signal
from shlex import quote

from gitgoal.measure.stages import feeding_stages
from gitgoal.model.text import clip, one_line
from gitgoal.process import Finished
from gitgoal.store.files import read_bytes

CRASH = re.compile(
    r"(?m)^(?:Traceback \(most recent call last\)|\S*python[\d.]*: (?:No module named|can't open file)"
    r"|Error: Cannot find module|thread '.*'.* panicked at|panic: |Oops! Something went wrong"
    r"|(?:\S*sh|g?make(?:\[\d+\])?): .*(?:not found|No such file or directory|Permission denied|No rule)"
    r"|npm (?:error|ERR!) (?:Missing script|could not determine|code E)|ruff failed"
    r"|\S+: error: INTERNAL ERROR)"
)
FIRST_SHELL_ERROR = 124
"""From here up, an exit code is that of `timeout`, of the shell or of a signal."""
_SEARCH = r"(?:git (?:-\S+ )*)?(?:[efz]?grep|rg|ag|ack|pgrep)\b"
_UTILITY = r"(?:cat|find|ls|du|wc|sed|awk|sort|cut|tr|head|tail|jq|git|curl|tar|gzip)(?![\w.-])"
# These exit above 1 for findings, or pass on the exit code of a program that may.
_OWN_CODES = r"\b(?:tsc|pylint|cargo|g?make|npm|pnpm|yarn|just)\b"


class Watch:
    """`script` does what the command does, and notes in `folder` how each stage ended and began to print."""

    def __init__(self, command: str, folder: str) -> None:
        self._notes: dict[str, str] = {}
        insertions = []
        for number, (start, end) in enumerate(feeding_stages(command)):
            note = os.path.join(folder, f"stage-{number}")
            self._notes[note] = one_line(command[start:end].replace("\\\n", " "))
            trap = quote(f"echo $? >>{quote(note)}")
            tap = f"dd bs=1024 count=1 2>/dev/null | tee -a {quote(f'{note}.out')}; cat"
            insertions += [(start, f" (trap {trap} EXIT; "), (end, f") | ({tap}) ")]
        self.script = command
        for at, text in sorted(insertions, reverse=True):
            self.script = self.script[:at] + text + self.script[at:]

    def crash(self, stderr: str) -> str | None:
        """Says which stage crashed, if one did."""
        for note, stage in self._notes.items():
            printed = (read_bytes(f"{note}.out") or b"").decode(errors="replace")
            for code in map(int, (read_bytes(note) or b"").split()):
                if _crashed(stage, code, printed, stderr):
                    return f"`{clip(stage, 60)}` failed in the pipeline (exit {code})"
        return None


def _crashed(stage: str, code: int, printed: str, stderr: str) -> bool:
    """A linter exits 1 and prints its findings, and `grep` exits 1 for none. Neither has crashed."""
    stage = re.sub(r"^(?:\w+=\S* )+", "", stage)
    if code in (0, 128 + signal.SIGPIPE):
        return False
    if re.match(_SEARCH, stage):
        return code != 1
    if re.match(rf"(?:xargs|find .*-exec) (?:\S+ )*?{_SEARCH}", stage):
        return code not in (1, 123) or bool(stderr.strip())
    if re.match(r"ls .*2> ?/dev/null", stage):
        return False  # The usual way to list a glob that may match nothing.
    if code >= FIRST_SHELL_ERROR or not printed or CRASH.search(f"{printed}\n{stderr}"):
        return True
    if re.match(_UTILITY, stage):
        return "--exit-code" not in stage and "--check" not in stage
    return code > 1 and not re.search(_OWN_CODES, stage)


def searched_in_vain(command: str, done: Finished) -> bool:
    """Whether the command ends in a `grep` that found nothing."""
    plain = re.sub(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", "_", command.strip())
    last = re.split(r"&&|[|;\n]", plain)[-1].strip()
    return done.exit_code == 1 and re.match(rf"(?:\w+=\S* )*{_SEARCH}", last) is not None
