"""Each action of the page, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from gitgoal.goals.queue import enqueue, queued
from tests.support.agents import scripted
from tests.support.sandbox import wait_until

pytestmark = pytest.mark.slow
FILE = ".goals/docs.md"


def press(page, name):
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).click()


def expect_status(page, status):
    expect(page.locator("#toolbar .badge")).to_have_text(status)


def test_pausing_and_resuming_by_keyboard_alone(page, goal, repo):
    page.goto("goals/docs")
    for _ in range(5):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Pause")).to_be_focused()
    page.keyboard.press("Enter")
    expect_status(page, "paused")
    assert goal()["status"] == "paused"
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    page.keyboard.press("Enter")
    expect_status(page, "active")
    wait_until(lambda: repo.subjects()[:2] == ["chore(goal): resume docs", "chore(goal): pause docs"])


def test_a_narrow_screen_keeps_pause_in_view_and_needs_no_sideways_scrolling(page, goal, repo):
    repo.goal("edit", "docs", "--title", "W" * 150)
    page.set_viewport_size({"width": 340, "height": 500})
    for address in ("", "edit/docs", "goals/docs"):
        page.goto(address or "./")
        assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.locator("#timeline").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 500
    expect(page.get_by_role("button", name="Pause")).to_be_in_viewport(ratio=1)


def test_the_page_is_dark_when_the_system_is(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    page.goto("./")
    assert brightness("dark") < 50 < 200 < brightness("light")


def test_a_check_in_keeps_its_text_through_a_refusal_and_a_live_update(page, goal, repo):
    page.goto("goals/docs")
    page.fill("#value-pages", "lots")
    page.check("#value-reviewed")
    page.fill("#note", "Wrote the intro ✍")
    page.fill("#evidence", "README.md")
    press(page, "Record")
    expect(page.locator("#checkin .error")).to_contain_text("'lots' is not a number")
    repo.goal("progress", "--kr", "pages=3")
    expect(page.locator(".current")).to_contain_text("3")
    page.fill("#value-pages", "+4")
    press(page, "Record")
    expect(page.locator("#timeline")).to_contain_text("Wrote the intro ✍")
    expect(page.locator("#note")).to_have_value("")
    pages, reviewed, _ = goal()["key_results"]
    assert (pages["current"], reviewed["state"], reviewed["evidence"]) == (7, "satisfied", ["README.md"])


def test_pausing_while_editing_keeps_the_text_and_the_save_goes_through(page, goal, repo):
    page.goto("goals/docs")
    page.get_by_role("link", name="Edit").click()
    text = repo.read(FILE).replace("Write the docs", "Write the manual")
    page.fill("#text", text)
    press(page, "Pause")
    expect_status(page, "paused")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Write the manual")
    assert repo.read(FILE) == text
    assert repo.git("status", "--porcelain") == ""


def test_a_save_over_a_file_that_changed_is_refused_and_keeps_the_typed_text(page, goal, repo):
    page.goto("edit/docs")
    mine = repo.read(FILE) + "\n## Mine\n"
    page.fill("#text", mine)
    repo.goal("edit", "docs", "--owner", "theirs@example.com")
    expect(page.locator("#on-disk pre")).to_contain_text("theirs@example.com")
    press(page, "Save")
    expect(page.locator("#editor .error")).to_contain_text("changed while you were editing it")
    expect(page.locator("#text")).to_have_value(mine)
    assert goal()["owner"] == "theirs@example.com"

    press(page, "Let my text replace this version")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Write the docs")
    assert repo.read(FILE) == mine


def test_dropping_ones_text_loads_the_new_version(page, goal, repo):
    page.goto("edit/docs")
    page.fill("#text", "# Mine\n")
    repo.goal("edit", "docs", "--owner", "theirs@example.com")
    press(page, "Drop my text")
    expect(page.locator("#text")).to_have_value(repo.read(FILE))
    expect(page.locator("#on-disk")).to_be_hidden()


def test_a_file_that_breaks_on_disk_shows_and_can_be_fixed(page, goal, repo):
    page.goto("./")
    good = repo.read(FILE)
    repo.write(FILE, good.replace("2999-01-01", "soon"))
    expect(page.locator("#problems")).to_contain_text("'soon' is not a date")
    page.get_by_role("link", name="Fix it").click()
    page.fill("#text", good.replace("2999-01-01", "later"))
    press(page, "Save")
    expect(page.locator("#editor .error")).to_contain_text("'later' is not a date")
    page.fill("#text", good.replace("2999", "2998"))
    press(page, "Save")
    expect(page.locator("#heading")).to_contain_text("due 2998-01-01")


def test_setting_and_clearing_budgets_resets_no_usage_and_starts_nothing(page, goal, repo):
    repo.goal("continue", *scripted("true"))
    page.goto("goals/docs")
    page.click("#change-limits")
    for name, limit in {"turns": "1", "output_tokens": "500k", "seconds": "2h", "cost": "2.50"}.items():
        page.fill(f"#limit-{name}", limit)
    page.keyboard.press("Enter")
    expect_status(page, "budget limited")
    assert goal()["budget"] == {"turns": 1, "output_tokens": 500000, "seconds": 7200, "cost": 2.5}
    for name in goal()["budget"]:
        page.click(f"#clear-{name}")
        expect(page.locator(f"#clear-{name}")).to_be_disabled()
        assert goal()["budget"][name] is None
        assert goal()["budget"]["cost"] == (None if name == "cost" else 2.5)
    repo.goal("budget", "--turns", "9", "--cost", "3")
    press(page, "Clear all")
    expect(page.locator("#clear-all")).to_be_disabled()
    expect_status(page, "active")
    assert set(goal()["budget"].values()) == {None}
    assert (goal()["usage"]["turns"], repo.workspace().runs.live()) == (1, [])


def test_reordering_the_queue(page, goal, repo):
    for title in ("First", "Second", "Third"):
        enqueue(repo.workspace(), title)
    page.goto("./")
    press(page, "Move up: Third")
    expect(page.locator("#queue .name")).to_have_text(["First", "Third", "Second"])
    expect(page.get_by_role("button", name="Move up: Third")).to_be_focused()
    press(page, "Move down: First")
    expect(page.locator("#queue .name")).to_have_text(["Third", "First", "Second"])
    assert [state.id for state in queued(repo.workspace())] == ["third", "first", "second"]


def test_cancelling_asks_first_and_reopening_undoes_it(page, goal):
    page.goto("goals/docs")
    press(page, "Cancel…")
    page.keyboard.press("Enter")
    expect(page.locator("#cancel")).to_be_hidden()
    assert goal()["status"] == "active"
    press(page, "Cancel…")
    page.get_by_label("Why").fill("Plans changed")
    press(page, "Cancel the goal")
    expect_status(page, "abandoned")
    assert goal()["reason"] == "Plans changed"
    press(page, "Reopen")
    expect_status(page, "active")
    assert goal()["status"] == "active"


def test_continuing_runs_one_turn_and_shows_it_as_it_goes(page, goal, repo, tmp_path):
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Building it"}]}}
    ended = {"type": "result", "subtype": "success", "session_id": "s", "usage": {"output_tokens": 7}}
    wait = 'until [ -f "$HOME/go" ]; do sleep 0.05; done'
    first, last = (f"echo '{json.dumps(line)}'" for line in (said, ended))
    script = "\n".join(["#!/bin/sh", "cat >/dev/null", first, wait, "touch built", last])
    repo.write(tmp_path / "bin/claude", script, executable=True)
    repo.git("config", "goal.agent", "claude")
    repo.commit("Shadow the program", {"gitgoal/__init__.py": "raise SystemExit('the wrong package')\n"})
    page.goto("goals/docs")
    try:
        press(page, "Continue one turn")
        expect(page.locator("#turn")).to_contain_text("claude is working")
        expect(page.locator("#turn-output")).to_contain_text("Building it")
        expect(page.locator("#continue")).to_be_disabled()
    finally:
        (tmp_path / "home/go").touch()
    expect(page.locator("#turn")).to_contain_text("The turn has ended")
    expect(page.locator("#audit")).to_contain_text("the check passed")
    assert goal()["usage"]["turns"] == 1


def test_a_run_from_a_terminal_is_followed_and_paused_without_a_reload(page, goal, repo):
    page.goto("goals/docs")
    page.evaluate("window.sameDocument = true")
    run = repo.spawn("run", *scripted("echo Reading the code; sleep 600"))
    try:
        expect(page.locator("#turn-output")).to_have_text("Reading the code")
        press(page, "Pause")
        wait_until(lambda: run.poll() is not None)
    finally:
        run.terminate()
        run.communicate()
    assert run.returncode == 6
    expect(page.locator("#timeline")).to_contain_text("Turn 1")
    expect(page.locator("#turn")).to_be_hidden()
    assert page.evaluate("window.sameDocument")


def test_what_needs_a_person_comes_first_and_a_broken_pin_must_be_accepted(page, goal, repo):
    repo.goal("run", *scripted(f"sed -i 's/>= 10/>= 1/' {FILE}"), code=3)
    page.goto("./")
    expect(page.locator("h2:visible")).to_contain_text(["Needs you", "Open goals"])
    press(page, "Resume")
    expect(page.locator("#accept li").first).to_contain_text("from 10 to 1")
    assert goal()["status"] == "needs_input"
    press(page, "Accept and resume")
    expect(page.locator("#waiting article")).to_have_count(0)
    assert goal()["status"] == "active"


def test_answering_an_agents_question_resumes_the_goal_and_reaches_its_next_turn(page, goal, repo):
    repo.goal("block", "--needs-input", "--reason", "Which index?")
    page.goto("./")
    page.get_by_role("link", name="Answer").click()
    page.get_by_label("Your answer").fill("Use trigrams")
    press(page, "Answer and resume")
    expect_status(page, "active")
    expect(page.locator("#toast")).to_contain_text("Nothing was started")
    assert "Use trigrams" in repo.goal("context").out


def test_a_verdict_leads_to_its_evidence_commit_and_files_and_each_leads_back(page, goal, repo):
    commit = repo.commit("Add the review", {"review.txt": "one\nlooks good\n"})
    repo.goal("kr", "add", "docs", "Builds", "--check", "echo all built")
    repo.goal("progress", "--kr", "reviewed=done", "--evidence", "review.txt:2", "--evidence", commit)
    repo.goal("assess", "--record")
    page.goto("goals/docs")
    page.locator("#audit").get_by_role("link", name="review.txt:2").click()
    expect(page.locator(".source .marked")).to_have_text("looks good")
    page.locator("#cited").get_by_role("link", name="Check-in").click()
    expect(page.locator(".verdict")).to_contain_text("Reviewed")
    page.get_by_role("link", name=f"commit {commit[:7]}").click()
    expect(page.locator("main")).to_contain_text("review.txt")
    page.get_by_role("link", name="Back to the goal's audit").click()
    page.locator(".verdict", has_text="Builds").get_by_role("link", name="evidence").click()
    expect(page.locator(".tail")).to_have_text("all built")


def test_a_server_that_has_stopped_is_noticed_and_loses_no_text(page, goal, repo):
    server = repo.spawn("web", "--json")
    try:
        page.goto(json.loads(server.stdout.readline())["url"] + "goals/docs")
        page.fill("#note", "Not lost")
    finally:
        server.terminate()
        errors = server.communicate()[1]
    assert (server.returncode, errors) == (0, "")
    expect(page.locator("#connection")).to_contain_text("Stopped")
    press(page, "Record")
    expect(page.locator("#checkin .error")).to_contain_text("cannot be reached")
    expect(page.locator("#note")).to_have_value("Not lost")
