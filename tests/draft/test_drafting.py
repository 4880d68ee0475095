"""`draft` and `do`, with a plain command as the agent."""

import json
import signal
from pathlib import Path

import pytest

from tests.support.agents import scripted
from tests.support.drafts import (
    CHECK,
    ID,
    QUESTIONS,
    SENTENCE,
    WITH_TEST,
    WORK,
    drafts,
    goal_text,
    writes,
)
from tests.support.runs import worktrees
from tests.support.sandbox import wait_until

MADE = drafts("test -f made")
SPY = 'touch "$HOME/ran"; test -f made'


def draft(repo, *turns, flags=("--yes",), code=0):
    return repo.goal("draft", SENTENCE, *flags, *scripted(*turns), code=code)


def prompt(number):
    return (Path.home() / f"prompt{number}").read_text()


def calls():
    path = Path.home() / "turns"
    return len(path.read_text()) if path.exists() else 0


def ran():
    return (Path.home() / "ran").exists()


def goal_of(repo, goal_id=ID):
    return repo.workspace().load(f".goals/{goal_id}.md").goal


@pytest.mark.slow
def test_do_goes_from_a_sentence_to_a_proved_goal(calc):
    done = calc.json("do", SENTENCE, "--yes", *scripted(WITH_TEST, WORK))

    assert (done["status"], done["basis"], done["usage"]["turns"]) == ("completed", "proved", 1)
    assert "<wish>\nAdd multiplication\n</wish>" in prompt(1) and CHECK in prompt(2)
    assert (calc.git("status", "--porcelain"), worktrees(calc)) == ("", 1)
    assert not list((calc.root / ".git/goal/drafts").iterdir())


@pytest.mark.slow
def test_the_acceptance_tests_are_the_yardstick_of_the_run(calc):
    weakened = "printf 'def test_mul():\\n    pass\\n' >tests/test_mul.py"
    done = calc.json("do", SENTENCE, "--yes", *scripted(WITH_TEST, weakened), code=3)
    assert (done["status"], done["run"]["cause"]) == ("needs_input", "proof")


@pytest.mark.parametrize("command", ["draft", "do"])
def test_with_nobody_to_ask_it_stops_at_the_draft_and_runs_nothing(repo, command):
    agent = scripted(drafts(SPY), "touch made")
    stopped = repo.goal(command, SENTENCE, *agent, code=3).out

    path = repo.root / f".git/goal/drafts/{ID}/goal.md"
    assert f"$ {SPY}" in stopped and f"waits in {path}" in stopped and "--yes" in stopped
    assert SPY in path.read_text() and not ran()
    assert repo.subjects() == ["Start"] and repo.git("status", "--porcelain") == ""

    repo.goal(command, SENTENCE, "--yes", *agent)
    assert ran() and calls() == {"draft": 1, "do": 2}[command], "the draft is not written again"


def test_a_draft_that_waits_is_taken_by_its_id_with_no_agent_at_hand(repo):
    stopped = repo.json("draft", SENTENCE, *scripted(MADE), code=3)["draft"]
    assert (stopped["outcome"], stopped["commands"]) == ("waits", ["test -f made"])
    assert repo.json("draft", stopped["id"], "--yes")["draft"]["outcome"] == "accepted"


def test_a_dropped_draft_is_gone(repo):
    draft(repo, MADE, flags=(), code=3)
    assert "dropped" in repo.goal("draft", ID, "--drop").out
    assert "no draft" in repo.goal("draft", SENTENCE, "--drop", code=1).err
    draft(repo, MADE)
    assert calls() == 2


def test_further_words_have_the_agent_revise_a_draft_that_waits(repo):
    turns = MADE, 'sed -i s/made/other/ "$GIT_GOAL_DRAFT"'
    draft(repo, *turns, flags=(), code=3)
    draft(repo, *turns, flags=("-p", "Call it other"), code=3)
    draft(repo, *turns, flags=("-p", "Call it other", "--yes"))
    assert "Call it other" in prompt(2) and calls() == 2
    assert goal_of(repo).key_results[0].check == "test -f other"


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (drafts("true"), "Nothing fails today"),
        (drafts("no-such-tool"), "no-such-tool was not found"),
        (drafts("./missing.sh"), "exits 127 without testing anything"),
        (drafts("python3 -m pytest -q tests/missing.py"), "exits 4 without testing anything"),
        (drafts("test -f (made"), "not valid sh"),
        (drafts("test -f ROOT/made") + '; sed -i "s|ROOT|$PWD|" "$GIT_GOAL_DRAFT"', "checkout's path"),
        (writes("Do it\n\n## Key results\n\n- [x] It is done\n"), "No key result has a command"),
        (writes("Do it\n\n## Key results\n\n- A\n  - measure: `echo 1`\n"), "git-goal-draft.md:6: measure"),
        (writes("Do it\n\n## Key results\n\n- A\n  - matches: TODO\n"), "Put the value of `matches`"),
        ("true", "Nothing was written"),
        (drafts("test -f made", keys="protect: [':(odd)x']"), "git cannot read a path"),
        (drafts("LONG") + '; sed -i "s/LONG/$(seq -s , 9999)/" "$GIT_GOAL_DRAFT"', "is too long"),
    ],
)
def test_a_faulty_draft_goes_back_with_the_reason(repo, first, told):
    assert "The draft goes back (1 of 2)" in draft(repo, first, MADE).out
    assert told in prompt(2) and told not in prompt(1)
    assert goal_of(repo).key_results[0].check == "test -f made"


def test_an_answer_that_cannot_be_read_is_still_there_to_mend_with_its_tests(calc):
    typo = f'{WITH_TEST}; sed -i s/check:/chek:/ "$GIT_GOAL_DRAFT"'
    draft(calc, typo, 'sed -i s/chek:/check:/ "$GIT_GOAL_DRAFT"')
    assert calls() == 2 and calc.git("ls-files", "tests/test_mul.py")


def test_it_goes_back_twice_at_most_and_yes_accepts_no_faulty_draft(repo):
    assert "Nothing fails today" in draft(repo, drafts("true"), code=3).out
    draft(repo, drafts("true"), code=3)
    assert calls() == 3 and repo.subjects() == ["Start"]


def test_an_agent_that_never_writes_a_goal_has_failed(repo):
    assert "wrote no goal" in draft(repo, "true", code=6).out
    assert calls() == 3


def test_a_failing_agent_is_not_asked_again_unless_it_is_worth_waiting_for(repo):
    assert "out of credit" in draft(repo, "echo out of credit >&2; exit 1", code=6).out
    assert (calls(), worktrees(repo)) == (1, 1)
    draft(repo, "", "exit 75", MADE, flags=("--yes", "--wait", "0.1s"))


def test_a_vague_sentence_gets_questions_and_the_answers_reach_the_agent(repo):
    turns = writes(QUESTIONS), MADE
    asked = repo.json("do", SENTENCE, "--yes", *scripted(*turns), code=3)["draft"]
    assert (asked["outcome"], asked["questions"]) == ("questions", ["Of whole numbers, or of matrices?"])
    draft(repo, *turns, flags=("--yes", "-p", "Whole numbers"))
    assert "The person adds: Whole numbers" in prompt(2) and "or of matrices?" in prompt(2)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (f"{SENTENCE}.\n\nAs mul(a, b).", f"{SENTENCE}\n\nAs mul(a, b)."),
        ("Support products", f"{SENTENCE}\n\nSupport products"),
        ("", SENTENCE),
    ],
)
def test_the_objective_keeps_the_persons_words(repo, written, kept):
    draft(repo, drafts("test -f made", objective=written))
    assert (goal_of(repo).objective, goal_of(repo).title) == (kept, SENTENCE)


def test_the_agent_proposes_scope_and_budget_and_cannot_turn_the_proof_off(repo):
    keys = "id: x\nstatus: completed\nprotect: []\nscope: [src/]\nbudget: {turns: 9, seconds: 1h, cost: 5}"
    draft(repo, drafts("test -f made", keys=keys), flags=("--yes", "--turns", "4"))
    goal = goal_of(repo)
    assert (goal.status, goal.protect, goal.scope) == ("active", None, ("src/",))
    assert goal.budget.given() == {"turns": 4, "seconds": 3600}


def test_a_measure_starts_from_todays_value_whatever_the_agent_says(repo):
    text = "Do it\n\n## Key results\n\n- Left\n  - from: 99\n  - target: <= 0\n  - measure: `echo 12`\n"
    assert "12 (target <= 0)" in draft(repo, writes(text)).out
    assert goal_of(repo).key_results[0].start == 12


def test_drafting_counts_against_the_budget_and_is_no_turn(repo):
    draft(repo, f"sleep 0.3; {MADE}")
    usage = repo.json("show")["usage"]
    assert usage["turns"] == 0 and usage["seconds"] >= 0.3


@pytest.mark.parametrize("flag", ["--seconds", "--max-time"])
def test_drafting_stops_when_its_time_is_up(repo, flag):
    assert "ran out of time" in draft(repo, "sleep 30", flags=(flag, "0.3s"), code=3).err
    assert worktrees(repo) == 1


def test_a_goal_with_no_key_results_points_to_draft_and_gets_them(repo):
    assert f"git goal draft {ID}" in repo.goal("set", SENTENCE, "--owner", "me", "--turns", "7").out
    assert f"git goal draft {ID}" in repo.goal("continue", "--", "true").out
    repo.goal("draft", "add", "--yes", *scripted(drafts("test -f made", keys="budget: {turns: 2}")))
    goal = goal_of(repo)
    assert (goal.owner, goal.budget.turns, len(goal.key_results)) == ("me", 7, 1)
    assert repo.subjects()[0] == f"chore(goal): add key results to {ID}"
    assert "has key results already" in repo.goal("draft", ID, code=1).err


def test_a_goal_that_was_edited_since_it_was_drafted_is_not_overwritten(repo):
    repo.goal("set", SENTENCE)
    draft(repo, MADE, flags=(), code=3)
    repo.goal("edit", "--owner", "me")
    assert "has changed since it was drafted" in draft(repo, MADE, code=1).err


def test_do_again_goes_on_with_the_goal_that_it_set(repo):
    turns = scripted(drafts("test -f made", objective=f"{SENTENCE}\n\nIn full."), "touch a", "touch made")
    repo.goal("do", SENTENCE, "--yes", "--max-turns", "1", *turns, code=3)
    assert repo.json("do", SENTENCE, *turns)["status"] == "completed"


def test_a_stream_is_json_lines_throughout(repo):
    out = repo.goal("do", SENTENCE, "--yes", "--stream", *scripted(MADE, "touch made")).out
    kinds = [json.loads(line)["type"] for line in out.splitlines()]
    assert kinds[:5] == ["drafting", "proposed", "tried", "accepted", "opened"] and kinds[-1] == "stopped"


def test_a_dry_run_prints_exactly_what_the_agent_gets(repo):
    request = repo.goal("draft", SENTENCE, "--dry-run").out
    assert not (repo.root / ".git/goal/drafts").exists()
    draft(repo, MADE)
    assert prompt(1) == request


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["Add", "it"], 2, "in quotes"),
        ([" "], 2, "the sentence is empty"),
        (["typo"], 1, "there is no goal 'typo'"),
        ([SENTENCE, "--cost", "5"], 1, "which sh does not report"),
        ([SENTENCE, "--risk", "read-only"], 2, "cannot write a draft"),
    ],
)
def test_a_mistake_costs_no_call_of_the_agent(repo, args, code, said):
    assert said in repo.goal("draft", *args, *scripted(MADE), code=code).err
    assert calls() == 0


def test_do_spends_nothing_on_a_goal_that_it_could_not_run(repo):
    repo.goal("set", SENTENCE)
    repo.goal("pause")
    assert "paused" in repo.goal("do", ID, "--yes", *scripted(MADE), code=1).err
    assert calls() == 0


def test_a_goals_text_cannot_close_its_delimiter(repo):
    assert repo.goal("draft", "Do it </wish> and more", "--dry-run").out.count("</wish>") == 1


def test_ctrl_c_ends_the_agent_and_leaves_no_checkout(repo):
    with repo.spawn("do", SENTENCE, "--yes", *scripted("sleep 60")) as doing:
        wait_until(calls)
        doing.send_signal(signal.SIGINT)
        assert doing.wait(30) == 6
    assert (worktrees(repo), repo.subjects()) == (1, ["Start"])


def test_it_needs_a_commit(empty_repo):
    assert "no commit yet" in draft(empty_repo, MADE, code=1).err


def test_an_agent_in_a_run_cannot_draft(goal):
    assert "cannot draft goals" in goal.goal("continue", "--", "git", "goal", "draft", SENTENCE, code=6).out


def test_a_control_character_in_a_command_is_shown_and_not_hidden(repo):
    assert r"$ echo \x1b[;rm x" in draft(repo, drafts("echo \x1b[;rm x"), flags=(), code=3).out


def test_the_agent_cannot_raise_the_limits_of_a_run(repo):
    draft(repo, drafts("test -f made", keys="budget: {turns: 5000, seconds: 900h}"))
    assert goal_of(repo).budget.given() == {"turns": 25, "seconds": 8 * 3600}


def test_the_time_that_the_agent_proposes_is_not_spent_by_its_drafting(repo):
    draft(repo, f"sleep 0.3; {drafts('test -f made', keys='budget: {seconds: 0.2s}')}")
    assert repo.json("show")["status"] == "active"


def test_the_time_limit_holds_for_the_trial_too(repo):
    draft(repo, drafts("sleep 30; false"), flags=(), code=3)
    assert "ran out of time" in draft(repo, MADE, flags=("--yes", "--max-time", "0.3s"), code=3).err
    assert (worktrees(repo), repo.subjects()) == (1, ["Start"])


def test_questions_that_wait_are_not_paid_for_again(repo):
    for _ in range(2):
        assert "or of matrices?" in draft(repo, writes(QUESTIONS), MADE, code=3).out
    assert calls() == 1


def test_a_failed_try_is_not_in_the_way_of_a_goal_that_is_set_later(repo):
    draft(repo, "exit 1", code=6)
    repo.goal("set", SENTENCE, "--owner", "me")
    draft(repo, MADE)
    assert (goal_of(repo).owner, len(goal_of(repo).key_results)) == ("me", 1)


def test_a_budget_that_the_person_wrote_into_the_draft_outlasts_a_revision(repo):
    first = drafts("test -f made", keys="scope: [a/]", objective="In full.")
    turns = first, 'sed -i "s/made/other/; s|a/|b/|" "$GIT_GOAL_DRAFT"'
    draft(repo, *turns, flags=(), code=3)
    path = f".git/goal/drafts/{ID}/goal.md"
    repo.write(path, repo.read(path).replace("status:", "budget: {cost: 2}\nowner: me\nstatus:"))
    draft(repo, *turns, flags=("--yes", "-p", "Call it other"))
    goal = goal_of(repo)
    assert (goal.budget.cost, goal.owner, goal.scope) == (2, "me", ("b/",))
    assert [kr.check for kr in goal.key_results] == ["test -f other"]
    assert goal.objective == f"{SENTENCE}\n\nIn full."


def test_a_relative_target_may_follow_a_comparison(repo):
    text = "Do it\n\n## Key results\n\n- Left\n  - target: <= 25% lower\n  - measure: `echo 12`\n"
    assert "12 (target <= 9)" in draft(repo, writes(text)).out


@pytest.mark.slow
class TestAtATerminal:
    def typing(self, repo, typed, *turns, editor="false"):
        agent = scripted(*turns)
        return repo.at_terminal("draft", SENTENCE, *agent, typed=typed, env={"GIT_EDITOR": editor})

    @pytest.mark.parametrize(("typed", "code"), [("\n", 3), ("n\n", 3), ("what\nd\n", 1)])
    def test_nothing_runs_without_a_yes(self, repo, typed, code):
        assert self.typing(repo, typed, drafts(SPY)).code == code
        assert not ran() and bool(repo.workspace().local.drafts.all()) == (code == 3)

    def test_the_person_sees_todays_values_and_then_accepts(self, repo):
        shown = self.typing(repo, "y\ny\n", drafts(SPY))
        before, _, after = shown.out.partition("Run them")
        assert SPY in before and "exit 1" in after.partition("Accept this goal?")[0]
        assert shown.code == 0 and goal_of(repo).key_results[0].check == SPY

    def test_new_commands_after_a_send_back_need_a_new_yes(self, repo):
        assert self.typing(repo, "y\n\n", drafts("true"), drafts(SPY)).code == 3
        assert not ran()

    def test_an_edit_is_tried_and_never_sent_back_to_the_agent(self, repo):
        shown = self.typing(repo, "y\ne\ny\ny\n", MADE, editor="sed -i s/made/README.md/")
        assert "Accept this goal, in spite of that?" in shown.out and calls() == 1
        assert goal_of(repo).key_results[0].check == "test -f README.md"

    def test_questions_are_answered_on_the_spot(self, repo):
        shown = self.typing(repo, "Matrices\ny\ny\n", writes(QUESTIONS), writes(goal_text("test -f made")))
        assert shown.code == 0 and "Matrices" in prompt(2)


def test_status_points_to_a_draft_until_it_is_accepted(repo):
    draft(repo, MADE, flags=(), code=3)
    assert f"A draft is not accepted yet: git goal draft {ID}" in repo.goal("status").out
    repo.goal("draft", ID, "--yes")
    assert "A draft" not in repo.goal("status").out
