import pytest

from gitgoal.measure.runners.cases import named
from gitgoal.proof.lost_tests import lost_tests

OUTCOMES = {"+": "passed", "-": "failed", "?": "skipped"}


@pytest.mark.parametrize(
    ("runs", "lost"),
    [
        (["+a -b", "+a +b"], None),
        (["+a -b", "+a +c"], None),
        (["+a -b", "+a -c", "+a +c"], None),
        (["+a -b", "-file", "+a +b"], None),
        (["+a -b", "+a -b -c", "+a -b -d", "+a +b +d"], None),
        (["+a -b ?c", "+a +b ?c"], None),
        (["+a -b", "+a"], "b ran before, and is gone now"),
        (["+a -b", "+a ?b +c"], "b ran before, and is skipped now"),
        (["+a -b", "+a -b -c -d", "+a +b +c"], "d ran before, and is gone now"),
    ],
)
def test_a_test_may_be_renamed_at_any_time_but_not_dropped(runs, lost):
    *earlier, now = (named((each[1:], OUTCOMES[each[0]], "") for each in run.split()) for run in runs)
    assert lost_tests(earlier, now, (), rewritten=False) == lost
