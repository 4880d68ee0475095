"""Fixtures that point a real agent client, from .tools/, at the scripted model."""

import ctypes
import fcntl
import socket
import struct
import sys

import pytest

from tests.support.model_server import ModelServer
from tests.support.tools import project_tool

_CLONE_NEWNET, _SIOCSIFFLAGS, _UP_LOOPBACK_RUNNING = 0x40000000, 0x8914, 0x49


@pytest.fixture
def loopback_only():
    """What `unshare -n` does, where it is allowed: the test and its children reach nothing but each other."""
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as outside:
        isolated = libc.unshare(_CLONE_NEWNET) == 0
        if isolated:
            with socket.socket() as probe:
                fcntl.ioctl(probe, _SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", _UP_LOOPBACK_RUNNING))
        yield
        assert not isolated or libc.setns(outside.fileno(), _CLONE_NEWNET) == 0


@pytest.fixture
def model(loopback_only):
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def claude(model, monkeypatch):
    project_tool("claude")
    settings = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return model
