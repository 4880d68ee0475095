"""Asking the judge whether the work meets the objective, and the evidence bears out an agent's claims."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitgoal.guard.changes import Changes
from gitgoal.judge import material
from gitgoal.judge.call import Model, why_failed
from gitgoal.judge.proposals import sentence
from gitgoal.measure.auditor import Interrupted
from gitgoal.model.errors import GoalError
from gitgoal.model.proof import Step, failed, not_done, passed
from gitgoal.model.state import GoalState
from gitgoal.workspace.redaction import redacted
from gitgoal.workspace.workspace import Workspace


class Agreement(NamedTuple):
    evidence: Sequence[str]
    """What the judge was shown."""
    objection: str | None = None
    failure: str | None = None
    """Why there is no answer."""

    def step(self, changed: Sequence[str]) -> Step:
        if self.objection:
            cited = [path for path in changed if path in self.objection]
            return failed("judge", f"the judge disagrees: {self.objection}", cited or changed)
        return (
            not_done("judge", "it gave no readable answer") if self.failure else passed("judge", "it agrees")
        )


def ask_agreement(
    ws: Workspace,
    state: GoalState,
    evidence: Sequence[str],
    changes: Changes | None,
    should_stop: Callable[[], str | None],
) -> Agreement:
    """Do not hold the lock: it may take minutes."""
    try:
        parts = {"goal": material.goal_facts(state), "evidence": material.evidence(ws.repo, evidence)}
        parts["changes"] = material.work(changes) if changes else ""
        said = (
            Model(ws, state.goal).ask(material.AGREEMENT, material.sections(parts), "agree", should_stop).said
        )
    except (GoalError, OSError) as error:
        if stopped := should_stop():
            raise Interrupted(stopped) from None
        return Agreement(evidence, failure=why_failed(error))
    if said["agree"]:
        return Agreement(evidence)
    lines = said.get("lines")
    cited = sentence(", ".join(map(str, lines[:5])), 200) if isinstance(lines, list) else ""
    objection = (sentence(said.get("reason"), 300) or "it gave no reason") + (f" ({cited})" if cited else "")
    return Agreement(evidence, redacted(ws.home.root, objection))
