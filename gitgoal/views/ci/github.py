"""An assessment as GitHub Actions annotations."""

from collections.abc import Sequence

from gitgoal.audit.report import Report
from gitgoal.model.text import one_line
from gitgoal.views import review
from gitgoal.views.ci.log import annotation


def annotations(report: Report, cards: Sequence[review.Card]) -> list[str]:
    lines = [
        annotation(
            "error" if each.fails else "notice" if each.kind == "changed" else "warning",
            one_line(each.detail),
            file=each.file or report.paths.get(each.goal),
            line=each.line,
            title=f"{review.finding_label(each)}: {each.goal}",
        )
        for each in report.findings
    ]
    return lines + [
        annotation(
            "warning",
            f"{row.now.kr.id}: {row.how}",
            file=report.paths.get(card.state.id),
            title=f"base not measured: {card.state.id}",
        )
        for card, row in review.not_measured_at_base(report, cards)
    ]
