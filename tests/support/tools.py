"""The outside programs that tests drive. A missing one skips its tests, except in CI."""

import os
import shutil

import pytest

from tests.support.sandbox import PROJECT

_IN_CI = bool(os.environ.get("CI"))
_MACHINE_PATH = os.environ.get("PATH", os.defpath)
_OURS = os.pathsep.join(str(PROJECT / ".tools" / folder) for folder in ("node_modules/.bin", "conda/bin"))


def _require(name, path, remedy):
    found = shutil.which(name, path=path)
    if not found:
        (pytest.fail if _IN_CI else pytest.skip)(f"{name} is not installed: {remedy}")
    link = os.path.join(os.environ["PATH"].split(os.pathsep)[0], name)
    if not os.path.lexists(link):
        os.symlink(os.path.realpath(found), link)
    return found


def system_tool(name):
    """Put one of the machine's programs, such as tmux, on the sealed PATH."""
    return _require(name, _MACHINE_PATH, ".ci/run lists the packages")


def project_tool(name):
    """Put a program from .tools/ on the sealed PATH. Agent clients only ever come from there."""
    system_tool("node")
    return _require(name, _OURS, "`make tools` needs Node, and .ci/run installs the rest")
