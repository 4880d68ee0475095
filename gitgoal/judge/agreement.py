"""Asking the judge whether the evidence bears out an agent's claims."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitgoal.judge import material
from gitgoal.judge.call import Model, why_failed
from gitgoal.judge.proposals import sentence
from gitgoal.measure.auditor import Interrupted
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.workspace.workspace import Workspace


class Agreement(NamedTuple):
    evidence: Sequence[str]
    """What the judge was shown."""
    objection: str | None = None
    failure: str | None = None
    """Why there is no answer."""


def ask_agreement(
    ws: Workspace, state: GoalState, evidence: Sequence[str], should_stop: Callable[[], str | None]
) -> Agreement:
    """Do not hold the lock: it may take minutes."""
    try:
        parts = {"goal": material.goal_facts(state), "evidence": material.evidence(ws.repo, evidence)}
        said = (
            Model(ws, state.goal).ask(material.AGREEMENT, material.sections(parts), "agree", should_stop).said
        )
    except (GoalError, OSError) as error:
        if stopped := should_stop():
            raise Interrupted(stopped) from None
        return Agreement(evidence, failure=why_failed(error))
    return Agreement(
        evidence, None if said["agree"] else sentence(said.get("reason"), 300) or "it gave no reason"
    )
