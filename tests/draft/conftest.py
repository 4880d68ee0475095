import pytest

from tests.support.drafts import CALC


@pytest.fixture
def calc(repo):
    repo.commit("Add a calculator", {"calc.py": CALC, "tests/test_add.py": "def test_add():\n    pass\n"})
    return repo
