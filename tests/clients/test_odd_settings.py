"""A client's settings that we cannot read grant nothing, and are left for the client to complain of."""

from pathlib import Path

import pytest

from gitgoal import clients
from gitgoal.clients.adapter import Request
from gitgoal.clients.choosing import adapter_of
from tests.support.sandbox import Sandbox

FILES = (
    ".claude.json",
    ".claude/settings.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".gemini/projects.json",
    ".gemini/extensions/extension-enablement.json",
)
SHAPES = [
    b"\xff{",
    "[]",
    '{"projects": [], "permissions": null, "security": 1, "policyPaths": 2, "/": []}',
    '{"permissions": {"deny": [1], "allow": 2}}',
    "projects = 1\nhooks = []\n",
]


@pytest.mark.parametrize("content", SHAPES)
@pytest.mark.parametrize("name", clients.names())
def test_a_launch_in_a_worktree_is_as_it_would_be_without_them(tmp_path, name, content):
    scratch = tmp_path / "scratch"
    request = Request(
        "Go", "", "edit", [], [], None, str(scratch), f"{tmp_path}/run", {}, f"{tmp_path}/mine", []
    )

    def launch():
        return adapter_of(name).launch(request), {path: path.read_text() for path in scratch.glob("*.*")}

    without = launch()
    for file in FILES:
        Sandbox(Path.home()).write(file, content)
    assert launch() == without
