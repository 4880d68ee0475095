"""`assess`: audit goals, and say what should fail a job."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitgoal.audit.measure import Auditor, Watcher
from gitgoal.model.completion import Verdict
from gitgoal.model.finding import Finding
from gitgoal.model.goal import OPEN
from gitgoal.model.scoring import UNKNOWN
from gitgoal.model.state import GoalState
from gitgoal.tracker.audits import Audit, add_audit, add_completion, judge_completion, keep_locally
from gitgoal.tracker.change import Change
from gitgoal.tracker.finish import audit_as_caller, reload_unchanged
from gitgoal.tracker.resolve import current
from gitgoal.tracker.workspace import Workspace


class Assessment(NamedTuple):
    state: GoalState
    """With the fresh audit, recorded or not."""
    audit: Audit
    verdict: Verdict | None
    """What the completion rule said, where it was asked."""


class Report(NamedTuple):
    assessments: list[Assessment]
    findings: list[Finding]

    @property
    def failed(self) -> bool:
        return any(finding.fails for finding in self.findings)


def goals_to_assess(ws: Workspace, names: Sequence[str]) -> list[GoalState]:
    """The named goals, or else every open goal and every completed one that is guarded."""
    if names or ws.caller.run:
        return list({state.id: state for state in (current(ws, name) for name in names or ["."])}.values())
    index = ws.index()
    ws.report(index.problems)
    states = (ws.load(h.path) for h in index.headers.values() if h.status in (*OPEN, "completed"))
    return [state for state in states if state.open or state.goal.guard]


def assess(
    ws: Workspace,
    names: Sequence[str] = (),
    *,
    record: bool = False,
    strict: bool = False,
    watcher: Watcher | None = None,
) -> Report:
    states = goals_to_assess(ws, names)
    auditor = Auditor(ws.repo.root, watcher=watcher)
    auditor.expect(state.goal for state in states)
    assessments = []
    for state in states:
        audit = audit_as_caller(ws, state, auditor)
        if record:
            assessments.append(record_audit(ws, state, audit))
        else:
            assessments.append(Assessment(add_audit(ws, Change(ws, state), state, audit)[1], audit, None))
    findings = [Finding(problem.file, "broken", str(problem)) for problem in ws.problems]
    findings += [finding for each in assessments for finding in _findings(each.state, strict)]
    return Report(assessments, findings)


def record_audit(ws: Workspace, state: GoalState, audit: Audit, *, may_complete: bool = True) -> Assessment:
    """Commit the evidence, and complete the goal if the rule allows that unasked."""
    with ws.lock():
        state = reload_unchanged(ws, state)
        change = Change(ws, state)
        event, audited = add_audit(ws, change, state, audit)
        keep_locally(ws, audit, event)
        asked = state.open and may_complete and not ws.caller.run
        verdict = judge_completion(ws, audited, audit.snapshot) if asked else None
        if verdict and verdict.met:
            add_completion(ws, change, audited, verdict.reason)
            change.save(state.id, f"complete {state.id}")
            return Assessment(ws.reload(state), audit, verdict)
        change.save(state.id, f"record evidence for {state.id}")
        return Assessment(audited, audit, verdict)


def _findings(state: GoalState, strict: bool) -> Iterator[Finding]:
    guarded = state.goal.guard and state.status == "completed"
    for each in state.unmet:
        kind = "unknown" if each.state == UNKNOWN else "guard" if guarded else "unmet" if strict else None
        if kind:
            yield Finding(state.id, kind, f"{each.kr.id}: {each.reason}", kr=each.kr.id)
