"""Noticing that a stage of a pipeline crashed, which leaves the next one to count nothing."""

import os
import re
import signal
from shlex import quote

from gitgoal.measure.stages import feeding_stages, without_literals
from gitgoal.model.text import clip, one_line
from gitgoal.process import Finished
from gitgoal.store.files import read_bytes

CRASH = re.compile(
    r"(?m)^(?:Traceback \(most recent call last\)|\S*python[\d.]*: (?:No module named|can't open file)"
    r"|Error: Cannot find module|thread '.*'.* panicked at|panic: |Oops! Something went wrong"
    r"|Node\.js v\d+\.|\S*sh: .*cd: "
    r"|(?:\S*sh|g?make(?:\[\d+\])?): .*(?:not found|No such file or directory|Permission denied|No rule)"
    r"|npm (?:error|ERR!) (?:Missing script|could not determine|code E)|ruff failed"
    r"|\S+: error: INTERNAL ERROR)"
)
FIRST_SHELL_ERROR = 124
"""From here up, an exit code is that of `timeout`, of the shell or of a signal."""
# A compiler that found nothing to compile exits as it does for findings.
_NO_PROJECT = re.compile(
    r"(?m)^(?:error: could not find `Cargo\.toml`|error TS\d+: |pattern \S+: directory prefix"
    r"|go: (?:go\.mod file not found|cannot find main module|errors parsing))"
)
_UNREAD = re.compile(r"(?m)^[\w./-]+: .*(?:No such file or directory|Permission denied)$")
_PREFIX = r"(?:(?:\w+=\S*|env|command) +)*(?:\S*/)?"
_SEARCH = r"(?:git (?:-[Cc] \S+ |-\S+ )*)?(?:[efz]?grep|rg|ag|ack|pgrep)\b"
_ALWAYS_0 = r"(?:\|\||[;\n])\s*((?:true|:|exit 0)[\s;]*)$"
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
        self._hidden = os.path.join(folder, "hidden")
        if (last := re.search(_ALWAYS_0, command)) and re.search(_ALWAYS_0, without_literals(command)):
            insertions += [(last.start(1), f"{{ echo $? >{quote(self._hidden)}; "), (last.end(1), "\n}")]
        self.script = command
        for at, text in sorted(insertions, reverse=True):
            self.script = self.script[:at] + text + self.script[at:]

    def unmasked(self, done: Finished) -> Finished:
        """With the exit code that a closing `|| true` hid."""
        hidden = read_bytes(self._hidden)
        return done._replace(exit_code=int(hidden)) if hidden and not done.exit_code else done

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
    stage = re.sub(f"^{_PREFIX}", "", without_literals(stage))
    if code in (0, 128 + signal.SIGPIPE):
        return False
    if re.match(_SEARCH, stage):
        return code != 1
    if re.match(rf"(?:xargs|find .*-exec) (?:\S+ )*?{_SEARCH}", stage):
        return code not in (1, 123) or bool(stderr.strip())
    if re.match(r"ls .*2> ?/dev/null", stage):
        return False  # The usual way to list a glob that may match nothing.
    if printed and re.search(r"(?m)^BrokenPipeError: |^Error: write EPIPE", stderr):
        return False  # Python and Node ignore SIGPIPE, so `head` ends them this way.
    said = f"{printed}\n{stderr}"
    if code >= FIRST_SHELL_ERROR or not printed or CRASH.search(said) or _NO_PROJECT.search(said):
        return True
    if re.match(_UTILITY, stage):
        return "--exit-code" not in stage and "--check" not in stage
    return code > 1 and not re.search(_OWN_CODES, stage)


def searched_in_vain(command: str, done: Finished) -> bool:
    """Whether the command ends in a `grep` that found nothing."""
    plain = re.sub(_ALWAYS_0, "", without_literals(command)).rstrip("; \t\n")
    last = re.split(r"&&|[|;\n]", plain)[-1].strip()
    return done.exit_code == 1 and re.match(f"{_PREFIX}{_SEARCH}", last) is not None


def counted_a_failure(command: str, done: Finished) -> bool:
    """Whether it printed 0 after a part of it failed, where no stage can be watched, as in a script."""
    passed_over = re.search(r"\|\|", without_literals(command))
    complained = CRASH.search(done.stderr) or _UNREAD.search(done.stderr)
    return done.stdout.strip() == "0" and bool(complained) and not passed_over
