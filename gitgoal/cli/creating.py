"""What the commands that create a goal share."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gitgoal.cli.env import Env
from gitgoal.cli.options import Criteria, Keys, Limits
from gitgoal.goals.define import Created
from gitgoal.model.goal import COMPARISON
from gitgoal.model.text import one_line
from gitgoal.store.markdown.fields import MEASURES, closing_comparison
from gitgoal.views.terminal.goal import next_line
from gitgoal.views.words import definition


def creation_options(env: Env, criteria: Criteria, keys: Keys, limits: Limits) -> dict[str, Any]:
    """The flags, as `create` takes them. Measures are measured first."""
    ways = [{name: given} for name in MEASURES for given in dict.fromkeys(getattr(criteria, name) or ())]
    report = criteria.report if criteria.check or not ways else None
    shared = {
        "target": criteria.target,
        "from": criteria.from_,
        "report": None if report else criteria.report,
    }
    measures = []
    if ways or any(shared.values()):
        from gitgoal.cli.progress_display import progress_display
        from gitgoal.goals.first_reading import new_measures

        with progress_display(env.json) as display:
            measures = new_measures(env.ws, ways, shared, keys.scope or (), criteria.check or (), display)
    return {
        "goal_id": criteria.id,
        "key_results": criteria.kr or (),
        "checks": criteria.check or (),
        "report": report,
        "measures": measures,
        "edits": keys._asdict() | limits._asdict(),
    }


def describe(
    env: Env, created: Created, typed_key_results: Sequence[str], verb: str = "Set"
) -> Iterator[str]:
    ink, state = env.ink, created.state
    goal_id = ink(state.id, "bold")
    if not created.new:
        yield f"{goal_id} already has this objective, so nothing changed. See: git goal edit -h"
        yield "To change a key result or its target: git goal kr set -h"
        return
    if created.replaced:
        yield f"Goal replaced: {created.replaced} is abandoned."
    yield f"{verb} {goal_id} in {env.ws.paths[state.id]}"
    for position, kr in enumerate(state.goal.key_results):
        typed = typed_key_results[position] if position < len(typed_key_results) else ""
        how = f"target {kr.target}, read from the text" if closing_comparison(typed) else kr.kind
        how = definition(kr) if kr.measure else how
        yield f"  {kr.id}: {one_line(kr.text)} {ink(f'({one_line(how)})', 'dim')}"
        if kr.kind == "milestone" and re.search(rf"(?:{COMPARISON})\s*[$€£¥]?\d", kr.text):
            yield "    Only a comparison at the very end becomes a target. To give it one:"
            yield f"    git goal kr set {state.id} {position + 1} --target '>= N'"
    if not state.key_results:
        yield "Nothing says how this goal ends, so only a claim can complete it. To let evidence decide:"
        yield f"  git goal draft {state.id}"
        yield f'  git goal kr add {state.id} "The tests pass" --check "COMMAND"'
    elif not state.goal.ongoing and all(each.guard_rail for each in state.key_results):
        yield "This holds already, so it is a guard rail, and nothing shows that work was done."
        yield f"To keep it so: git goal edit {state.id} --ongoing"
    if created.open_goals > 1:
        yield f"{created.open_goals:,} goals are now open, so name this one in commands."
    yield from next_line(ink, state)
