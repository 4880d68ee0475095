"""An assessment as a pull request comment or a job summary. It holds no command's output."""

from collections.abc import Container, Iterable, Iterator, Sequence

from gitgoal.audit.report import Report
from gitgoal.model.finding import Finding
from gitgoal.model.status import SATISFIED, UNKNOWN
from gitgoal.model.text import plural
from gitgoal.views import review
from gitgoal.views.markdown.escaping import code_span, escape, with_code
from gitgoal.views.terminal import judgement
from gitgoal.views.terminal.ink import Ink

# GitHub refuses a comment of over 65,536 characters.
_FINDINGS_BYTES, _GOALS_BYTES, _QUIET_BYTES = 20_000, 30_000, 8_000
_ROWS = 30


def markdown(report: Report, cards: Sequence[review.Card]) -> list[str]:
    verdict = review.verdict(report, cards)
    headline, _, rest = verdict.partition(". ")
    served = next((card.state for card in cards if card.serves), None)
    serves = f"This branch serves **{escape(served.goal.title, 120)}**." if served else ""
    headline = headline[0].lower() + headline[1:].rstrip(".").replace(":", ",")
    icon = "❌" if report.failed else "⚠️" if review.not_measured_at_base(report, cards) else "✅"
    lines = [f"### {icon} Goals: {headline}"]
    if context := " ".join(filter(None, (serves, rest, escape(review.compared_with(report))))):
        lines += ["", context]
    if report.findings:
        lines += ["", *_within([[_finding(each)] for each in report.findings], _FINDINGS_BYTES, "finding")]
    flagged = {each.goal for each in report.findings}
    quiet = {card.state.id: card for card in cards if not card.eventful and card.state.id not in flagged}
    shown = [card for card in cards if card.state.id not in quiet]
    shown.sort(key=lambda card: (not card.serves, card.state.id not in flagged))
    failing = {(each.goal, each.kr) for each in report.findings if each.fails}
    lines += _within([list(_card(card, failing)) for card in shown], _GOALS_BYTES, "goal")
    if quiet:
        lines += ["", f"<details><summary>{plural(len(quiet), 'goal')} did not move</summary>"]
        lines += [
            *_within([list(_card(card, failing)) for card in quiet.values()], _QUIET_BYTES, "goal"),
            "",
            "</details>",
        ]
    return lines


def _within(blocks: list[list[str]], room: int, noun: str) -> Iterable[str]:
    for count, block in enumerate(blocks):
        room -= sum(len(line.encode()) + 1 for line in block)
        if room < 0:
            yield from ["", f"…and {plural(len(blocks) - count, f'more {noun}')}, which the job's log shows."]
            return
        yield from block


def _finding(finding: Finding) -> str:
    icon = "❌" if finding.fails else "ℹ️" if finding.kind == "changed" else "⚠️"
    detail = with_code(finding.detail, 600)
    goal = "" if finding.kind == "broken" else f" in {code_span(finding.goal)}"
    return f"- {icon} **{review.finding_label(finding)}**{goal}: {detail}"


def _card(card: review.Card, failing: Container[tuple[str, str | None]]) -> Iterator[str]:
    facts = [code_span(card.state.id), "new" if card.change == "new" else "", escape(card.status)]
    facts.append("" if card.change == "removed" else card.progress)
    yield from ["", " · ".join(filter(None, [f"**{escape(card.state.goal.title, 120)}**", *facts]))]
    if card.rows:
        compared = bool(card.pair and card.pair.before)
        heads = ["", "Key result", *(["Base"] if compared else []), "Now", "Target", "Source"]
        yield from ["", f"| {' | '.join(heads)} |", f"|{'---|' * len(heads)}"]
        for row in card.rows[:_ROWS]:
            now, kr = row.now, row.now.kr
            icon = "✅" if now.state == SATISFIED else "❓" if now.state == UNKNOWN else "⬜"
            icon = "❌" if (card.state.id, kr.id) in failing else icon
            after = f"**{escape(row.after)}**" if row.before and row.moved else escape(row.after)
            target = escape(str(kr.target or ""), 60)
            cells = [
                icon,
                with_code(kr.text, 120),
                *([escape(row.before) or "–"] if compared else []),
                after,
                target,
            ]
            yield f"| {' | '.join(cells)} | {escape(row.how)} |"
        if len(card.rows) > _ROWS:
            yield f"| | …and {len(card.rows) - _ROWS:,} more |"
    if remarks := card.remarks():
        yield from ["", *(f"- {label}: {escape(said)}" for label, said in remarks)]
    if card.judgement:
        yield from [
            "",
            "> 🤖 "
            + "<br>".join(escape(line, 700) for line in judgement.lines(Ink(columns=10_000), card.judgement)),
        ]
