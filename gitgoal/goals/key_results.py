"""Adding, changing and removing key results."""

from gitgoal.goals.define import rewrite
from gitgoal.goals.key_result_text import Fields, append_key_result, cleaned_fields, require_read_back
from gitgoal.model.errors import BadValue
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.state import GoalState
from gitgoal.store.markdown.fields import build_key_result
from gitgoal.store.markdown.goal_editor import GoalEditor
from gitgoal.workspace.workspace import Workspace


def add_key_result(ws: Workspace, name: str | None, text: str, fields: Fields) -> GoalState:
    return rewrite(
        ws, name, "add a key result to {}", lambda editor, _: append_key_result(editor, text, fields)
    )


def edit_key_result(
    ws: Workspace, name: str | None, kr_name: str, text: str | None, fields: Fields
) -> GoalState:
    def work(editor: GoalEditor, goal: Goal) -> None:
        kr, changes = goal.key_result(kr_name), cleaned_fields(fields)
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

    return rewrite(ws, name, "edit a key result of {}", work)


def _has_history(ws: Workspace, goal: Goal, kr: KeyResult) -> bool:
    return any(each.event for each in ws.state_of(goal).key_results if each.kr.id == kr.id)


def remove_key_result(ws: Workspace, name: str | None, kr_name: str) -> GoalState:
    def work(editor: GoalEditor, goal: Goal) -> None:
        editor.remove_key_result(goal.key_result(kr_name).id)

    return rewrite(ws, name, "remove a key result from {}", work)
