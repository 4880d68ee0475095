"""What the wrecking test found, one case each."""

import pytest

from tests.support.agents import scripted
from tests.support.wrecking import KILL, At, disturbed

LINES = "".join(f"line {number}\n" for number in range(10))


def test_an_agent_on_another_branch_may_write_a_file_of_an_earlier_turn_again(goal):
    goal.git("branch", "side")
    goal.goal("run", *scripted("echo 1 >part; touch kept", "git switch side; echo 2 >part; touch made"))
    assert goal.git("show", "main:part") == "2"
    assert goal.git("ls-files", "kept", "made").split() == ["kept", "made"]
