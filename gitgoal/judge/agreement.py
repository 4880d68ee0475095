"""Asking the judge whether the evidence bears out an agent's claims."""

from collections.abc import Sequence

from gitgoal.judge import material
from gitgoal.judge.call import Model, has_judge, why_failed
from gitgoal.judge.proposals import sentence
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.workspace.workspace import Workspace


def objection(ws: Workspace, state: GoalState, evidence: Sequence[str]) -> str | None:
    """Why the judge disagrees. None also where no judge is set."""
    if not has_judge(ws):
        return None
    try:
        parts = {"goal": material.goal_facts(state), "evidence": material.evidence(ws.repo, evidence)}
        said = Model(ws).ask(material.AGREEMENT, material.sections(parts), "agree").said
    except (GoalError, OSError) as error:
        ws.warnings.append(f"the judge failed, so it did not check the agent's claims: {why_failed(error)}")
        return None
    return None if said["agree"] else sentence(said.get("reason"), 300) or "it gave no reason"
