import pytest

LATER = "---\nkind: {}\nstatus: maybe\nvalues: none\nsteps: [a, b]\n---\n\nFirst this, then that.\n"
PATH = ".goals/events/make-it/20270101T000000.000Z-abcdef.md"


def test_an_event_of_an_unknown_kind_is_shown_and_passed_over(goal):
    goal.commit("From a later release", {PATH: LATER.format("forecast")})
    assert "First this, then that." in goal.goal("log").out
    (event,) = goal.json("show")["log"]
    assert (event["kind"], event["status"], event["steps"]) == ("forecast", "maybe", ["a", "b"])
    assert "does not know the kind 'forecast'" in goal.goal("lint").err
    assert goal.json("run", "--", "touch", "made")["status"] == "completed"


@pytest.mark.parametrize("kind", ["progres", "blocked"])
def test_a_misspelt_kind_is_not_taken_for_a_new_one(goal, kind):
    goal.write(PATH, LATER.format(kind))
    assert "looks like a misspelling" in goal.goal("lint", code=1).err
