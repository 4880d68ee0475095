"""An assessment or a comparison in the terminal and as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from gitgoal.audit.measure import Measurement
from gitgoal.model.state import GoalState
from gitgoal.model.text import inert, one_line
from gitgoal.model.values import tidy
from gitgoal.tracker.assess import Report
from gitgoal.views import judgement, review
from gitgoal.views.data import Json, event_json, goal_json, key_result_json, usage_json
from gitgoal.views.goal import headline, key_result_lines, mark
from gitgoal.views.ink import Ink, fit, pad, width

_TAIL = 8


def audited_lines(ink: Ink, state: GoalState, measurements: Mapping[str, Measurement]) -> list[str]:
    """Each key result, with the end of the output of any command that failed or gave no number."""
    lines: list[str] = []
    shown: set[str] = set()
    for each, line in zip(state.key_results, key_result_lines(ink, state.key_results), strict=True):
        lines.append(line + (ink("  claimed", "dim") if each.source == "claimed" else ""))
        lines += _tail(ink, measurements.get(each.kr.id), shown)
    return lines


def _tail(ink: Ink, measurement: Measurement | None, shown: set[str]) -> list[str]:
    failed = measurement and (measurement.result["exit"] or measurement.result["state"] == "unknown")
    if not measurement or not failed or measurement.output in shown:
        return []
    shown.add(measurement.output)
    tail = inert(measurement.output).expandtabs().splitlines()[-_TAIL:]
    # The bar also keeps a CI runner from taking a line that starts with `::` for a command.
    return [ink(f"    │ {fit(text, ink.columns - 6)}", "dim") for text in tail if text.strip()]


def text(ink: Ink, report: Report, cards: Sequence[review.Card]) -> list[str]:
    assessed = {each.state.id: each for each in report.assessments}
    lines = [ink(review.compared_with(report), "dim"), ""] if report.comparison else []
    for card in cards:
        assessment = assessed.get(card.state.id)
        measurements = assessment.audit.measurements if assessment else {}
        if card.pair:
            lines += _compared_lines(ink, card, measurements)
        else:
            lines += [headline(ink, card.state), *audited_lines(ink, card.state, measurements)]
        if assessment and (verdict := assessment.verdict) and not card.state.unmet:
            lines.append(f"  {'Completed' if verdict.met else 'Not completed'}: {one_line(verdict.reason)}")
        lines += [*(judgement.lines(ink, card.judgement) if card.judgement else ()), ""]
    for finding in report.findings:
        if finding.kind != "broken":
            label = ink(review.finding_label(finding), "red" if finding.fails else "yellow")
            lines.append(f"{label}: {finding.goal}: {one_line(finding.detail)}")
    summary = review.verdict(report, cards)
    return [*lines, ink(summary, "red") if report.failed else summary]


def _compared_lines(ink: Ink, card: review.Card, measurements: Mapping[str, Measurement]) -> Iterator[str]:
    tags = ["new"] if card.change == "new" else []
    tags += ["this branch's goal"] if card.serves else []
    progress = "" if card.change == "removed" else card.progress
    parts = (
        ink(card.state.id, "bold"),
        ink.status(card.state.status, card.status),
        progress,
        ink(", ".join(tags), "cyan"),
    )
    yield "  ".join(filter(None, parts))
    values = [
        (f"{row.before} → {row.after}" if row.before and row.moved else row.after)
        + (f" (target {one_line(str(row.now.kr.target))})" if row.now.kr.target else "")
        for row in card.rows
    ]
    names = [row.now.kr.id for row in card.rows]
    columns = [min(36, max(map(width, cells), default=0)) for cells in (names, values)]
    shown: set[str] = set()
    for row, name, value in zip(card.rows, names, values, strict=True):
        how = ", ".join(filter(None, (row.how, "" if row.moved else "unchanged")))
        cells = (pad(name, columns[0]), pad(value, columns[1]), ink(how, "dim"))
        yield f"  {mark(ink, row.now.state)} {'  '.join(cells)}".rstrip()
        yield from _tail(ink, measurements.get(name), shown)
    for label, said in card.remarks():
        yield f"  {label}: {said}"


def as_json(report: Report, cards: Sequence[review.Card], is_stale: Callable[[GoalState], bool]) -> Json:
    # Only a goal in the checkout can be stale.
    here = not (report.comparison and report.comparison.span.head)
    stale = {card.state.id for card in cards if here and card.change != "removed" and is_stale(card.state)}
    document: Json = {
        "goals": [_card_json(card, goal_json(card.state, card.state.id in stale)) for card in cards],
        "findings": [finding._asdict() for finding in report.findings],
        "failed": report.failed,
        "summary": review.verdict(report, cards),
    }
    if judged := [judgement.judgement_json(card.judgement) for card in cards if card.judgement]:
        document["judgements"] = judged
    if comparison := report.comparison:
        span = comparison.span
        document |= {"base": {"name": span.name, "commit": span.base}, "serves": comparison.serves}
    return document


def _card_json(card: review.Card, goal: Json) -> Json:
    if not card.pair:
        return goal
    for row, kr in zip(card.rows, goal["key_results"], strict=False):
        baseline = row.baseline
        basis = baseline.basis if baseline and row.before else None
        kr["before"] = key_result_json(baseline.state) if baseline and baseline.basis else None
        kr |= {"compared": basis, "comparison": row.how or None}
    before, progress = card.pair.before, card.progress_before
    return goal | {
        "new": card.change == "new",
        "removed": card.change == "removed",
        "before": before and {"status": before.status, "progress": progress and tidy(round(progress, 1))},
        "spent": usage_json(card.pair.spent),
        "notes": [event_json(event) for event in card.notes],
    }
