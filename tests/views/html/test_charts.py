from hypothesis import given
from hypothesis import strategies as st

from gitgoal.model.event import Evidence, Progress
from gitgoal.model.goal import Goal, KeyResult, Target
from gitgoal.model.pace import Span
from gitgoal.model.state import project
from gitgoal.model.values import DAY
from gitgoal.views.html.charts import chart

TEN_DAYS = Span(0, 10 * DAY)
COUNTED = KeyResult("k", "Pages", Target(">=", 100))
MEASURED = KeyResult("k", "Latency", Target("<=", 0), measure="bench")


def claim(day, value):
    return Progress(at=day * DAY, values={"k": value})


def audit(kr, day, backfill=False, **result):
    results = {"k": {"hash": kr.fingerprint(), "exit": 0, **result}}
    return Evidence(at=day * DAY, results=results, backfill=backfill)


def drawn(kr, events, span=TEN_DAYS):
    state = project(Goal("g", "G", key_results=(kr,)), events)
    return chart(state, state.key_results[0], span, 5 * DAY)


def test_values_target_pace_and_today_are_where_they_belong():
    drawing = drawn(COUNTED, [claim(1, 20), claim(4, 50)])
    assert drawing.line == [(10, 80), (40, 50)]
    assert (drawing.target.at, drawing.pace, drawing.today) == (0, (0, 100, 100, 0), 50)
    assert [date.label for date in drawing.dates] == ["1 Jan", "6 Jan", "10 Jan"]


def test_no_pace_line_without_a_due_date_or_for_a_guard_rail():
    assert drawn(COUNTED, [claim(1, 20)], None).pace is None
    assert drawn(COUNTED._replace(start=100), [claim(1, 20)]).pace is None


def test_backfilled_readings_take_their_place_in_time_but_do_not_move_the_pace_line():
    drawing = drawn(MEASURED, [audit(MEASURED, 2, True, value=80), audit(MEASURED, 1, True, value=100)])
    assert (drawing.line, drawing.pace) == ([(10, 0), (20, 20)], None)
    drawing = drawn(MEASURED, [audit(MEASURED, 1, True, value=100), audit(MEASURED, 3, value=50)])
    assert drawing.pace == (0, 50, 100, 100)


def test_a_claim_beside_a_command_is_a_dot_but_not_part_of_the_line():
    drawing = drawn(MEASURED, [audit(MEASURED, 1, value=100), claim(2, 0)])
    assert ([dot.style for dot in drawing.dots], drawing.line) == (["measured", "claimed"], [(10, 0)])


def test_a_check_is_a_row_of_passes_and_failures():
    check = KeyResult("k", "Suite", check="pytest")
    drawing = drawn(check, [audit(check, 1, exit=1), audit(check, 2)])
    assert [(dot.x, dot.style) for dot in drawing.dots] == [(10, "failed"), (20, "passed")]


def test_thousands_of_readings_are_thinned_and_keep_their_spike():
    drawing = drawn(COUNTED, [claim(n / 500, 100 if n == 1234 else n % 7) for n in range(5000)])
    assert len(drawing.line) < 400
    assert min(y for _, y in drawing.line) == 0


numbers = st.floats(-1e300, 1e300)


@given(st.lists(numbers, min_size=1, max_size=4), numbers)
def test_any_values_stay_inside_the_plot(values, target):
    drawing = drawn(COUNTED._replace(target=Target("=", target)), [claim(1, value) for value in values], None)
    assert all(0 <= y <= 100 for y in [drawing.target.at, *(dot.y for dot in drawing.dots)])
    assert 2 <= len(drawing.levels) <= 7
