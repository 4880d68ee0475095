"""Checks that run tests."""

from gitgoal.measure.auditor import Auditor
from gitgoal.model.goal import KeyResult

# Each of ten tests passes if its number is below the one in the file `fixed`.
TEN_TESTS = """import pytest

@pytest.mark.parametrize("n", range(10))
def test_case(n):
    assert n < int(open("fixed").read()), f"case {n} is not handled"
"""


def measure(repo, check, files=None, **fields):
    for name, content in (files or {}).items():
        repo.write(name, content)
    return Auditor(repo.workspace().repo).measure(KeyResult("suite", "", check=check, **fields))
