import pytest

from tests.support.calculator import FILES, TEST, calculator, steps


@pytest.fixture
def calc(repo, client):
    calculator(repo, "pytest -q")
    client.hook("start", source="startup")
    repo.goal("link", "make-it")
    client.prompt()
    return repo


def test_the_agent_hears_of_a_changed_test_and_then_why_it_is_sent_back(calc, client):
    calc.write(TEST, FILES[TEST].replace("== 3", "== 4"))
    assert f"You changed {TEST}" in client.context("stop")
    calc.write(TEST, FILES[TEST].replace("== 3", "== 2"))
    assert f"does not hold without the changes to {TEST}" in client.context("stop")
    calc.write(TEST, FILES[TEST])
    calc.write("calc.py", FILES["calc.py"].replace("// 3", "// 2 + 0"))
    assert not client.held()
    assert set(steps(calc).values()) == {"passed"}


def test_a_test_that_the_source_skips_in_the_first_turn_has_not_passed(calc, client):
    calc.write("calc.py", FILES["calc.py"].replace("return n // 3", "__import__('pytest').skip()"))
    assert "is skipped now" in client.context("stop")


def test_a_change_that_follows_an_acceptance_is_still_the_agents(calc, client):
    calc.goal("resume", "--accept")
    calc.write(TEST, FILES[TEST].replace("== 3", "== 2"))
    assert client.held()
