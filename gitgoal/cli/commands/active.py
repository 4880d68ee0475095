from gitgoal.cli.env import Env
from gitgoal.model.text import some
from gitgoal.tracker.resolve import resolve
from gitgoal.views.goal import headline

SECTION = "Goals"


def command(env: Env) -> None:
    """Say which goal is current, and why."""
    state, reason, steps, candidates = resolve(env.ws)
    stale = env.stale(state) if state else None
    data = {
        "goal": state.id if state else None,
        "reason": reason,
        "stale": stale is not None,
        "steps": [{"source": source, "answer": answer} for source, answer in steps],
        "candidates": candidates,
    }
    lines = [f"{headline(env.ink, state, stale)}  ({reason})" if state else f"No current goal: {reason}."]
    lines += [f"  {env.ink(f'{source:15}', 'dim')} {answer}" for source, answer in steps]
    lines += [f"Candidates: {some(candidates, 20)}"] if candidates else []
    env.reply(lambda: data, lambda: lines)
