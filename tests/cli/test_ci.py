"""`ci init`, and its recipes' shell steps, run against a bare remote and a stand-in for the host's API."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from gitgoal.cli import ci
from tests.support.pull_request import branch, edit, with_goal
from tests.support.sandbox import Sandbox
from tests.support.tools import project_tool, system_tool

SOURCE = ("--from", "https://example.com/git-goal.git@v1")
WORKFLOW = ".github/workflows/goals.yml"
# Keeps comments and pull requests in a file, and filters them with the real jq as `gh --jq` would.
GH = """\
import json, os, re, subprocess, sys
args, path = sys.argv[1:], os.environ["HOST_STATE"]
state = json.load(open(path))
after = lambda flag: args[args.index(flag) + 1]
if "--jq" in args:
    listed = json.dumps(state["pulls" if args[0] == "pr" else "comments"])
    sys.exit(subprocess.run(["jq", "-r", after("--jq")], input=listed, text=True).returncode)
if args[0] == "pr":
    state["pulls"].append({"number": 1, "isCrossRepository": False})
elif after("--method") == "POST":
    bot = {"login": "github-actions[bot]"}
    state["comments"].append({"id": 7, "user": bot, **json.load(open(after("--input")))})
else:
    number = int(re.search(r"issues/comments/(\\d+) ", " ".join(args))[1])
    next(each for each in state["comments"] if each["id"] == number).update(json.load(open(after("--input"))))
json.dump(state, open(path, "w"))
"""


class Host:
    """A bare remote, and a runner that checks it out as CI does: detached, with no identity."""

    def __init__(self, repo, folder):
        self.repo, self.folder, self.runs = repo, folder, 0
        self.remote = repo.clone(folder / "remote.git", "--bare")
        self.remote.git("config", "receive.advertisePushOptions", "true")
        self.state_file = folder / "state.json"
        impostor = {"id": 3, "user": {"login": "someone"}, "body": "<!-- git-goal --> not ours"}
        self.state_file.write_text(json.dumps({"comments": [impostor], "pulls": []}))
        Sandbox(folder).write("bin/gh", f"#!{sys.executable}\n{GH}", executable=True)

    @property
    def state(self):
        return json.loads(self.state_file.read_text())

    def protect_main(self):
        self.remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n', executable=True)

    def scratch(self):
        self.runs += 1
        (folder := self.folder / f"run-{self.runs}").mkdir()
        return folder

    def checkout(self, name):
        clone = self.remote.clone(self.scratch() / "project")
        clone.git("switch", "--quiet", "--detach", f"origin/{name}")
        return clone.root

    def run(self, scripts, folder, env):
        env = os.environ | {"HOME": str(self.scratch()), "HOST_STATE": str(self.state_file)} | env
        command = ["bash", "-e", "-c", "\n".join(scripts)]
        return subprocess.run(command, cwd=folder, env=env, text=True, capture_output=True)

    def github(self, path, job, folder, expressions=None, **env):
        workflow = yaml.safe_load(self.repo.read(path))
        env = workflow["env"] | {"GITHUB_REPOSITORY": "o/r", "GITHUB_REF_NAME": "main"} | env
        done = None
        for step in workflow["jobs"][job]["steps"]:
            if "run" in step and step["name"] != "Install git goal":
                given = {key: (expressions or {}).get(key, "") for key in step.get("env", ())}
                done = self.run([step["run"]], folder, env | given)
                if done.returncode:
                    break
        return done

    def gitlab(self, job, folder, **env):
        jobs = yaml.safe_load(self.repo.read(ci.GITLAB_JOBS))
        names = [*(parent if isinstance(parent := jobs[job]["extends"], list) else [parent]), job]
        variables = {key: value for name in names for key, value in jobs[name].get("variables", {}).items()}
        setup = jobs[".goals"]["before_script"][-1:] if ".goals" in names else []
        return self.run(
            [*setup, *jobs[job]["script"], *jobs[job].get("after_script", ())], folder, variables | env
        )

    def nights_on(self, name):
        return len(self.remote.git("ls-tree", "-r", "--name-only", name, ".goals/events").splitlines())


@pytest.fixture
def moved_goalpost(repo):
    system_tool("jq")
    edit(branch(with_goal(repo)), ">= 95%", ">= 90%")
    return repo


@pytest.mark.parametrize("options", [[], ["--record", "--matrix", "3", "--setup", "echo 'a: \"b\"' # $c"]])
def test_actionlint_accepts_the_workflows(repo, options):
    actionlint = project_tool("actionlint")
    files = repo.json("ci", "init", "github", *SOURCE, *options)["files"]
    done = subprocess.run([actionlint, *files], cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(files)) == (0, "", 1 + bool(options))


def test_no_job_both_runs_the_projects_code_and_can_write(repo):
    for path in repo.json("ci", "init", "github", "--record", *SOURCE)["files"]:
        workflow = yaml.safe_load(repo.read(path))
        assert workflow["permissions"] == {}
        assert "pull_request_target" not in repo.read(path)
        for job in workflow["jobs"].values():
            scripts = " ".join(step.get("run", "") for step in job["steps"])
            assert "${{" not in scripts
            assert ("write" in job["permissions"].values()) != ("git goal assess" in scripts)


def test_edited_files_are_kept_and_nothing_is_half_written(repo):
    repo.goal("ci", "init", "github", *SOURCE)
    assert repo.json("ci", "init", "github", *SOURCE)["files"] == {WORKFLOW: "unchanged"}
    repo.write(WORKFLOW, "mine")
    assert "--force" in repo.goal("ci", "init", "github", "--record", code=1).err
    assert (repo.read(WORKFLOW), len(list(repo.root.glob(".github/workflows/*")))) == ("mine", 1)


def test_an_existing_gitlab_pipeline_is_left_alone(repo):
    repo.write(".gitlab-ci.yml", "test: {script: [make]}\n")
    assert "under `include:`" in repo.goal("ci", "init", "gitlab", *SOURCE, "--force").out
    assert repo.read(".gitlab-ci.yml") == "test: {script: [make]}\n"


def test_a_login_never_reaches_the_workflow(repo, monkeypatch):
    assert (
        "holds a login"
        in repo.goal("ci", "init", "github", "--from", "https://a:b@example.com/x", code=2).err
    )
    for url in ("https://a:secret@example.com/team/goal.git", "git@example.com:team/goal.git"):
        monkeypatch.setattr(ci, "_origins", lambda url=url: iter([(url, "abc123")]))
        assert ci.own_source() == "git+https://example.com/team/goal.git@abc123"


@pytest.mark.slow
@pytest.mark.parametrize("shards", [1, 2])
def test_the_github_job_fails_until_labelled_and_keeps_one_comment(moved_goalpost, tmp_path, shards):
    moved_goalpost.goal("ci", "init", "github", *SOURCE, "--matrix", shards, "--setup", "touch ready")
    host = Host(moved_goalpost, tmp_path)
    for labels, code in ((["goal-allow-goalposts?"], 1), (["bug", "goal-allow-goalpost"], 0)):
        temp, desk = host.scratch(), host.scratch()
        env = {"RUNNER_TEMP": str(temp), "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": f"{temp}/summary"}
        first, *_ = [
            host.github(
                WORKFLOW,
                "assess",
                host.checkout("topic"),
                {"LABELS": json.dumps(labels), "SHARD": str(n + 1)},
                **env,
            )
            for n in range(shards)
        ]
        assert first.returncode == code, first.stderr
        assert f"::{'error' if code else 'warning'} file=.goals/cov.md" in first.stdout
        assert "target lowered from 95% to 90%" in (temp / "summary").read_text()
        shutil.copytree(temp / "goals", desk / "reports")
        result = {"NUMBER": "5", "RESULT": "failure" if code else "success"}
        assert host.github(WORKFLOW, "comment", desk, result).returncode == 0
        impostor, comment = host.state["comments"]
        assert impostor["body"].endswith("not ours")
        assert re.match(rf"<!-- git-goal -->\n#+ {'❌' if code else '✅'}", comment["body"])
    host.github(WORKFLOW, "comment", host.scratch(), {"NUMBER": "5", "RESULT": "failure"})
    assert "did not finish" in host.state["comments"][1]["body"]


def github_night(host):
    path, env = ".github/workflows/goals-record.yml", {"RUNNER_TEMP": str(host.scratch())}
    assert host.github(path, "measure", host.checkout("main"), **env).returncode == 0
    return host.github(path, "land", host.checkout("main"), **env)


def gitlab_night(host):
    measured, landing = host.checkout("main"), host.checkout("main")
    assert host.gitlab("goals-measure", measured).returncode == 0
    shutil.copy(measured / "goal-evidence.patch", landing)
    url = host.remote.root.as_uri().removesuffix(".git")
    return host.gitlab(
        "goals-land", landing, CI_PROJECT_URL=url, CI_DEFAULT_BRANCH="main", GIT_GOAL_TOKEN="dummy"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("service", "night"), [("github", github_night), ("gitlab", gitlab_night)])
def test_nightly_evidence_lands_and_piles_up_in_one_request_once_main_is_protected(
    repo, tmp_path, service, night
):
    system_tool("jq")
    with_goal(repo).goal(
        "ci", "init", service, "--record", *SOURCE, "--setup", "touch litter; git add litter"
    )
    host = Host(repo, tmp_path)
    assert (night(host).returncode, host.nights_on("main")) == (0, 1)
    host.protect_main()
    assert [night(host).returncode for _ in range(2)] == [0, 0]
    assert (host.nights_on("main"), host.nights_on("goal-evidence")) == (1, 3)
    assert len(host.state["pulls"]) == (service == "github")
    assert "litter" not in host.remote.git("ls-tree", "--name-only", "goal-evidence")


@pytest.fixture
def gitlab_api():
    notes = [{"id": 1, "author": {"id": 99}, "body": "<!-- git-goal --> not ours"}]

    class Api(BaseHTTPRequestHandler):
        def answer(self, document):
            self.send_response(200 if self.headers["PRIVATE-TOKEN"] == "dummy" else 401)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        def sent(self):
            return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def do_GET(self):
            self.answer({"id": 5} if self.path == "/user" else notes * self.path.endswith("&page=1"))

        def do_POST(self):
            notes.append({"id": len(notes) + 1, "author": {"id": 5}, **self.sent()})
            self.answer(notes[-1])

        def do_PUT(self):
            notes[int(self.path.rpartition("/")[2]) - 1].update(self.sent())
            self.answer({})

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", notes
        server.shutdown()


@pytest.mark.slow
def test_the_gitlab_job_fails_until_labelled_and_keeps_one_note(moved_goalpost, tmp_path, gitlab_api):
    moved_goalpost.goal("ci", "init", "gitlab", *SOURCE)
    host, (url, notes) = Host(moved_goalpost, tmp_path), gitlab_api
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": moved_goalpost.git("rev-parse", "main")}
    request |= {"CI_MERGE_REQUEST_PROJECT_ID": "1", "CI_MERGE_REQUEST_IID": "2", "CI_API_V4_URL": url}
    for labels, code in (("bug", 1), ("bug,goal-allow-goalpost", 0)):
        folder = host.checkout("topic")
        assert host.gitlab("goals", folder, CI_MERGE_REQUEST_LABELS=labels, **request).returncode == code
        assert ("<failure" in (folder / "goal-reports/1.xml").read_text()) == bool(code)
        assert "so no comment" in host.gitlab("goals-comment", folder, **request).stdout
        assert host.gitlab("goals-comment", folder, GIT_GOAL_TOKEN="dummy", **request).returncode == 0
        assert len(notes) == 2
        assert notes[1]["body"].startswith(f"<!-- git-goal -->\n### {'❌' if code else '✅'}")
