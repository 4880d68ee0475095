"""What `backfill` and `bisect` both ask of a goal."""

from collections.abc import Iterator, Sequence

from gitgoal.model.errors import GoalError
from gitgoal.model.event import Evidence, Result
from gitgoal.model.goal import KeyResult
from gitgoal.model.state import GoalState
from gitgoal.model.status import UNKNOWN
from gitgoal.workspace.workspace import Workspace

SETUP_HINT = (
    "Past commits get today's installed packages, and no build output or reports. "
    "If the commands need more, give --setup 'COMMAND', or set it for good: git config goal.setup 'COMMAND'"
)


def commands_of(ws: Workspace, state: GoalState, names: Sequence[str], action: str) -> list[KeyResult]:
    """The named key results, or else all that have a command."""
    ws.refuse_pinned_agent(action, state.id)
    goal = state.goal
    krs = list(dict.fromkeys(map(goal.key_result, names))) or [kr for kr in goal.key_results if kr.command]
    for kr in krs:
        if not kr.command:
            hint = (
                f"Give it one: git goal kr set {goal.id} {kr.id} --{'measure' if kr.target else 'check'} CMD"
            )
            raise GoalError(f"{kr.id} has no command to run on past commits", hint)
    if not krs:
        hint = f'Add a key result with one: git goal kr add {goal.id} "TEXT" --check CMD'
        raise GoalError(f"{goal.id} has no command to run on past commits", hint)
    return krs


def _results(state: GoalState, kr: KeyResult) -> Iterator[tuple[Evidence, Result]]:
    fingerprint = kr.fingerprint()
    for event in state.events:
        if not isinstance(event, Evidence):
            continue
        result = event.results.get(kr.id, {})
        known = result.get("state") != UNKNOWN and ("exit" if kr.check else "value") in result
        if known and result.get("hash") == fingerprint:
            yield event, result


def recorded_results(state: GoalState, kr: KeyResult) -> dict[str, Result]:
    """By commit, what today's command gave on exactly that commit's code. Oldest first."""
    found = sorted(_results(state, kr), key=lambda pair: pair[0].at)
    return {event.commit: result for event, result in found if event.commit and not event.dirty}


def passes_in_checkout(state: GoalState, kr: KeyResult, tree: str) -> bool:
    """Whether an audit in a real checkout saw the check pass on this very code."""
    return any(
        result.get("exit") == 0 and event.tree == tree and not event.backfill
        for event, result in _results(state, kr)
    )
