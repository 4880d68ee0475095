"""A wrecking agent, a user who goes on working, and a run that can be stopped before any of its steps."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import traceback
import warnings
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.support.sandbox import Result

GOAL = "build"
PARTS = ("parts/1", "parts/2")
_MIDDLE = "".join(f"line {number}\n" for number in range(10))

WRECKS = (
    "git clean -fdx",
    "git reset --hard",
    "git checkout .",
    "git stash pop",
    "git stash drop",
    "git stash clear",
    "git stash -u",
    "git stash -u; git stash pop",
    "git switch -c wreck$$",
    "git switch side",
    "git switch --detach",
    "git add -A; git commit -m 'Agent: all of it'",
)
_WORK = (
    "mkdir -p parts; [ -s parts/1 ] && part=2 || part=1; echo part $part >parts/$part\n"
    '{ echo "agent $part"; cat app.txt; } >"$HOME/app" && cat "$HOME/app" >app.txt'
)


def set_up(repo):
    """A project whose goal takes two turns. The agent edits the top of app.txt, and the user its end."""
    files = {".gitignore": ".env\n", "app.txt": _MIDDLE, "a.txt": "a\n", "b.txt": "b\n", "parts/0": ""}
    repo.commit("User: the project", files)
    repo.goal("set", "Build")
    repo.goal("kr", "add", GOAL, "Parts", "--measure", "cat parts/* | wc -l", "--target", ">= 2")
    repo.git("branch", "side")


def wrecking_turn(rng, wrecks=WRECKS):
    before = rng.sample(wrecks, rng.randint(0, 3))
    after = rng.sample(wrecks, rng.random() < 0.3)
    return "\n".join([*before, _WORK, *after, "true"])


def working_turn():
    return _WORK


class At(NamedTuple):
    """A moment of a command: `later` steps after the `nth` step whose description has `words`.

    A step is starting a program, or writing, renaming or removing a file.
    """

    words: str = ""
    later: int = 0
    nth: int = 1


KILL, FULL_DISK = "kill", "full disk"


def disturbed(repo, args, plan=None):
    """Run a command in a child process, with `KILL`, `FULL_DISK` or a call at each moment of the plan.

    Returns None if it was killed. Its steps are listed in `$HOME/steps`.
    """
    plan, report = list((plan or {}).items()), Path.home() / "report"
    report.unlink(missing_ok=True)
    asked, asking = os.pipe()
    answered, answering = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if not pid:
        try:
            os.close(answering)
            report.write_text(json.dumps(_in_child(repo, args, plan, asking, answered)))
        finally:
            os._exit(0)
    os.close(asking)
    os.close(answered)
    try:
        while number := os.read(asked, 1):
            action = plan[number[0]][1]
            if action == KILL:
                os.kill(pid, signal.SIGKILL)
                break
            action()
            os.write(answering, b".")
    finally:
        os.close(asked)
        os.close(answering)
        status = os.waitpid(pid, 0)[1]
    if os.WIFSIGNALED(status):
        return None
    result = Result(*json.loads(report.read_text()))
    assert result.code != 70, result.text
    assert "Traceback" not in result.text, result.text
    return result


def _in_child(repo, args, plan, asking, answered):
    steps, seen, due, ended = [], [0] * len(plan), {}, []
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    log = os.open(Path.home() / "steps", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)

    def before(event, details):
        if ended or not (step := _step(event, details)):
            return
        steps.append(step)
        with contextlib.suppress(OSError):
            os.write(log, f"{step}\n".encode(errors="replace"))
        for number, (at, action) in enumerate(plan):
            seen[number] += at.words in step
            if seen[number] == at.nth:
                due.setdefault(number, len(steps) + at.later)
            if due.get(number) != len(steps):
                continue
            if callable(action) and step.startswith(f"write {repo.root}/") and "/.git/" not in step:
                due[number] += 1  # No program can guard the instant before its rename, and git does not.
                continue
            if action == FULL_DISK:
                # Files can still be made, but take no byte. With the signal held, git just sees the error.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
                resource.setrlimit(resource.RLIMIT_FSIZE, (0, room[1]))
            else:
                os.write(asking, bytes([number]))
                os.read(answered, 1)

    sys.addaudithook(before)
    try:
        return repo.goal(*args, code=None)
    except BaseException:
        return Result(70, "", traceback.format_exc())
    finally:
        ended.append(True)
        resource.setrlimit(resource.RLIMIT_FSIZE, room)


def _step(event, details):
    if event == "subprocess.Popen":
        return " ".join(" ".join(map(str, details[1])).split())
    if event == "os.rename":
        return f"write {details[1]}"
    if event == "os.remove":
        return f"remove {details[0]}"
    if event == "shutil.copyfile":
        return f"copy to {details[1]}"
    return None


class User:
    """Works in their own checkout, and remembers all that must survive. Each line they write is unique."""

    def __init__(self, repo, rng):
        self.repo, self.rng = repo, rng
        self.lines, self.staged, self.commits, self.did = {}, {}, [], []
        self._numbers = count(1)
        self._append("a.txt")
        repo.git("stash", "--quiet")
        self.lines.clear()
        self._append(".env", "PASSWORD=long-and-private-")
        self.stash = self._stash()
        self.branches = {"side": repo.git("rev-parse", "side")}

    def _stash(self):
        return self.repo.git("stash", "list", "--format=%H %gs")

    def _append(self, path, start=""):
        line = f"{start}user-{next(self._numbers)}"
        with (self.repo.root / path).open("a") as file:
            file.write(f"{line}\n")
        self.lines.setdefault(path, []).append(line)
        return path

    def _git(self, *args):
        """Whether it worked: git may be busy."""
        return not subprocess.run(["git", *args], cwd=self.repo.root, capture_output=True).returncode

    def step(self, among=("edit", "create", "stage", "commit", "branch", "secret")):
        self.did.append(name := self.rng.choice(among))
        getattr(self, name)()

    def edit(self):
        return self._append(self.rng.choice(sorted({"app.txt", "a.txt", "b.txt", *self.lines} - {".env"})))

    def create(self):
        return self._append(f"new-{next(self._numbers)}.txt")

    def secret(self):
        self._append(".env", "TOKEN=long-and-private-")

    def stage(self, path=None):
        path = self._append(path) if path else self.rng.choice([self.edit, self.create])()
        if self._git("add", path):
            self.staged[path] = list(self.lines[path])
        if self.rng.random() < 0.5:
            self._append(path)

    def commit(self):
        self.stage()
        if self._git("commit", "--message", "User: more"):
            self.commits.append(self.repo.git("rev-parse", "HEAD"))

    def commit_all(self):
        self.repo.git("add", "--", *self.lines.keys() - {".env"})
        self._git("commit", "--message", "User: the rest")

    def branch(self):
        name = f"idea-{next(self._numbers)}"
        self.repo.git("branch", name)
        self.branches[name] = self.repo.git("rev-parse", name)

    def check_files(self):
        for path, lines in self.lines.items():
            assert _users(self.repo.read(path)) == lines, f"{path} lost work"
        for path, lines in self.staged.items():
            assert _users(self.repo.git("show", f":{path}"))[: len(lines)] == lines, f"{path} is unstaged"

    def check_stash(self):
        assert self._stash() == self.stash

    def check_refs(self):
        assert self.repo.git("branch", "--show-current") == "main"
        assert set(self.commits) <= set(self.repo.git("rev-list", "main").split())
        assert self.repo.git("rev-parse", *self.branches).split() == list(self.branches.values())

    def check_nothing_is_committed_for_them(self, *refs, but=("User:",)):
        for commit in self.repo.git("log", *refs, "--patch", "--format=%x00%s").split("\0")[1:]:
            added = [line for line in _users(commit) if line.startswith("+")]
            assert commit.startswith(but) or not added, commit

    def check_recoverable(self):
        """In place: each file is as they left it, or its copy is set out for them."""
        rescued = Path(self.repo.workspace().local.rescued)
        for path, lines in self.lines.items():
            versions = [each for each in (self.repo.root / path, *rescued.glob(f"*/{path}")) if each.exists()]
            assert lines in [_users(each.read_text()) for each in versions], f"{path} is lost"


def _users(text):
    return [line for line in text.splitlines() if "user-" in line]


def check_completion_has_its_code(repo):
    for commit in repo.git("rev-list", "--branches", "HEAD", "--", ".goals").split():
        if repo.git(
            "grep", "-lE", "^(status: completed|kind: complete)$", commit, "--", ".goals", check=False
        ):
            files = repo.git("ls-tree", "-r", "--name-only", commit).split()
            assert set(PARTS) <= set(files), f"{commit} says completed, without the code"


def check_nothing_is_left(repo):
    assert len(repo.git("worktree", "list").splitlines()) == 1, repo.git("worktree", "list")
    assert not list(repo.root.parent.glob(f"{repo.root.name}-*"))
    assert not repo.git("branch", "--list", "goal/*")
    assert ".goal-tmp" not in repo.git("status", "--porcelain", "--untracked-files=all")


def turns_begun():
    counter = Path.home() / "turns"
    return len(counter.read_text()) if counter.exists() else 0
