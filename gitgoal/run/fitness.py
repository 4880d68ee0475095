"""Whether a goal measures the same in another checkout, which is settled before the first turn."""

from collections.abc import Sequence
from math import isclose

from gitgoal.audit.evidence import Audit, run_audit
from gitgoal.checkout.checkout import names_checkout
from gitgoal.checkout.missing import MissingFiles
from gitgoal.git.repo import Repo
from gitgoal.measure.auditor import Measurement
from gitgoal.model.comparison import Reading, compare
from gitgoal.model.errors import GoalError
from gitgoal.model.event import Result
from gitgoal.model.goal import Goal, KeyResult
from gitgoal.model.status import SATISFIED, UNKNOWN
from gitgoal.proof.fresh import Measuring
from gitgoal.workspace.leftovers import save_leftovers
from gitgoal.workspace.workspace import Workspace

_MORE_SAMPLES = 2


class Unfit(GoalError):
    """A worktree of the run's own would not stand for the user's checkout."""


def require_portable(home: Repo, goal: Goal, args: Sequence[str]) -> None:
    for kr in goal.key_results:
        if names_checkout(home, kr.command or ""):
            raise Unfit(f"the command of {kr.id} spells out the path of your checkout")
    if any(names_checkout(home, word) for word in args):
        raise Unfit("the agent's arguments spell out the path of your checkout")


def require_same_results(ws: Workspace, audit: Audit, measure: Measuring, missing: MissingFiles) -> None:
    """`audit` is of the worktree, which has just been made like the user's checkout."""
    home, goal = ws.at(ws.home.root), audit.goal
    theirs = run_audit(home, goal, measure.auditor(home.repo))
    save_leftovers(home, theirs.leftovers)
    for kr in (kr for kr in goal.key_results if kr.command):
        here, there = [theirs.measurements[kr.id]], [audit.measurements[kr.id]]
        lacks = missing.needed_by(kr.command or "", there[0])
        if lacks and lacks != missing.needed_by(kr.command or "", _as_if_there(ws, here[0])):
            raise Unfit(f"{kr.id} needs {lacks}, which a new worktree does not have")
        if goal.holdout and (here[0].result["state"] != SATISFIED or not kr.check):
            continue  # The worktree lacks those files on purpose.
        while _differ(kr, here, there) and len(here) <= _MORE_SAMPLES:
            here.append(measure.auditor(home.repo).measure(kr))
            there.append(measure.auditor(ws.repo).measure(kr))
        if _differ(kr, here, there):
            said = [_in_words(kr, each[-1].result) for each in (here, there)]
            raise Unfit(f"{kr.id} gives {said[0]} in your checkout, and {said[1]} in a new worktree")


def _as_if_there(ws: Workspace, measurement: Measurement) -> Measurement:
    return measurement._replace(output=measurement.output.replace(ws.home.root, ws.repo.root))


def _differ(kr: KeyResult, here: Sequence[Measurement], there: Sequence[Measurement]) -> bool:
    """True only if no reading on one side could be a reading on the other."""
    noisy = any(len({each.result.get("value") for each in side}) > 1 for side in (here, there))
    return not any(_alike(kr, one.result, other.result, noisy) for one in here for other in there)


def _alike(kr: KeyResult, one: Result, other: Result, noisy: bool) -> bool:
    if "value" not in one or "value" not in other:
        return (one["state"], one["exit"]) == (other["state"], other["exit"])
    # A count is exact. A clock is not, even where it gave the same reading three times.
    whole = isinstance(one["value"], int) and isinstance(other["value"], int)
    close = isclose(one["value"], other["value"], rel_tol=0.5 if noisy else 0 if whole else 0.1)
    return close or compare(kr, Reading(UNKNOWN, one["value"]), Reading(UNKNOWN, other["value"])) == "same"


def _in_words(kr: KeyResult, result: Result) -> str:
    return f"exit {result['exit']}" if result["exit"] else Reading.of(result).in_words(kr)
