"""A run in the terminal."""

from gitgoal.agents.run_options import Opening, RunResult
from gitgoal.agents.work import Work
from gitgoal.model.goal import Usage
from gitgoal.model.text import one_line, plural, some
from gitgoal.model.values import format_duration
from gitgoal.tracker.turns import TurnResult
from gitgoal.views import words
from gitgoal.views.evidence import turn_usage
from gitgoal.views.goal import key_result_lines, next_line
from gitgoal.views.ink import Ink


def opening(ink: Ink, opened: Opening) -> list[str]:
    state = opened.state
    caps = [plural(opened.max_turns, "turn")] if opened.max_turns else []
    caps += [format_duration(opened.max_seconds)] if opened.max_seconds else []
    limits = [f"{' or '.join(caps)} in this run"] if caps else []
    limits += [f"budget used: {words.spending(state.usage, state.goal.budget)}"] * bool(
        state.goal.budget.given()
    )
    facts = {
        "Goal": f"{state.id}: {state.goal.title}",
        "Branch": opened.branch or "none (detached HEAD)",
        "Agent": opened.agent,
        "Permissions": opened.permissions,
        "Limits": "; ".join(limits),
        "Code": f"left uncommitted, because {opened.uncommitted}"
        if opened.uncommitted
        else "committed each turn",
    }
    return [f"{ink(f'{label:12}', 'dim')} {one_line(text)}" for label, text in facts.items()]


def work(ink: Ink, done: Work) -> list[str]:
    new = f"; new: {one_line(some(done.added, 20))}" if done.added else ""
    lines = [f"  Committed {done.commit[:7]}{new}"] if done.commit else []
    for reason in dict.fromkeys(done.left_out.values()):
        paths = some([path for path, why in done.left_out.items() if why == reason], 20)
        lines.append(ink(f"  Left uncommitted: {one_line(paths)} ({reason})", "yellow"))
    return lines


def turn(ink: Ink, result: TurnResult) -> list[str]:
    spent = words.spending(turn_usage(result.event), Usage()) if result.event else ""
    lines = key_result_lines(ink, result.state.key_results) if result.audit.measurements else []
    if result.state.blocker and not result.decision.stops:
        lines.append(f"  Blocker noted: {one_line(result.state.blocker.note)}")
    met = not result.state.unmet and not result.decision.stops
    going_on = f"Not done yet{f': {one_line(result.decision.reason)}' if met else ''}"
    going_on = f"Failed: {one_line(result.decision.reason)}" if result.decision.cause == "retry" else going_on
    return [*lines, ink(f"  {'Turn over' if result.decision.stops else going_on} ({spent or '0s'})", "dim")]


def closing(ink: Ink, result: RunResult) -> list[str]:
    state, decision = result.state, result.decision
    label = {"continue": "Still active", "capped": "Stopped, still active"}.get(decision.outcome)
    label = label or decision.outcome.replace("_", " ").capitalize()
    after = f" after {plural(result.turns, 'turn')}" if result.turns else " with no turn spent"
    lines = ["", f"{ink.status(decision.outcome, label)}{after}: {one_line(decision.reason)}"]
    if spent := words.spending(state.usage, state.goal.budget):
        lines.append(f"Spent on this goal: {spent}")
    return [*lines, *(next_line(ink, state) or [f"The proof: git goal evidence {state.id}"])]
