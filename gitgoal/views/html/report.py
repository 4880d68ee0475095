"""A report as one HTML file that runs nothing and fetches nothing."""

from gitgoal.views.html.templating import environment
from gitgoal.views.report import Report


def render(report: Report) -> str:
    return environment().get_template("report.html").render(report=report)
