"""Lines that 0.1.0 read in its own way, and that now look like something newer."""

import pytest

from gitgoal.store.markdown.goal_file import parse_goal


def key_result(*lines):
    text = "Do it.\n\n## Key results\n\n- It\n" + "".join(f"  - {line}\n" for line in lines)
    return parse_goal("it", text.encode()).key_results[0]


@pytest.mark.parametrize(
    ("start", "target", "read"),
    [
        ("0", "20% lower", (">=", 20, "% lower")),
        ("5% lower", "20% lower", (">=", 20, "% lower")),
        ("1", "2x faster", (">=", 2, "x faster")),
        ("1 s", "2x faster", ("<=", 0.5, "s")),
        ("200", "20% lower", ("<=", 160, "")),
    ],
)
def test_a_target_that_counts_the_gain_is_not_relative(start, target, read):
    assert key_result(f"from: {start}", f"target: {target}").target[:3] == read


def test_a_folder_of_reports_beside_a_measure_is_a_note():
    assert key_result("target: <= 3", "measure: `echo 1`", "Report: docs/").report is None


def test_a_report_outside_the_repository_is_a_note():
    assert key_result("check: `true`", "report: /tmp/a.xml").report is None
