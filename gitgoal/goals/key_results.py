"""Adding, changing and removing key results."""

from gitgoal.goals.define import rewrite
from gitgoal.goals.first_reading import with_start
from gitgoal.goals.key_result_text import (
    Fields,
    append_key_result,
    as_typed,
    cleaned_fields,
    require_read_back,
)
from gitgoal.measure.auditor import Watcher
from gitgoal.model.errors import BadValue
from gitgoal.model.goal import READY_MADE, Goal, KeyResult
from gitgoal.model.relative import parse_relative
from gitgoal.model.state import GoalState
from gitgoal.model.values import format_number
from gitgoal.store.markdown.fields import MEASURES, build_key_result, measure_field, ratchet_of
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.workspace.resolve import current
from gitgoal.workspace.workspace import Workspace


def add_key_result(
    ws: Workspace, name: str | None, text: str, fields: Fields, watcher: Watcher | None = None
) -> GoalState:
    goal = _editable(ws, name)
    text, given = as_typed(text, fields)
    started = with_start(ws, given, goal.scope, watcher)
    return rewrite(
        ws, goal.id, "add a key result to {}", lambda editor, _: append_key_result(editor, text, started)
    )


def _editable(ws: Workspace, name: str | None) -> Goal:
    """Asked before any command runs."""
    goal = current(ws, name).goal
    ws.refuse_pinned_agent("edit goals", goal.id)
    return goal


def _restarted(
    ws: Workspace, goal: Goal, kr: KeyResult, changes: dict[str, str], watcher: Watcher | None
) -> dict[str, str]:
    """`changes`, with what follows from a new way of measuring, a ratchet or a relative target."""
    written, field = GoalEditor(ws.files.read(ws.paths[goal.id])).fields(kr.id), measure_field(changes)
    if field:
        changes = {name: "" for name in MEASURES if name in written} | changes
    target = changes.get("target", "")
    remeasured = field in READY_MADE and written.get(field) != changes[field]
    if not (remeasured or ratchet_of(target) or parse_relative(target)):
        return changes
    merged = {key: value for key, value in (written | changes).items() if value}
    if "from" not in changes and (remeasured or ratchet_of(target)):
        merged.pop("from", None)
    elif "from" not in changes and kr.start is not None:
        merged["from"] = format_number(kr.start, kr.unit)
    started = with_start(ws, merged, goal.scope, watcher)
    return changes | {key: started[key] for key in ("from", "target") if key in started}


def edit_key_result(
    ws: Workspace,
    name: str | None,
    kr_name: str,
    text: str | None,
    fields: Fields,
    watcher: Watcher | None = None,
) -> GoalState:
    before = _editable(ws, name)
    changes = _restarted(ws, before, before.key_result(kr_name), cleaned_fields(fields), watcher)

    def work(editor: GoalEditor, goal: Goal) -> None:
        kr = goal.key_result(kr_name)
        merged = {key: value for key, value in (editor.fields(kr.id) | changes).items() if value}
        expected = build_key_result(kr.id, " ".join((text or "").split()) or kr.text, None, merged)
        if expected.id != kr.id and _has_history(ws, goal, kr):
            raise BadValue(f"the id must stay {kr.id}", "Its history hangs on the id. Change its --text.")
        if changes.get("target") or (kr.target and "from" in changes):
            changes["target"] = str(expected.target)
        if expected.text != kr.text:
            editor.set_text(kr.id, expected.text)
        editor.set_fields(kr.id, {key: value or None for key, value in changes.items()})
        require_read_back(editor, expected)

    return rewrite(ws, before.id, "edit a key result of {}", work)


def _has_history(ws: Workspace, goal: Goal, kr: KeyResult) -> bool:
    return any(each.event for each in ws.state_of(goal).key_results if each.kr.id == kr.id)


def remove_key_result(ws: Workspace, name: str | None, kr_name: str) -> GoalState:
    def work(editor: GoalEditor, goal: Goal) -> None:
        editor.remove_key_result(goal.key_result(kr_name).id)

    return rewrite(ws, name, "remove a key result from {}", work)
