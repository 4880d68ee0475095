import pytest

from gitgoal.model.comparison import Reading, compare
from gitgoal.model.goal import KeyResult, Target

UP = KeyResult("k", "", Target(">=", 100), measure="m", tolerance=5)
DOWN = KeyResult("k", "", Target("<=", 10), measure="m", tolerance=10, relative_tolerance=True)
EXACT = KeyResult("k", "", Target("=", 7), measure="m")
CHECK = KeyResult("k", "", check="c")
STREAK = CHECK._replace(streak=3)
PASS, FAIL, UNKNOWN = Reading("satisfied"), Reading("unsatisfied"), Reading("unknown")


def reading(kr, given):
    if isinstance(given, Reading):
        return given
    met = kr.target.met_by(given) if kr.target else given >= kr.streak
    return Reading("satisfied" if met else "unsatisfied", given)


@pytest.mark.parametrize(
    ("kr", "before", "after", "expected"),
    [
        (UP, 50, 56, "better"),
        (UP, 50, 55, "same"),
        (UP, 50, 45, "same"),
        (UP, 50, 44, "worse"),
        (UP, 98, 100, "better"),
        (UP, 101, 99, "same"),
        (UP, 110, 90, "worse"),
        (UP, 110, 120, "better"),
        (UP, UNKNOWN, 1, "better"),
        (UP, 1, UNKNOWN, "worse"),
        (UP, UNKNOWN, UNKNOWN, "same"),
        (DOWN, 200, 181, "same"),
        (DOWN, 200, 179, "better"),
        (DOWN, 3, 99, "worse"),
        (EXACT, 10, 6, "better"),
        (EXACT, 6, 8, "same"),
        (EXACT, 0.1 + 0.2, 0.3, "same"),
        (CHECK, FAIL, PASS, "better"),
        (CHECK, PASS, FAIL, "worse"),
        (CHECK, FAIL, FAIL, "same"),
        (CHECK, PASS, PASS, "same"),
        (CHECK, UNKNOWN, FAIL, "same"),
        (CHECK, FAIL, UNKNOWN, "worse"),
        (STREAK, 1, 2, "better"),
        (STREAK, 2, 0, "worse"),
        (STREAK, 3, 4, "same"),
    ],
)
def test_better_worse_or_the_same(kr, before, after, expected):
    assert compare(kr, reading(kr, before), reading(kr, after)) == expected
