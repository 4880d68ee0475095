"""Proving what a branch gained. Where it gained nothing, its changes to tests are its own business."""

from collections.abc import Iterator, Mapping

from gitgoal.audit.evidence import Audit
from gitgoal.audit.findings import MEASURED, RECORDED, Baseline
from gitgoal.model.comparison import compare
from gitgoal.model.finding import Finding
from gitgoal.model.goal import Goal
from gitgoal.model.proof import rejection
from gitgoal.model.state import GoalState
from gitgoal.model.suite import Suite
from gitgoal.proof.fresh import Measuring
from gitgoal.proof.steps import Gain, prove
from gitgoal.store.local import Start
from gitgoal.workspace.workspace import Workspace


def unearned(
    ws: Workspace,
    base: str,
    goal_at_base: Goal,
    state: GoalState,
    audit: Audit,
    baselines: Mapping[str, Baseline],
    measure: Measuring,
) -> Iterator[Finding]:
    gains = []
    for each in state.key_results:
        baseline, measurement = baselines.get(each.kr.id), audit.measurements.get(each.kr.id)
        known = baseline and baseline.basis in (MEASURED, RECORDED) and not baseline.outdated
        if (
            baseline
            and known
            and measurement
            and compare(each.kr, baseline.state.reading, each.reading) == "better"
        ):
            counts = baseline.state.tests
            gains.append(
                Gain(each.kr, measurement, baseline.state.reading, [Suite(counts, {})] if counts else [])
            )
    if gains and (
        why := rejection(prove(ws, goal_at_base, Start(commit=base), audit.snapshot, gains, measure))
    ):
        yield Finding(state.id, "unearned", why)
