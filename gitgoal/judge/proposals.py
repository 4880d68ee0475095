"""What the judge proposes, each item accepted or refused on its own."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitgoal.judge.call import JUDGE
from gitgoal.judge.material import AT_SIGN
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Drift, Progress
from gitgoal.model.record import replace
from gitgoal.model.secrets import without_secrets
from gitgoal.model.state import GoalState
from gitgoal.model.status import ENDED, SATISFIED
from gitgoal.model.text import clip, one_line
from gitgoal.model.values import parse_percent, tidy
from gitgoal.store.markdown.fields import in_unit
from gitgoal.workspace import references
from gitgoal.workspace.change import Change
from gitgoal.workspace.workspace import Workspace

_MAX_VALUES, _MAX_REFERENCES = 30, 10


class Item(NamedTuple):
    kind: str
    """`value`, `pct`, `note` or `drift`."""
    text: str
    refused: str | None = None
    """Why it was not accepted."""


def sentence(value: Any, limit: int = 500) -> str:
    """A model's words, fit for a terminal and a commit."""
    # A key is known by its line breaks, and a URL's password by its at sign, so we look twice.
    text = one_line(without_secrets(value)).replace(AT_SIGN, "@") if isinstance(value, str) else ""
    return "" if text.lower().rstrip(".") in ("null", "none", "n/a") else clip(without_secrets(text), limit)


def add_proposals(ws: Workspace, change: Change, state: GoalState, said: Mapping[str, Any]) -> list[Item]:
    """Put what can be accepted into `change`, as the judge's claims."""
    items, seen = [], set[str]()
    for kind, text, given in _claims(said):
        try:
            if state.status in ENDED:
                raise GoalError(f"the goal is {state.status}")
            claim = _value(ws, state, given, seen) if kind == "value" else _estimate(state, given)
            change.add(state.id, replace(claim, agent=JUDGE))
            items.append(Item(kind, text))
        except GoalError as error:
            items.append(Item(kind, text, one_line(error.message)))
    for kind in ("note", "drift"):
        if text := sentence(said.get(kind)):
            # A check-in counts as progress, so a note on work that led nowhere would hide a stale goal.
            moved = kind == "note" and said["advanced"]
            change.add(state.id, (Progress if moved else Drift)(note=text, agent=JUDGE))
            items.append(Item("note" if moved else "drift", text))
    return items


def _claims(said: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    values = said.get("values") or []
    if isinstance(values, dict):
        values = [
            {"kr": kr, **(given if isinstance(given, dict) else {"value": given})}
            for kr, given in values.items()
        ]
    for given in values[:_MAX_VALUES] if isinstance(values, list) else [values]:
        text = f"{given.get('kr')}={given.get('value')}" if isinstance(given, dict) else str(given)
        yield "value", sentence(text, 100), given
    if said.get("pct") is not None:
        yield "pct", sentence(f"{said['pct']}%", 100), said["pct"]


def _estimate(state: GoalState, given: Any) -> Progress:
    if state.key_results:
        raise GoalError("the key results give this goal's progress")
    return Progress(pct=tidy(parse_percent(str(given))))


def _value(ws: Workspace, state: GoalState, given: Any, seen: set[str]) -> Progress:
    name = given.get("kr") if isinstance(given, dict) else None
    each = next((each for each in state.key_results if each.kr.id == name), None)
    if not each:
        raise GoalError("it names no key result")
    kr, value = each.kr, str(given.get("value")).lower()
    if kr.command:
        raise GoalError("its command decides that")
    if kr.id in seen:
        raise GoalError("it was given twice")
    if each.state == SATISFIED and not each.claimed_by_agent:
        raise GoalError("a person has recorded it as satisfied")
    if kr.target:
        number = tidy(in_unit(value, kr.unit))
        claim, ticks = Progress(values={kr.id: number}), kr.target.met_by(number)
    elif value in ("done", "true"):
        claim, ticks = Progress(done=[kr.id]), True
    else:
        raise GoalError('it has no target, so it can only be "done"')
    cited = given.get("evidence") or []
    cited = [str(ref).replace(AT_SIGN, "@") for ref in (cited if isinstance(cited, list) else [cited])]
    evidence = references.checked(ws.repo, cited[:_MAX_REFERENCES])
    if ticks and not evidence:
        raise GoalError("it gives no evidence")
    seen.add(kr.id)
    return replace(claim, evidence=evidence)
