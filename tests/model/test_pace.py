import pytest

from gitgoal.model.pace import pace_of, span_of
from gitgoal.model.values import DAY, parse_time
from tests.support.summaries import summary

TEN_DAYS = {"start": "2027-01-01", "due": "2027-01-10"}
START = parse_time("2027-01-01")


@pytest.mark.parametrize(
    ("progress", "health"),
    [(90, "on_track"), (40, "on_track"), (39, "at_risk"), (25, "at_risk"), (24, "off_track")],
)
def test_half_way_through_the_time(progress, health):
    pace = pace_of(summary(progress=progress, weakest="cov", **TEN_DAYS), START + 5 * DAY)
    assert (pace.health, pace.expected, pace.weakest) == (health, 50, "cov")


def test_the_due_day_itself_is_still_in_time():
    goal = summary(progress=99, **TEN_DAYS)
    assert pace_of(goal, parse_time("2027-01-10T23:59")).health == "on_track"
    assert pace_of(goal, parse_time("2027-01-11")) == ("off_track", 100, None, True)


def test_a_satisfied_goal_is_never_overdue():
    assert pace_of(summary(progress=100, **TEN_DAYS), START + 99 * DAY) == ("on_track", 100, None, False)


def test_nothing_is_expected_before_the_start():
    assert pace_of(summary(**TEN_DAYS), START - 30 * DAY) == ("on_track", 0, None, False)


def test_without_a_start_the_time_runs_from_creation():
    assert span_of(summary(created=START + 8 * DAY, due="2027-01-10")).expected(START + 9 * DAY) == 50


def test_a_goal_that_starts_after_it_is_due():
    assert pace_of(summary(start="2027-02-01", due="2027-01-10"), START + 20 * DAY).overdue


@pytest.mark.parametrize("fields", [{"start": "2027-01-01"}, {"status": "closed", **TEN_DAYS}])
def test_an_ended_goal_or_one_without_a_due_date_has_no_pace(fields):
    assert pace_of(summary(**fields), START) is None
