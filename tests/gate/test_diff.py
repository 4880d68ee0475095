import sys

from tests.support.pull_request import branch, edit, key_result, said, with_goal


def test_it_shows_values_notes_and_goalposts_and_runs_nothing(repo, tmp_path):
    marker = tmp_path / "ran"
    edit(with_goal(repo), "cat pct.txt", f"touch {marker}; cat pct.txt")
    repo.goal("progress", "--kr", "flaky=5", "--note", "old news")
    repo.goal("assess", "--record")
    base = repo.git("rev-parse", "--short=7", "HEAD")
    work = branch(repo).commit("Cover more\n\nGoal: cov", {"pct.txt": "86\n"})[:7]
    repo.goal("assess", "--record")
    repo.goal("progress", "--kr", "flaky=3", "--note", "fixed two")
    edit(repo, ">= 95%", ">= 90%")
    marker.unlink()
    assert repo.goal("diff", "main").out == (
        f"Compared with main at {base}, as recorded.\n\n"
        "cov  active  28% → 47%  this branch's goal\n"
        f"  ✗ pct                    80% → 86% (target >= 90%)  measured at {work}\n"
        f"  ✓ suite                  passed                     measured at {work}, unchanged\n"
        "  ✗ flaky                  5 → 3 (target <= 0)        claimed\n"
        "  ✗ the-guide-is-reviewed  not done                   unchanged\n"
        "  Note: fixed two (test@example.com)\n\n"
        "goalpost: cov: pct: target lowered from 95% to 90%\n"
        "1 goalpost moved.\n"
    )
    assert not marker.exists()


def test_old_evidence_seen_from_both_ends_is_no_comparison(repo):
    with_goal(repo).goal("assess", "--record")
    branch(repo).commit("Drop tests\n\nGoal: cov", {"pct.txt": "10\n"})
    pct = key_result(repo.json("diff", "main"), "pct")
    assert pct["compared"] is None
    assert pct["comparison"].endswith("; not since")


def test_spend_is_that_of_the_branchs_own_turns(repo):
    agent = ["--", sys.executable, "-c", "import os; open(os.urandom(4).hex(), 'w').close()"]
    with_goal(repo).goal("continue", *agent)
    branch(repo).goal("continue", *agent)
    goal = repo.json("diff", "main")["goals"][0]
    assert (goal["spent"]["turns"], goal["usage"]["turns"]) == (1, 2)
    assert "Agents spent: 1 turn" in repo.goal("diff", "main").out


def test_commits_outside_the_scope_are_drift(repo):
    branch(with_goal(repo, "scope: [src]")).commit("Inside\n\nGoal: cov", {"src/a.py": ""})
    stray = repo.commit("Tidy up", {"src/b.py": "", "docs/é x.md": ""})
    repo.goal("progress", "--note", "our own commits are not drift")
    expected = [f"drift: {stray[:7]} (Tidy up) is outside the scope: docs/é x.md"]
    assert said(repo.json("diff", "main", cwd="src"), fails=False) == expected


def test_another_branch_can_be_read_without_checking_it_out(repo):
    with_goal(repo, "protect: [suite.txt]")
    branch(repo).commit("Rig it\n\nGoal: cov", {"suite.txt": "ok!\n"})
    repo.git("switch", "--quiet", "main")
    repo.write("suite.txt", "not the branch's")
    report = repo.json("diff", "main...topic")
    assert (report["serves"], said(report)) == ("cov", ["goalpost: the protected file suite.txt was edited"])
    assert repo.goal("diff", "main...").out.endswith("No goal changed.\n")


def test_removing_a_goal_that_had_ended_is_only_a_change(repo):
    with_goal(repo).goal("abandon")
    branch(repo).goal("rm", "cov", "--yes")
    report = repo.json("diff", "main")
    assert report["goals"][0]["removed"]
    assert said(report, fails=False) == ["changed: goal removed (Raise coverage)"]
