import pytest

from gitgoal.model.completion import completion
from gitgoal.model.errors import Problem
from gitgoal.model.event import Block, Progress, Reopen
from gitgoal.model.goal import KeyResult
from tests.support.states import audited, state_of

RED, GREEN = audited(1), audited(0)
MILESTONE = (KeyResult("guide", "The guide is written"),)
ASKED, PERSON = {"evidence": ["guide.md"]}, {"by_person": True}


def claimed(**fields):
    return state_of(Progress(done=["guide"], agent="claude", **fields), key_results=MILESTONE)


@pytest.mark.parametrize(
    ("state", "given", "met", "reason"),
    [
        (state_of(RED, GREEN), {}, True, "1 key result measured as satisfied"),
        (state_of(GREEN, RED), ASKED | PERSON, False, "suite: the check failed (exit 1)"),
        (state_of(), PERSON, False, "suite: not measured yet"),
        (state_of(GREEN), {}, False, "nothing was ever recorded unsatisfied"),
        (state_of(GREEN), ASKED, True, "asked for with evidence: guide.md"),
        (state_of(GREEN), PERSON, True, "measured as satisfied"),
        (state_of(RED, GREEN, Reopen(), GREEN), {}, False, "nothing was ever recorded unsatisfied"),
        (state_of(key_results=()), {}, False, "it has no key results"),
        (state_of(key_results=()), PERSON, True, "claimed by a person"),
        (claimed(), ASKED, False, "an agent's claim needs --evidence"),
        (claimed(evidence=["guide.md"]), ASKED, True, "1 key result claimed as satisfied"),
        (state_of(RED, GREEN, ongoing=True), ASKED, False, "only a person ends it"),
        (state_of(RED, GREEN, ongoing=True), PERSON, True, "measured as satisfied"),
        (state_of(RED, Block(status="needs_input", note="Which?"), GREEN), {}, False, "waits for a person"),
        (state_of(RED, GREEN), {"doubts": ["the pin is broken"]} | PERSON, False, "the pin is broken"),
        (state_of(RED, GREEN, errors=[Problem("e.md", 1, "bad", "")]), PERSON, False, "cannot be read"),
    ],
)
def test_what_completes_a_goal(state, given, met, reason):
    verdict = completion(state, **given)
    assert verdict.met == met
    assert reason in verdict.reason
