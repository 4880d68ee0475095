"""Each guard of the page, as a real browser meets it. Every server here is the test's own."""

import json
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import pytest
from playwright.sync_api import expect

from gitgoal.goals.queue import enqueue
from gitgoal.web.server import Server
from tests.support.agents import scripted
from tests.support.sandbox import wait_until

pytestmark = pytest.mark.slow


class _Quiet(WSGIRequestHandler):
    timeout = 1

    def log_message(self, *_):
        pass


@pytest.fixture
def neighbour(start_server):
    """Another site on this machine, which serves `html` and notes what it is asked."""
    server = start_server(WSGIServer(("127.0.0.1", 0), _Quiet))
    server.url, server.html, server.asked = f"http://127.0.0.1:{server.server_port}/", "<p>Next door", []

    def app(request, start):
        server.asked.append(request)
        start("200 OK", [("Content-Type", "text/html")])
        return [server.html.encode()]

    server.set_app(app)
    return server


def test_without_this_launchs_token_nothing_shows(page, site, serve, goal):
    for address in (f"{site.origin}/", f"{site.origin}/goals/docs", site.origin + serve().base):
        assert page.goto(address).status == 403
        assert "Write the docs" not in page.content()


def test_another_host_name_for_the_same_server_is_refused(page, site, goal):
    assert page.goto(site.url.replace("127.0.0.1", "localhost")).status == 200
    assert page.goto(site.url.replace("127.0.0.1", "rebound.localhost")).status == 403


def test_another_site_can_neither_post_nor_read_nor_frame_even_with_the_token(page, site, goal, neighbour):
    neighbour.html = (
        f'<iframe src="{site.url}"></iframe>'
        f'<form method="post" action="{site.url}goals/docs/pause"><button>Go</button></form>'
    )
    page.goto(neighbour.url)
    assert "Write the docs" not in page.frames[1].content()
    assert page.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", site.url) == "refused"
    page.get_by_role("button").click()
    expect(page.locator("body")).to_contain_text("did not come from the page itself")
    assert goal()["status"] == "active"


def test_visiting_an_actions_address_changes_nothing(page, goal):
    assert page.goto("goals/docs/pause").status == 405
    assert goal()["status"] == "active"


def test_the_policy_stops_markup_that_got_in_all_the_same(page, goal, neighbour):
    page.goto("./")
    page.evaluate(
        """url => {
          window.stopped = [];
          addEventListener("securitypolicyviolation", (event) => stopped.push(event.effectiveDirective));
          document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
          document.body.insertAdjacentHTML("beforeend", `<img src="${url}">`);
          fetch(url).catch(() => {});
        }""",
        neighbour.url,
    )
    wait_until(lambda: set(page.evaluate("stopped")) >= {"script-src-elem", "img-src", "connect-src"})
    assert (page.evaluate("window.ran"), neighbour.asked) == (None, [])


def test_markdown_fetches_nothing_and_a_link_gives_away_no_token(page, site, goal, repo, neighbour):
    url = neighbour.url
    text = f"**Bold** <b>raw</b> ![chart]({url}a.png) [bad](javascript:alert(1)) [out]({url})"
    repo.goal("edit", "docs", "--objective", text)
    page.goto("goals/docs")
    expect(page.locator("#objective")).to_have_text(
        "Bold <b>raw</b> [image: chart] [bad](javascript:alert(1)) out"
    )
    expect(page.locator("#objective strong")).to_have_text("Bold")
    assert neighbour.asked == []
    page.get_by_role("link", name="out", exact=True).click()
    expect(page.locator("body")).to_have_text("Next door")
    assert not {"HTTP_REFERER", "HTTP_COOKIE"} & neighbour.asked[0].keys()


def test_only_recorded_evidence_inside_the_repository_is_shown(page, goal, repo, tmp_path):
    (tmp_path / "outside.txt").write_text("private words")
    repo.write("unnamed.txt", "private words")
    swapped = repo.write("swapped.txt", "fine")
    repo.goal("progress", "--note", "Done", "--evidence", "swapped.txt", "--evidence", "README.md")
    swapped.unlink()
    swapped.symlink_to(tmp_path / "outside.txt")
    repo.write(".git/private.txt", "private words")
    forged = ["../outside.txt", str(tmp_path / "outside.txt"), ".git/private.txt", "HEAD"]
    repo.write(".goals/events/docs/20200101T000000Z-a.md", f"---\nkind: progress\nevidence: {forged}\n---\n")
    assert page.goto("goals/docs/evidence?ref=README.md").status == 200
    for address in [
        *(f"goals/docs/evidence?ref={name}" for name in ("unnamed.txt", "swapped.txt", *forged)),
        *("unnamed.txt", "static/..%2Froutes.py", "edit/..%2FREADME", "goals/docs/events/..%2F..%2Fdocs"),
    ]:
        assert page.goto(address).status == 404, address
        assert "private words" not in page.content()


def test_the_file_that_opens_the_browser_is_private_and_leads_in(page, goal, repo, start_server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    server = start_server(Server(repo.workspace()))
    server.open_browser()
    (launcher,) = (repo.root / ".git/goal/web").iterdir()
    assert (wait_until(lambda: opened), launcher.stat().st_mode & 0o777) == ([launcher.as_uri()], 0o600)
    page.goto(opened[0], wait_until="commit")
    expect(page.locator("#tree")).to_contain_text("Write the docs")


def tag(field):
    return f'"></textarea></title><script>ran="{field}"</script><img src=x onerror=ran=1>'


def fill_every_field(repo):
    """Returns the names of the fields, each of which now holds its own `tag`."""
    keys = ("title", "owner", "tag", "scope", "protect")
    repo.git("switch", "--quiet", "--create", "<script>ran=1</script>")
    repo.git("config", "user.email", tag("author"))
    commit = repo.commit(tag("subject"), {"<img src=x onerror=ran=1>.html": tag("content")})
    repo.goal("set", tag("objective"), "--id", "x", "--due", "2999-01-01", *(f"--{k}={tag(k)}" for k in keys))
    repo.goal("kr", "add", "x", tag("text"), "--id", "a", "--target", '>= 5 " onerror')
    repo.goal("kr", "add", "x", "Checked", "--check", f"echo '{tag('command')}'; false")
    files = ("--evidence", "<img src=x onerror=ran=1>.html", "--evidence", commit)
    repo.goal("progress", "x", "--kr", "a=2", "--note", tag("note"), *files)
    repo.goal("drift", "x", "--note", tag("drift"), env={"GIT_GOAL_AGENT": tag("agent")})
    repo.goal("continue", "x", *scripted(f"echo '{tag('transcript')}'"))
    repo.goal("block", "x", "--reason", tag("reason"))
    enqueue(repo.workspace(), tag("queued"), edits={"parent": "x"})
    repo.write(".goals/broken.md", f"---\ndue: {json.dumps(tag('problem'))}\n---\n")
    return {
        *keys,
        "author",
        "subject",
        "content",
        "objective",
        "text",
        "command",
        "note",
        "drift",
        "agent",
    } | {*("transcript", "reason", "queued", "problem")}


def expect_only_text(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("body script, [onerror], img[src=x]").count() == 0


def test_script_tags_in_every_field_stay_text_in_every_view(page, site, repo):
    fields, complaints = fill_every_field(repo), []
    page.on("console", lambda message: complaints.append(message.text))
    waiting, seen, shown = [site.url], set(), ""
    while waiting:
        seen.add(address := waiting.pop())
        assert page.goto(address).status == 200, address
        expect_only_text(page)
        shown += page.locator("body").text_content()
        links = page.eval_on_selector_all("a[href]", "all => all.map((a) => a.href.split('#')[0])")
        waiting = list({*waiting, *links} - seen)
    assert {field for field in fields if tag(field) not in shown} == set()
    assert complaints == []


def test_script_tags_typed_or_arriving_live_stay_text(page, goal, repo):
    page.goto("goals/docs")
    page.fill("#value-pages", "<script>ran=1</script>")
    page.fill("#note", tag("note"))
    page.click("#record")
    expect(page.locator("#checkin .error")).to_contain_text("<script>")
    page.fill("#value-pages", "")
    page.click("#record")
    expect(page.locator("#timeline")).to_contain_text(tag("note"))
    repo.goal("edit", "docs", "--title", tag("title"))
    expect(page.locator("h1")).to_have_text(tag("title"))
    expect_only_text(page)


def test_script_tags_stay_text_in_the_html_report_which_fetches_nothing(page, repo, tmp_path):
    fill_every_field(repo)
    repo.goal("report", "-o", tmp_path / "report.html", code=1)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect_only_text(page)
    for field in ("title", "owner", "objective", "text", "note", "drift", "agent", "reason", "problem"):
        expect(page.locator("body")).to_contain_text(tag(field))
    expect(page.locator(".chart.values > svg")).to_be_visible()
    assert fetched == [page.url]
