"""Running a check or an agent so that it can always be ended, with all its children."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

MAX_CAPTURE = 64 * 1024
TIMED_OUT = "timed out"
_MAX_LINE = 8 * 1024 * 1024
_POLL = 0.1
_GRACE = 2.0
# Waits on a pipe from us. If we are killed outright, the pipe closes and it ends the group.
_WATCHDOG = 'read -r _ || { kill -s TERM -- "-$0"; sleep 2; kill -s KILL -- "-$0"; }'


class Finished(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
    """Each holds only its end: MAX_CAPTURE bytes, unless more were asked for."""
    seconds: float
    stopped: str | None
    """Why we ended it, if we did."""

    def shortened(self) -> "Finished":
        """With MAX_CAPTURE bytes of each."""
        stdout, stderr = (
            text.encode()[-MAX_CAPTURE:].decode(errors="replace") for text in (self.stdout, self.stderr)
        )
        return self._replace(stdout=stdout, stderr=stderr)


def shell(command: str) -> list[str]:
    return ["sh", "-c", "--", command]


def time_limit(seconds: float, reason: str = TIMED_OUT) -> Callable[[], str | None]:
    """A `should_stop` that gives `reason` once `seconds` have passed from now."""
    deadline = time.monotonic() + seconds
    return lambda: reason if time.monotonic() > deadline else None


def run_process(
    argv: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    *,
    stdin: str | None = None,
    should_stop: Callable[[], str | None] = lambda: None,
    on_line: Callable[[str, str], None] | None = None,
    keep: int = MAX_CAPTURE,
) -> Finished:
    """`should_stop` is polled for a reason to end it. `on_line` gets `stdout` or `stderr`, and a line."""
    started, pipe, nothing = time.monotonic(), subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(
        argv,
        cwd=folder,
        env=env,
        stdin=nothing if stdin is None else pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    )
    watchdog = subprocess.Popen(
        [*shell(_WATCHDOG), str(process.pid)],
        stdin=pipe,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
    )
    tails = {"stdout": bytearray(), "stderr": bytearray()}
    turn = threading.Lock()
    readers = [
        _thread(_drain, getattr(process, name), name, tails[name], keep, on_line, turn) for name in tails
    ]
    if stdin is not None:
        _thread(_feed, process.stdin, stdin)
    waiter, stopped = _thread(process.wait), None
    try:
        while not stopped:
            waiter.join(_POLL)
            if not waiter.is_alive():
                break
            stopped = should_stop()
    finally:
        seconds = time.monotonic() - started
        _end(process, waiter)
        watchdog.communicate(b"\n")
    for reader in readers:
        reader.join(_GRACE)  # A daemon that left the group may hold the pipe open for ever.
    stdout, stderr = (tail.decode(errors="replace") for tail in tails.values())
    return Finished(process.wait(), stdout, stderr, seconds, stopped)


def _thread(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def _feed(pipe: IO[bytes], text: str) -> None:
    with suppress(OSError), pipe:
        pipe.write(text.encode(errors="replace"))


def _drain(
    pipe: IO[bytes],
    name: str,
    tail: bytearray,
    keep: int,
    on_line: Callable[[str, str], None] | None,
    turn: threading.Lock,
) -> None:
    with pipe:
        while chunk := pipe.readline(_MAX_LINE) if on_line else os.read(pipe.fileno(), MAX_CAPTURE):
            tail += chunk
            del tail[:-keep]
            if on_line:
                with turn:
                    on_line(name, chunk.decode(errors="replace").rstrip("\r\n"))


def _end(process: "subprocess.Popen[bytes]", waiter: threading.Thread) -> None:
    if waiter.is_alive():
        import psutil

        # Agent clients start their tools in sessions of their own, beyond the group's reach.
        descendants: list[psutil.Process] = []
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
        _signal_group(process.pid, signal.SIGTERM)
        waiter.join(_GRACE)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
    _signal_group(process.pid, signal.SIGKILL)


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
