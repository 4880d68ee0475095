"""The page's server, without a browser."""

import re

import pytest

from gitgoal.git.snapshot import take_snapshot
from gitgoal.guard.pinning import hold_pin, load_pin
from gitgoal.web.guard import MAX_BODY
from gitgoal.web.server import Server
from tests.support.agents import scripted
from tests.support.calculator import LOOSEN, calculator
from tests.support.crashes import crash_logs, fail
from tests.support.cron import Cron
from tests.support.runs import run
from tests.support.sandbox import AS_AGENT
from tests.web.conftest import Client

FILE = ".goals/docs.md"


def save(site, text, stem="docs"):
    seen = re.search(r'name="seen" value="(\w+)"', site.get(f"edit/{stem}").text)[1]
    return site.post(f"edit/{stem}", text=text, seen=seen)


def test_it_listens_on_loopback_with_a_new_token_at_each_launch(repo, start_server):
    one, other = (start_server(Server(repo.workspace())) for _ in range(2))
    assert one.socket.getsockname()[0] == "127.0.0.1"
    assert len({server.url.split("/")[3] for server in (one, other)}) == 2


def test_a_port_in_use_is_a_clear_error(repo, site):
    assert "cannot be used" in repo.goal("web", "--port", site.host.split(":")[1], code=1).err


def test_a_change_needs_the_token_the_host_the_origin_and_post(site, goal):
    pause, ours = "goals/docs/pause", {"Origin": site.origin}
    refused = [
        site.ask("POST", f"/{pause}", **ours),
        site.ask("POST", f"{site.base[:-2]}/{pause}", **ours),
        site.ask("POST", f"/%C3%A9/{pause}", **ours),
        site.ask("POST", pause),
        site.ask("POST", pause, Origin="null"),
        site.ask("POST", pause, Origin="http://127.0.0.1:1"),
        site.ask("POST", pause, Host="localhost.example.com", Origin="http://localhost.example.com"),
        site.ask("GET", "", Origin="http://example.com"),
        site.ask("GET", pause, **ours),
        site.ask("PUT", pause, **ours),
        site.ask("POST", pause, Content_Length=str(MAX_BODY + 1), **ours),
    ]
    assert [answer.status for answer in refused] == [403] * 8 + [405, 405, 413]
    assert all("default-src 'none'" in answer.headers["Content-Security-Policy"] for answer in refused)
    assert not any(site.base in answer.text for answer in refused[:8])
    assert goal()["status"] == "active"
    assert site.post(pause).status == 200
    assert goal()["status"] == "paused"


def test_a_view_is_drawn_again_only_after_a_change(site, goal, repo, monkeypatch):
    monkeypatch.setattr("gitgoal.web.site._REDRAW_SECONDS", 10**12)
    version = site.get().headers["ETag"]
    assert site.get(If_None_Match=version).status == 304
    repo.write(FILE, repo.read(FILE).replace("Write the docs", "Write the manual"))
    assert "Write the manual" in site.get(If_None_Match=version).text


def test_looking_runs_no_command_and_changes_nothing(site, repo):
    repo.goal("set", "Watch", "--check", "touch ran")
    before = repo.subjects()
    assert [site.get(path).status for path in ("", "goals/watch", "edit/watch")] == [200] * 3
    assert (repo.subjects(), repo.git("status", "--porcelain")) == (before, "")


def test_a_repository_without_commits_or_goals_says_how_to_start(empty_repo, start_server):
    site = Client(start_server(Server(empty_repo.workspace())).url)
    assert "No goals yet" in site.get().text
    empty_repo.write(".goals/目標 一.md", "# 目標\n\nBy hand.\n")
    address = re.search(r'href="([^"]*/goals/[^"]*)"', site.get().text)[1]
    assert "By hand." in site.get(address).text


def test_a_removed_goals_button_does_not_act_on_one_that_starts_the_same(site, repo):
    repo.goal("set", "Docs again", "--id", "docs-again")
    assert site.post("goals/docs/pause").status == 404
    assert repo.json("show")["status"] == "active"


def test_cancelling_without_the_confirmation_is_refused(site, goal):
    assert site.post("goals/docs/cancel").status == 409
    assert goal()["status"] == "active"


def test_saving_one_limit_keeps_what_someone_else_set_meanwhile(site, goal, repo):
    repo.goal("budget", "--cost", "9")
    site.post("goals/docs/budget", turns="4", cost="", **{"was:turns": "", "was:cost": ""})
    assert goal()["budget"] == {"turns": 4, "output_tokens": None, "seconds": None, "cost": 9}


def test_a_commit_that_a_hook_rejects_is_said_to_be_saved_but_not_committed(site, goal, repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    (warning,) = site.post("goals/docs/checkin", note="Kept").json["warnings"]
    assert "not committed" in warning
    assert goal()["log"][-1]["note"] == "Kept"


def test_the_editor_keeps_the_files_line_endings_and_byte_order_mark(site, repo):
    repo.commit("By hand", {".goals/hand.md": "\ufeff# Hand\r\n\r\nOne.\nTwo.\r\n"})
    assert save(site, "# Hand\n\nOne.\nTwo.\nThree.\n", "hand").status == 200
    assert repo.read(".goals/hand.md") == "\ufeff# Hand\r\n\r\nOne.\nTwo.\r\nThree.\r\n"


def test_a_long_file_saves_and_an_emptied_one_does_not(site, goal, repo):
    text = repo.read(FILE) + "\n## Notes\n\n" + "é" * 200_000 + "\n"
    assert [save(site, text).status, save(site, " \n").status] == [200, 400]
    assert repo.read(FILE) == text


@pytest.mark.parametrize(("starter", "repinned"), [({}, True), (AS_AGENT, False)])
def test_only_a_persons_page_moves_the_pin_with_an_edit(serve, goal, repo, starter, repinned):
    ws = repo.workspace()
    hold_pin(ws, ws.load(FILE), "schedule:test", take_snapshot(ws.repo))
    answer = save(serve(starter), repo.read(FILE).replace(">= 10", ">= 5"))
    assert (answer.status == 200) == repinned
    assert load_pin(ws, "docs").goal.key_results[0].target.value == (5 if repinned else 10)


def test_an_agents_page_has_only_an_agents_rights(serve, goal):
    site = serve(AS_AGENT)
    assert site.post("goals/docs/budget", turns="99").json["error"] == "an agent cannot set a budget"
    site.post("goals/docs/checkin", **{"kr:reviewed": "done"})
    assert goal()["key_results"][1]["state"] == "unsatisfied"


def test_accepting_covers_only_the_changes_that_were_shown(site, goal, repo):
    repo.goal("run", *scripted(f"sed -i 's/>= 10/>= 9/' {FILE}"), code=3)
    shown = site.post("goals/docs/resume").json
    repo.write(FILE, repo.read(FILE).replace(">= 9", ">= 1"))
    again = site.post("goals/docs/resume", accept=shown["accept"]).json
    assert again["changes"] != shown["changes"]
    assert goal()["status"] == "needs_input"


def test_a_change_that_failed_the_proof_is_shown_and_accepted_by_its_box(site, repo):
    run(calculator(repo, "pytest -q"), LOOSEN, "true", code=3)
    page = site.get("goals/make-it").text
    assert "replay failed" in page and "+    assert half(6) == 2" in page
    site.post("goals/make-it/resume", **{re.search(r'name="(accept-\w+)"', page)[1]: "on"})
    assert repo.json("complete")["basis"] == "proved"


def test_a_turn_is_not_started_for_a_paused_goal_or_an_unknown_agent(site, goal, repo):
    assert "not a known agent" in site.post("goals/docs/continue", agent="sh").json["error"]
    repo.goal("pause")
    assert "not active but paused" in site.post("goals/docs/continue", agent="claude").json["error"]
    assert not (repo.root / ".git/goal/web").exists()


def test_a_schedule_shows_its_last_run_next_run_and_failures(site, goal, repo, tmp_path):
    def shown():
        section = re.search(r'<section id="schedule".*?</section>', site.get("goals/docs").text, re.DOTALL)[0]
        return dict(re.findall(r"<dt>(.*?)</dt><dd[^>]*>(.*?)</dd>", section))

    cron = Cron(tmp_path)
    repo.goal("schedule", "add", "docs", "--cron", "0 9 * * *", "--retries", "0", "--", "false")
    assert (shown()["Last run"], shown()["Next run"][-5:], shown()["Failures"]) == (
        "not yet",
        "09:00",
        "none",
    )
    cron.fire()
    assert "2031-03-01" in shown()["Last run"]
    assert shown()["Failures"] == "1 in the last run, 1 in all"


def test_a_long_timeline_comes_in_pages(site, goal, repo):
    for number in range(40):
        repo.write(
            f".goals/events/docs/20200101T0000{number:02}Z-a.md", f"---\nkind: drift\n---\nNote {number}."
        )
    first, second = site.get("goals/docs").text, site.get("goals/docs?older=30").text
    assert all((f"Note {number}." in first) != (f"Note {number}." in second) for number in range(40))
    assert "Note 39." in first


def test_evidence_that_is_an_image_or_binary_is_never_sent_as_itself(site, goal, repo):
    repo.commit("Add", {"shot.png": b"\x89PNG\0", "blob.bin": b"\0\1", "art.svg": "<svg onload='x()'/>"})
    shown = {}
    for name in ("shot.png", "blob.bin", "art.svg"):
        repo.goal("progress", "--note", "See", "--evidence", name)
        shown[name] = site.get(f"goals/docs/evidence?ref={name}").text
    assert 'src="data:image/png;base64,iVBORwA="' in shown["shot.png"]
    assert "This is a binary file" in shown["blob.bin"]
    assert "&lt;svg onload" in shown["art.svg"]


def test_a_crash_is_a_500_that_names_its_log(site, repo, goal, monkeypatch):
    monkeypatch.setattr("gitgoal.web.routes.goal_named", fail)
    page, change = site.get("goals/docs"), site.post("goals/docs/pause")
    first, second = crash_logs(repo)
    assert (page.status, change.status) == (500, 500)
    assert str(first) in page.text and change.json["hint"].endswith(str(second))
    assert "RuntimeError: a bug" in first.read_text()


def test_a_ready_made_measure_shows_what_it_found(site, repo):
    repo.commit("Code", {"a.py": "# TODO <b>\n"})
    repo.goal("set", "Tidy", "--matches", "TODO", "--target", "no higher", "--ongoing")
    repo.goal("assess", "--record")
    shown = site.get("goals/tidy").text
    assert "matches: TODO" in shown and "<small>holding</small>" in shown and "no higher than 1" in shown
    assert "a.py:1: # TODO &lt;b&gt;" in site.get(f"goals/tidy/events/{repo.events('tidy')[-1].name}").text
