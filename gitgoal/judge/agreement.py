"""Asking the judge whether the evidence bears out an agent's claims."""

from collections.abc import Sequence

from gitgoal.clients.adapter import Adapter
from gitgoal.judge import material
from gitgoal.judge.call import Model, why_failed
from gitgoal.judge.proposals import sentence
from gitgoal.model.errors import GoalError
from gitgoal.model.state import GoalState
from gitgoal.workspace.workspace import Judge, Workspace


def agreement(ws: Workspace, adapter: Adapter | None = None) -> Judge:
    """For `Workspace.judge`. With no `adapter` and no `goal.judge`, it asks nobody and never objects."""

    def objection(state: GoalState, evidence: Sequence[str]) -> str | None:
        if not (adapter or ws.repo.settings.get("goal.judge", "").strip()):
            return None
        try:
            parts = {"goal": material.goal_facts(state), "evidence": material.evidence(ws.repo, evidence)}
            said = Model(ws, adapter).ask(material.AGREEMENT, material.sections(parts), "agree").said
        except (GoalError, OSError) as error:
            ws.warnings.append(
                f"the judge failed, so it did not check the agent's claims: {why_failed(error)}"
            )
            return None
        return None if said["agree"] else sentence(said.get("reason"), 300) or "it gave no reason"

    return objection
