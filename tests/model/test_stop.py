import pytest

from gitgoal.model.completion import Verdict
from gitgoal.model.event import Block, Pause, Resume, Turn
from gitgoal.model.goal import Usage
from gitgoal.model.limits import RunLimits
from gitgoal.model.stop import Facts, Tries, decide
from tests.support.states import audited, state_of

UNMET, MET = Facts(Verdict(False, "not yet")), Facts(Verdict(True, "all met"))
WORK, IDLE = audited(1, Turn, changed=True), audited(1, Turn, idle=True)
STUCK = (Block(status="noted", agent="claude"), audited(1, Turn, blocker=True))
SPENT = state_of(WORK, budget=Usage(turns=1))


@pytest.mark.parametrize(
    ("state", "facts", "outcome", "cause", "code"),
    [
        (state_of(WORK), UNMET, "continue", "unmet", 0),
        (state_of(WORK), MET, "completed", "evidence", 0),
        (state_of(WORK), MET._replace(pin_breaks=["moved"]), "needs_input", "pin", 3),
        (state_of(WORK), MET._replace(interrupted="Ctrl-C"), "paused", "interrupted", 6),
        (state_of(WORK), MET._replace(failure="exit 1"), "paused", "failure", 6),
        (state_of(WORK, Pause()), MET, "paused", "held", 6),
        (state_of(WORK, Block(status="needs_input")), MET, "needs_input", "held", 3),
        (state_of(WORK, status="abandoned"), MET, "abandoned", "ended", 6),
        (state_of(IDLE, IDLE), UNMET, "continue", "unmet", 0),
        (state_of(IDLE, IDLE, IDLE), UNMET, "blocked", "idle", 3),
        (state_of(IDLE, WORK, IDLE, IDLE), UNMET, "continue", "unmet", 0),
        (state_of(IDLE, IDLE, Resume(), IDLE), UNMET, "continue", "unmet", 0),
        (state_of(*STUCK * 2), UNMET, "continue", "unmet", 0),
        (state_of(*STUCK * 3), UNMET, "blocked", "blocker", 3),
        (SPENT, UNMET._replace(cap="25 turns"), "budget_limited", "budget", 3),
        (SPENT, MET, "completed", "evidence", 0),
        (state_of(WORK), UNMET._replace(cap="25 turns"), "capped", "cap", 3),
        (state_of(WORK), UNMET._replace(failure="exit 1", tries=Tries(2, 2)), "continue", "retry", 0),
        (state_of(WORK), UNMET._replace(failure="exit 1", tries=Tries(3, 2)), "blocked", "retries", 3),
        (SPENT, UNMET._replace(failure="exit 1", tries=Tries(1, 2)), "budget_limited", "budget", 3),
        (state_of(WORK), UNMET._replace(interrupted="SIGTERM", tries=Tries(1, 2)), "capped", "shutdown", 3),
    ],
)
def test_go_on_or_stop(state, facts, outcome, cause, code):
    decision = decide(state, facts)
    assert (decision.outcome, decision.cause, decision.exit_code) == (outcome, cause, code)


@pytest.mark.parametrize(
    ("given", "budget", "reported", "expected"),
    [
        (RunLimits(), Usage(), (), RunLimits(25, 8 * 3600)),
        (RunLimits(turns=3), Usage(), (), RunLimits(3, 8 * 3600)),
        (RunLimits(), Usage(turns=99), (), RunLimits()),
        (RunLimits(seconds=60), Usage(cost=5), ("cost",), RunLimits(None, 60)),
        (RunLimits(), Usage(turns=99, cost=5), ("output_tokens",), RunLimits(25, 8 * 3600)),
    ],
)
def test_default_limits_apply_unless_every_budget_is_counted(given, budget, reported, expected):
    assert given.or_defaults(budget, reported) == expected
