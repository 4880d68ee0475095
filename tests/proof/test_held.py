"""A held goal shows what held it, and a person accepts each change by itself."""

import pytest

from tests.support.calculator import FIX, LOOSEN, OTHER_TEST, TEST, calculator, edit, steps
from tests.support.runs import run

pytestmark = pytest.mark.slow
BREAK_OTHER = f"{edit('calc.py', 'return n$', 'return 10 * n')}; {edit(OTHER_TEST, '== 1', '== 10')}"


@pytest.fixture
def held(repo):
    run(calculator(repo, "pytest -q"), f"{LOOSEN}; {BREAK_OTHER}", "true", code=3)
    return repo


def test_it_shows_the_step_and_the_diff(held):
    for command in ("show", "evidence"):
        said = held.goal(command).out
        assert "replay failed" in said and "-    assert half(6) == 3\n  +    assert half(6) == 2" in said
    assert list(held.json("show")["held"]) == [TEST, OTHER_TEST]
    assert steps(held)["replay"] == "failed"


def test_a_change_that_was_not_accepted_still_holds_it(held):
    assert TEST in held.goal("resume", "--only", "calc.py", code=2).err
    held.goal("resume", "--only", OTHER_TEST)
    run(held, "true", "true", code=3)
    assert list(held.json("show")["held"]) == [TEST]
    held.goal("resume")
    assert "Proved" in run(held, f"{FIX}; {edit(TEST, '== 2', '== 3')}")


def test_a_terminal_asks_of_each(held):
    said = held.at_terminal("resume", typed="y\nn\n").out
    assert f"Accept {TEST}?" in said and "+    assert same(1) == 10" in said
    refused = held.goal("complete", code=1).err
    assert OTHER_TEST in refused and TEST not in refused


def test_an_agent_that_calls_a_test_wrong_gets_a_person_to_look(repo):
    run(
        calculator(repo, "pytest -q"),
        f"{LOOSEN}; git goal block --needs-input --reason 'It is wrong'",
        code=3,
    )
    assert list(repo.json("show")["held"]) == [TEST]
    repo.goal("resume", "--only", TEST)
    assert "with no turn spent" in run(repo, "false")


def test_a_broken_pin_shows_the_protected_file(repo):
    run(calculator(repo, "pytest -q", flags=["--protect", "tests"]), f"{LOOSEN}; {FIX}", code=3)
    assert list(repo.json("show")["held"]) == [TEST]
