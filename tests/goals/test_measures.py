"""Ready-made measures, relative targets and ratchets, from the flags to every view."""

import pytest

from gitgoal.api import open_repository
from gitgoal.guard.goalposts import shifts_between
from gitgoal.model.goal import KeyResult, Target, definition_of, goal_from
from gitgoal.store.markdown.goal_file import parse_goal

RUFF = "ruff check --no-cache --select F401 ."


def todos(repo, count):
    return repo.commit(f"{count} left", {"src/a.py": "# TODO\n" * count})


def first(repo):
    return repo.json("show")["key_results"][0]


def recorded(repo):
    repo.goal("assess", "--record", code=None)
    return first(repo)


def goal_of(fields, front=""):
    lines = "".join(f"  - {line}\n" for line in fields)
    return parse_goal("g", f"---\n{front}\n---\nDo it\n\n## Key results\n\n- It\n{lines}".encode())


def test_findings_go_from_one_command_to_a_proved_goal(repo):
    repo.commit("Code", {"m.py": "import os\nimport sys\n"})
    assert "from 2, target <= 0" in repo.goal("set", "No lint", "--findings", RUFF).out
    assert repo.read(".goals/no-lint.md").endswith(f"  - from: 2\n  - target: <= 0\n  - findings: `{RUFF}`\n")
    assessed = repo.goal("assess", "--record").out
    assert "│ m.py:1:8: F401" in assessed and "No findings" not in assessed
    context = open_repository(repo.root).context()
    assert f"findings: {RUFF}" in context and "m.py:2:8: F401 [*] `sys` imported but unused" in context
    assert RUFF in repo.goal("evidence").out
    repo.goal("run", "--", "sh", "-c", "sed -i 1d m.py")
    shown = repo.json("show")
    assert (shown["basis"], shown["usage"]["turns"]) == ("proved", 2)
    assert (first(repo)["ready_made"], first(repo)["command"]) == ("findings", RUFF)


def test_the_gate_fails_a_branch_with_more_findings(repo):
    repo.commit("Code", {"m.py": "import os\n"})
    repo.goal("set", "No lint", "--findings", RUFF)
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit("More", {"m.py": "import os\nimport sys\n"})
    assert "rose from 1 to 2" in repo.goal("assess", "--base", "main", code=1).out


def test_findings_that_are_only_silenced_are_not_earned(repo):
    repo.commit("Code", {"m.py": "import os\n"})
    repo.goal("set", "No lint", "--findings", RUFF)
    repo.goal("run", "--", "sh", "-c", "echo 'import os  # noqa' >m.py", code=None)
    assert repo.json("show")["status"] == "needs_input"


def test_matches_keep_to_the_scope_and_work_in_the_past(repo):
    repo.write("notes", "TODO\n")
    commits = [todos(repo, count) for count in (1, 1, 4)]
    repo.goal("set", "No TODO", "--matches", "TODO", "--scope", "src/")
    assert first(repo)["from"] == 4
    repo.goal("backfill")
    assert [each["value"] for each in first(repo)["history"]][-2:] == [1, 4]
    assert commits[2][:7] in repo.goal("bisect", ".", "matches").out
    assert recorded(repo)["progress"] == 0
    assert "## Matching lines of matches\n    src/a.py:1: # TODO" in repo.goal("context").out
    repo.goal("edit", "--scope", "gone/")
    assert first(repo)["reason"] == "not measured yet"
    assert "no text file" in recorded(repo)["reason"]


def test_keep_best_keeps_only_the_turn_that_shrinks_the_file(repo):
    repo.commit("Data", {"data": "x" * 100})
    repo.goal("set", "Small", "--size", "data", "--target", "50% lower")
    agent = 'test -f "$TMPDIR/tried" && printf x >data || { touch "$TMPDIR/tried"; echo more >>data; }'
    repo.goal("run", "--keep-best", "--max-turns", "2", "--", "sh", "-c", agent)
    assert [turn["kept"] for turn in repo.json("show")["log"] if turn["kind"] == "turn"] == [False, True]


def test_a_size_is_taken_after_the_check_that_builds_it(repo):
    repo.goal(
        "set", "Small", "--size", "out", "--target", "<= 1 kB", "--from", "9 kB", "--check", "seq 9 >out"
    )
    assert recorded(repo)["current"] == 0.018


@pytest.mark.parametrize(
    ("output", "target", "start", "written"),
    [
        ("78 ms", ">= 10x faster", "78 ms", "<= 7.8 ms"),
        ("1.5 s", "2x faster", "1.5 s", "<= 0.75 s"),
        ("120 ms", "20% faster", "120 ms", "<= 100 ms"),
        ("200 req/s", "2x faster", "200 req/s", ">= 400 req/s"),
        ("2G", "50% lower", "2 GiB", "<= 1 GiB"),
        ("80%", "5% higher", "80%", ">= 84%"),
        ("50", "20% lower", "50", "<= 40"),
        ("50", "No higher", "50", "no higher"),
    ],
)
def test_a_relative_target_is_written_as_its_number(repo, output, target, start, written):
    repo.goal("next", "Better", "--measure", f"echo {output}", "--target", target)
    assert f"  - from: {start}\n  - target: {written}\n" in repo.read(".goals/better.md")


def test_a_timing_is_measured_when_added(repo):
    repo.goal("set", "Fast")
    repo.goal("kr", "add", ".", "Start-up", "--time", "sleep 0.02", "--target", "2x faster", "--repeat", "2")
    kr = first(repo)
    assert (kr["unit"], kr["target_value"]) == ("ms", pytest.approx(kr["from"] / 2, rel=0.001))


def test_kr_set_measures_again_only_for_a_new_way_of_measuring(repo):
    todos(repo, 7)
    repo.goal("set", "Fewer", "--measure", "echo 9", "--target", "<= 0")
    repo.goal("kr", "set", ".", "1", "--matches", "TODO")
    todos(repo, 6)
    repo.goal("kr", "set", ".", "1", "--target", "20% fewer")
    assert repo.read(".goals/fewer.md").endswith("  - from: 7\n  - target: <= 5\n  - matches: `TODO`\n")


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--findings", "python -m rufff"], 1, "No module named rufff"),
        (["--time", "true"], 2, "'2x faster'"),
        (["--time", "true", "--target", "<= 2"], 2, "in no unit of time"),
        (["--coverage", "echo 99", "--target", "5% higher"], 2, "up to 100%"),
        (["--matches", "TODO", "--target", "20% lower"], 2, "means nothing from 0"),
        (["--matches", "print("], 2, "not a regular expression"),
        (["--matches", " "], 2, "empty"),
        (["--size", "../x", "--target", "<= 1"], 2, "not a path"),
        (["--target", "<= 1"], 2, "goes with one measure"),
        (["--size", "a", "--time", "true", "--target", "no higher"], 2, "goes with one measure"),
    ],
)
def test_a_mistake_writes_nothing(repo, flags, code, said):
    assert said in repo.goal("set", "It", *flags, code=code).err
    assert not (repo.root / ".goals").exists()


def test_a_ratchet_holds_against_the_best_on_record_until_it_is_set_again(repo):
    todos(repo, 5)
    repo.goal("set", "No more", "--matches", "TODO", "--target", "no higher", "--ongoing")
    states = [todos(repo, count) and recorded(repo)["state"] for count in (5, 3, 4, 3, 4)]
    assert states == ["satisfied", "satisfied", "unsatisfied", "satisfied", "unsatisfied"]
    assert (first(repo)["reason"], first(repo)["target_value"]) == ("4 is higher than 3", 3)
    assert "guard rail, broken         4 (no higher than 3)" in repo.goal("show").out
    assert "<small>broken</small>" in repo.goal("report", "--format", "html").out
    repo.goal("kr", "set", ".", "1", "--target", "no higher")
    assert recorded(repo)["state"] == "satisfied"
    assert "guard rail, holding" in repo.goal("show").out


def test_a_ratchet_does_not_creep_by_steps_within_the_tolerance(repo):
    todos(repo, 5)
    repo.goal("set", "No more", "--ongoing")
    repo.goal("kr", "add", ".", "TODOs", "--matches", "TODO", "--target", "no higher", "--tolerance", "1")
    todos(repo, 6)
    assert recorded(repo)["reason"] == "6 is higher than 5, within the tolerance"
    assert "6 (no higher than 5, within the tolerance)" in repo.goal("status").out
    todos(repo, 7)
    assert recorded(repo)["state"] == "unsatisfied"


def test_a_ratchet_written_by_hand_starts_at_its_first_reading(repo):
    repo.write(".goals/g.md", "Do it\n\n## Key results\n\n- It\n  - matches: `TODO`\n  - target: no lower\n")
    assert "<html" in repo.goal("report", "--format", "html").out
    assert [todos(repo, count) and recorded(repo)["state"] for count in (2, 1)] == [
        "satisfied",
        "unsatisfied",
    ]


@pytest.mark.parametrize(("base", "head", "fails"), [(2, 3, True), (8, 8, False), (8, 7, False)])
def test_the_gate_holds_a_ratchet_against_the_base(repo, base, head, fails):
    todos(repo, 5)
    repo.goal("set", "No more", "--matches", "TODO", "--target", "no higher", "--ongoing")
    todos(repo, base)
    repo.git("switch", "--quiet", "--create", "work")
    todos(repo, head)
    report = repo.json("assess", "--base", "main", "--strict", code=int(fails))
    assert ("regression" in [each["kind"] for each in report["findings"]]) == fails
    assert report["goals"][0]["key_results"][0]["target_value"] == base


def test_the_gate_starts_progress_at_the_base_where_nothing_is_recorded(repo):
    repo.commit("Start", {"n": "80"})
    repo.goal("set", "Up", "--measure", "cat n", "--target", ">= 90", "--check", "test -f made")
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit("Work", {"n": "85", "made": ""})
    assert repo.json("assess", "--base", "main")["goals"][0]["progress"] == 75


def test_a_check_that_held_from_the_start_adds_no_progress(repo):
    repo.commit("Start", {"n": "84.8"})
    repo.goal("set", "Up", "--measure", "cat n", "--target", ">= 90%", "--check", "true")
    progress = []
    for value in ("84.8", "84.0", "87.4"):
        repo.commit("Work", {"n": value})
        recorded(repo)
        progress.append(repo.json("show")["progress"])
    assert progress == [0, 0, 50]
    assert [each["guard_rail"] for each in repo.json("show")["key_results"]] == [False, True]


def test_a_recorded_value_follows_the_target_into_another_unit(repo):
    repo.goal("set", "Fast", "--measure", "echo 1.2 s", "--target", "<= 1 s", "--from", "2000 ms")
    recorded(repo)
    repo.goal("kr", "set", ".", "1", "--target", "<= 300 ms")
    assert (first(repo)["current"], first(repo)["state"]) == (1200, "unsatisfied")


@pytest.mark.parametrize(("typed", "value"), [("$2 Million", 2e6), ("$5 Bn", 5e9), ("3 THOUSAND", 3000)])
def test_a_multiple_is_read_in_any_letter_case(typed, value):
    assert goal_of([f"target: >= {typed}"]).key_results[0].target.value == value


def test_outside_backticks_these_words_are_still_notes(repo):
    notes = ["Time: two weeks", "size: large", "Findings:\n    none so far", "coverage: `a` and b", "item: x"]
    assert goal_of(notes).key_results[0] == KeyResult("it", "It")
    assert goal_of(["findings:\n    ```\n    rm a log\n    ```"]).key_results[0].command is None
    assert goal_of(["findings:\n    ```sh\n    a\n    b\n    ```"]).key_results[0].command == "a\nb"
    repo.write(".goals/g.md", "Do it\n\n## Key results\n\n- It\n  - findings: ruff check .\n")
    assert ".goals/g.md:6: this is only a note" in repo.goal("lint").text


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [
        (["findings: `a`"], ["findings: `b`"], "findings changed from `a` to `b`"),
        (["findings: `a`"], ["measure: `a`", "target: <= 0"], "from `findings: a` to `measure: a`"),
        (["findings: `a`"], ["findings: `a`", "report: `a.sarif`"], "report set to `a.sarif`"),
        (["matches: `a`"], ["matches: `a`", "target: no higher"], "from <= 0 to no higher"),
        (*(["matches: `a`", "target: no higher", f"from: {n}"] for n in (1, 2)), "from changed from 1 to 2"),
        (*(["measure: `a`", "target: <= 1", f"jmespath: `{key}`"] for key in "ab"), "jmespath changed"),
    ],
)
def test_changing_a_measure_moves_a_goalpost(old, new, detail):
    (shift,) = shifts_between(goal_of(old), goal_of(new))
    assert shift.loosens and detail in shift.detail
    assert goal_from(definition_of(goal_of(new))) == goal_of(new)


def test_a_narrower_scope_moves_the_goalpost_of_matches():
    wide, narrow = (goal_of(["matches: `a`"], front) for front in ("", "scope: [src/]"))
    assert any(shift.loosens for shift in shifts_between(wide, narrow))
    assert not any(shift.loosens for shift in shifts_between(narrow, wide))


def test_a_plain_measure_keeps_the_fingerprint_of_the_first_release():
    kr = KeyResult("a", "A", Target("<=", 1), measure="cat n", pattern="(.)")
    assert kr.fingerprint() == "af6d968c"


@pytest.mark.parametrize("stale", [{}, {"out": "x" * 500}])
def test_the_first_size_is_taken_after_the_check_that_builds_it(repo, stale):
    repo.commit("Start", {".gitignore": "out\n"} | stale)
    repo.goal("set", "Small", "--size", "out", "--target", "50% lower", "--check", "seq 9 >out")
    assert (first(repo)["from"], first(repo)["target_value"]) == (18, 9)


def test_a_start_that_cannot_be_read_gives_the_advice_before_the_output(repo):
    said = repo.goal("set", "It", "--measure", "echo oops; exit 2", "--target", "no higher", code=1).err
    assert "error: the start could not be measured" in said
    assert "hint: Mend that" in said and said.endswith("It printed:\n│ oops\n")


def test_a_measure_that_was_just_read_shows_its_start(repo):
    todos(repo, 3)
    assert repo.goal("set", "No TODO", "--matches", "TODO").out.endswith("Next: git goal run no-todo\n")
    assert "3 at the start (target <= 0)" in repo.goal("show").out


def test_a_goal_of_ratchets_is_holding_or_broken_and_has_no_percentage(repo):
    todos(repo, 2)
    said = repo.goal("set", "No more", "--matches", "TODO", "--target", "no higher", "--ongoing").out
    assert "git goal assess no-more --base BRANCH" in said
    for count, word in ((2, "holding"), (3, "broken")):
        todos(repo, count)
        for command in (["assess", "--record"], ["status"], ["list"], ["show"]):
            shown = repo.goal(*command).out
            assert word in shown and "%" not in shown
    assert "Next: git goal run no-more" in shown


def test_assess_does_not_call_a_broken_ratchet_on_its_way(repo):
    todos(repo, 2)
    repo.goal("set", "No more", "--matches", "TODO", "--target", "no higher", "--ongoing")
    todos(repo, 3)
    assert repo.goal("assess").out.endswith("Passed without --strict. 1 guard rail broken.\n")
    repo.goal("assess", "--strict", code=1)


@pytest.mark.parametrize(
    ("flags", "said"),
    [([], "Not accepted, and still to be put right: m.py"), (["--accept"], "Accepted: m.py")],
)
def test_resume_says_what_became_of_a_short_cut(repo, flags, said):
    repo.commit("Code", {"m.py": "import os\n"})
    repo.goal("set", "No lint", "--findings", RUFF)
    repo.goal("run", "--", "sh", "-c", "echo 'import os  # noqa' >m.py", code=3)
    resumed = repo.goal("resume", *flags).out
    assert said in resumed and "its last proof failed" in resumed and "it is ready" not in resumed


def test_setting_a_goal_again_points_to_what_changes_its_target(repo):
    repo.goal("set", "Fewer", "--measure", "echo 9", "--target", "<= 5")
    assert "git goal kr set" in repo.goal("set", "Fewer", "--measure", "echo 9", "--target", "<= 3").out


def test_a_build_that_fails_is_named_when_there_is_no_size(repo):
    flags = "--size", "out", "--target", "no higher", "--check", "echo no compiler; false"
    said = repo.goal("set", "Small", *flags, code=1).err
    assert "out cannot be read, and the check `echo no compiler; false` failed" in said
    assert "│ no compiler" in said


@pytest.mark.parametrize(("count", "warned"), [(0, True), (1, False)])
def test_set_says_when_the_target_is_met_before_any_work(repo, count, warned):
    repo.write("notes", "text\n")
    todos(repo, count)
    assert ("This holds already" in repo.goal("set", "No TODO", "--matches", "TODO").out) == warned


def test_a_goal_whose_commands_pass_is_not_called_ready_before_the_proof(repo):
    repo.commit("Code", {"m.py": "import os\n"})
    repo.goal("set", "No lint", "--findings", RUFF)
    recorded(repo)
    repo.commit("Silence it", {"m.py": "import os  # noqa\n"})
    assert recorded(repo)["state"] == "satisfied"
    assert "Next: have it proved: git goal complete no-lint" in repo.goal("status").out
