"""An assessment in the terminal and as JSON."""

from collections.abc import Mapping

from gitgoal.audit.measure import Measurement
from gitgoal.model.state import GoalState
from gitgoal.model.text import inert, one_line, plural
from gitgoal.tracker.assess import Report
from gitgoal.views.goal import headline, key_result_lines
from gitgoal.views.ink import Ink, fit

_TAIL = 8


def audited_lines(ink: Ink, state: GoalState, measurements: Mapping[str, Measurement]) -> list[str]:
    """Each key result, with the end of the output of any command that failed or gave no number."""
    lines, shown = [], set()
    for each, line in zip(state.key_results, key_result_lines(ink, state.key_results), strict=True):
        lines.append(line + (ink("  claimed", "dim") if each.source == "claimed" else ""))
        measurement = measurements.get(each.kr.id)
        failed = measurement and (measurement.result["exit"] or measurement.result["state"] == "unknown")
        if measurement and failed and measurement.output not in shown:
            shown.add(measurement.output)
            tail = inert(measurement.output).expandtabs().splitlines()[-_TAIL:]
            lines += [ink(f"      {fit(text, ink.columns - 6)}", "dim") for text in tail if text.strip()]
    return lines


def text(ink: Ink, report: Report) -> list[str]:
    lines = []
    for state, audit, verdict in report.assessments:
        lines += [headline(ink, state), *audited_lines(ink, state, audit.measurements)]
        if verdict and not state.unmet:
            lines.append(f"  {'Completed' if verdict.met else 'Not completed'}: {one_line(verdict.reason)}")
        lines.append("")
    for finding in report.findings:
        if finding.kind != "broken":
            label = ink(finding.kind, "red" if finding.fails else "yellow")
            lines.append(f"{label}: {finding.goal}: {one_line(finding.detail)}")
    failing = sum(finding.fails for finding in report.findings)
    if failing:
        return [*lines, ink(f"Failed: {plural(failing, 'finding')}.", "red")]
    if not report.assessments:
        return [*lines, "There is no open or guarded goal to assess."]
    on_the_way = sum(bool(each.state.unmet) for each in report.assessments)
    return [
        *lines,
        f"No findings. {plural(on_the_way, 'goal')} still on the way." if on_the_way else "No findings.",
    ]
