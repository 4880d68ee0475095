"""A reader who leaves or lags changes neither the work of a command nor its exit code."""

import io
import os
import sys
from select import select
from typing import Any, TextIO


class _Outlet(io.FileIO):
    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            # Node leaves its pipes non-blocking, and a full one then takes nothing.
            while (written := super().write(data)) is None:
                select([], [self], [])
        except OSError as error:
            self.failure = None if isinstance(error, BrokenPipeError | ConnectionResetError) else error
            return len(data)
        return written


def _steady(stream: TextIO | None, original: TextIO | None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors="replace")
    if stream is not original or not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="replace")
        return stream
    buffer = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    eager = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, "replace", line_buffering=eager)


def steady_streams() -> None:
    sys.stdout, sys.stderr = _steady(sys.stdout, sys.__stdout__), _steady(sys.stderr, sys.__stderr__)


def lost_output() -> OSError | None:
    """Why some of stdout was not written, unless it is that its reader had enough."""
    sys.stdout.flush()
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return outlet.failure if isinstance(outlet, _Outlet) else None
