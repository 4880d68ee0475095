"""Measuring a key result as it is added, which gives its `from` and the number of a relative target."""

from collections.abc import Mapping, Sequence

from gitgoal.git.snapshot import take_snapshot
from gitgoal.goals.key_result_text import Fields, as_typed
from gitgoal.measure.auditor import Auditor, Watcher
from gitgoal.model.errors import BadValue, GoalError
from gitgoal.model.goal import READY_MADE, KeyResult
from gitgoal.model.relative import Relative, parse_relative
from gitgoal.model.text import clip, inert
from gitgoal.model.units import convert, significant
from gitgoal.model.values import format_number
from gitgoal.store.markdown.fields import COUNTS, build_key_result, measure_field, parse_pathspec, ratchet_of
from gitgoal.store.markdown.goal_file import within
from gitgoal.workspace.leftovers import new_leftovers, save_leftovers
from gitgoal.workspace.workspace import Workspace

_LINES_SHOWN = 8


def new_measures(
    ws: Workspace,
    ways: Sequence[Fields],
    shared: Fields,
    scope: Sequence[str],
    checks: Sequence[str],
    watcher: Watcher | None,
) -> list[dict[str, str]]:
    """The fields of a new goal's measures. `shared`, such as a target, go to the one that they can mean."""
    ws.refuse_pinned_agent("create goals")
    measures, given = [as_typed("", way)[1] for way in ways], as_typed("", shared)[1]
    if not all(measures):
        raise BadValue("a measure is empty", "Give its command, path or regular expression.")
    meant = [each for each in measures if measure_field(each) not in COUNTS] or measures
    if given and len(meant) != 1:
        hint = "For several, use: git goal kr add" if meant else "Give one, such as --measure or --time."
        raise BadValue(f"--{next(iter(given))} goes with one measure", hint)
    if given:
        meant[0].update(given)
    paths = tuple(parse_pathspec(path) for path in scope if path.strip())
    return [with_start(ws, each, paths, watcher, checks) for each in measures]


def with_start(
    ws: Workspace,
    fields: Mapping[str, str],
    scope: tuple[str, ...],
    watcher: Watcher | None,
    checks: Sequence[str] = (),
) -> dict[str, str]:
    """Do not hold the lock: the command may take minutes. A `from` that is given spares it.

    As in an audit, `checks` run before a size or a timing, since they may build what it reads.
    """
    fields, field = dict(fields), measure_field(fields)
    target = fields.get("target", "")
    relative = parse_relative(target) if field else None
    if relative:
        # Without its comparison, `build_key_result` takes it as relative too.
        fields["target"] = _in_words(relative)
    open_ended = bool(relative or ratchet_of(target))
    if field and "from" not in fields and (field in READY_MADE or open_ended):
        # Until there is a start, a ratchet stands in: it takes the command's own unit.
        kr = build_key_result("new", "", None, fields | ({"target": "no higher"} if relative else {}))
        commands = checks if field in ("size", "time") else ()
        builds = [build_key_result("build", "", None, {"check": each}) for each in commands if each.strip()]
        fields["from"] = _reading(ws, within(kr, scope), builds, watcher, free_unit=open_ended)
    return fields


def _in_words(relative: Relative) -> str:
    return f"{relative.amount}{'%' if relative.percent else 'x'} {relative.word}"


def _reading(
    ws: Workspace, kr: KeyResult, builds: Sequence[KeyResult], watcher: Watcher | None, *, free_unit: bool
) -> str:
    before = take_snapshot(ws.repo)
    measured = Auditor(ws.repo, watcher=watcher).measure_all([*builds, kr])
    with ws.lock():
        save_leftovers(ws, new_leftovers(ws, before, take_snapshot(ws.repo)))
    result, output = measured[kr].result, measured[kr].output
    if "value" not in result:
        reason = result["reason"]
        failed = [each for each in builds if measured[each].result.get("exit") != 0]
        if failed and kr.ready_made == "size":
            reason = f"{kr.measure} cannot be read, and the check `{failed[0].check}` failed"
            output = measured[failed[0]].output
        said = [f"│ {clip(line, 200)}" for line in inert(output).splitlines() if line.strip()]
        advice = "Mend that, or give --from N to add it without measuring."
        raise GoalError(
            f"{kr.ready_made or 'the start'} could not be measured: {reason}",
            "\n".join([f"{advice} It printed:", *said[-_LINES_SHOWN:]]) if said else advice,
        )
    value, unit = result["value"], kr.unit or result.get("unit", "")
    if free_unit and unit == "ms" and value >= 1000:
        value, unit = significant(convert(value, unit, "s") or 0, 4), "s"
    return format_number(value, unit)
