import pytest

from gitgoal.measure.figure import Unreadable
from gitgoal.measure.numbers import read_number


@pytest.mark.parametrize(
    ("output", "number"),
    [
        ("3 files\n87\n\n  \n", 87),
        ("TOTAL 87.5%", 87.5),
        ("\x1b[32m42\x1b[0m\r\n", 42),
        ("10%\r55%\r100%", 100),
        ("1,234,567 bytes", 1234567),
        ("delta: -3", -3),
        ("−0.5", -0.5),
        ("1.5e-3", 0.0015),
        ("p95 in utf-8: 120ms", 120),
        ("９５％", 95),
        ("$1,200.50", 1200.5),
        ("Errors: 12.", 12),
        ("-$5", -5),
    ],
)
def test_the_only_number_on_the_last_line(output, number):
    assert read_number(output, None).value == number


@pytest.mark.parametrize(
    "output",
    [
        "",
        "5\ndone",
        "3 of 4",
        "3/4",
        "NaN",
        "1 inf",
        "87,5",
        "0,125",
        "1.2.3",
        "1e999",
        "1:30",
        "0x1F",
        "2027-01-02",
        "1 200",
    ],
)
def test_none_several_or_an_unclear_one_is_refused_without_quoting_it(output):
    with pytest.raises(Unreadable) as refused:
        read_number(output, None)
    assert len(output) < 4 or output not in refused.value.message


def test_a_pattern_must_find_one_value():
    assert read_number("a\nTOTAL 120 8 93%\nb 1", r"^TOTAL.* (\d+)%$").value == 93
    assert read_number("n=2\nn=2", r"n=(\d+)").value == 2
    for output in ("n=1\nn=2", "nothing"):
        with pytest.raises(Unreadable):
            read_number(output, r"n=(\d+)")


def test_a_pattern_that_catches_words_says_so():
    with pytest.raises(Unreadable, match="not a number"):
        read_number("n=many", r"n=(\S+)")
