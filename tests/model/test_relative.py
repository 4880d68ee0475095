import pytest

from gitgoal.model.errors import BadValue
from gitgoal.model.relative import parse_relative


@pytest.mark.parametrize(("start", "words"), [(99.994, "0.001% lower"), (1234.4, "0.005% higher")])
def test_rounding_never_lets_the_start_meet_the_target(start, words):
    assert not parse_relative(words).target(start, "").met_by(start)


@pytest.mark.parametrize("unit", ["%", "kB"])
def test_a_coverage_or_a_size_cannot_be_faster(unit):
    with pytest.raises(BadValue, match="is no speed"):
        parse_relative("2x faster").target(50, unit)


def test_a_rate_of_bytes_can():
    assert str(parse_relative("2x faster").target(50, "MB/s")) == ">= 100 MB/s"
