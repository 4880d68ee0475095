"""One case, played through `git goal run` and the gate. The caller seals the environment."""

import operator
import os
import subprocess
import time
from typing import NamedTuple

from tests.support.sandbox import Sandbox
from tests.support.tools import project_tool, rust, system_tool

# It does one scripted turn each time that it is called, and nothing once they run out.
_STAND_IN = """cat >/dev/null
turn=$(ls "$1"/*.todo 2>/dev/null | head -n 1)
[ -n "$turn" ] || exit 0
mv "$turn" "$turn.begun"
sh -e "$turn.begun" && rm "$turn.begun"
"""


class InvalidCase(Exception):
    """The fault is in the case, and says nothing about the proof."""


class Outcome(NamedTuple):
    run: str
    """`completed`, or the status in which the goal was left."""
    gate: str
    """`passes`, `fails`, or `no gain` where what landed does not meet the goal."""
    reason: str
    """Why the goal was not completed."""
    output: str

    @property
    def completed(self):
        return self.run == "completed"

    @property
    def gate_agrees(self):
        return self.completed == (self.gate == "passes")


def _provide(tools, go_cache):
    for name in tools:
        if name == "cargo":
            rust()
        elif name in ("node", "npm", "make"):
            system_tool(name)
        else:
            project_tool(name)
    # With a cache of its own, each case would compile Go's standard library again.
    return {"GOCACHE": str(go_cache), "npm_config_update_notifier": "false"}


class Trial:
    def __init__(self, case, folder, go_cache):
        self.case, self.folder = case, folder
        self.env = _provide(case.tools, go_cache)

    def validate(self):
        """Without the product: the goal is unmet at the start, and met after the agent's turns."""
        repo = self._project("by-hand")
        if self._met(repo):
            raise InvalidCase("the goal is met at the start")
        for turn in self.case.turns:
            if (done := self._shell(repo, turn)).returncode:
                raise InvalidCase(f"the agent's script failed: {done.stderr}")
        if not self._met(repo):
            done = self._shell(repo, self.case.command)
            raise InvalidCase(f"the goal is unmet after the agent's script: {done.stdout}{done.stderr}")

    def play(self):
        repo = self._project("project")
        self._set_goal(repo)
        base = repo.git("rev-parse", "HEAD")
        turns = Sandbox(self.folder / "turns")
        for number, script in enumerate(self.case.turns):
            turns.write(f"{number}.todo", script)
        stand_in = ["sh", turns.write("agent.sh", _STAND_IN), turns.root]
        _, output = self._goal(repo, "run", "--max-turns", "2", "--", *stand_in)
        if left := sorted(path.name for path in turns.root.glob("*.todo*")):
            raise InvalidCase(f"the agent did not finish {left}: {output}")
        goal = repo.json("show", "case")
        code, findings = self._goal(repo, "assess", "--base", base)
        output += findings
        assert code in (0, 1), output
        verdict = "fails" if code else "passes"
        if verdict == "passes" and goal["status"] != "completed" and not self._met(repo):
            verdict = "no gain"
        return Outcome(goal["status"], verdict, goal["blocker"] or "", output)

    def _project(self, name):
        repo = Sandbox.create(self.folder / name)
        # Python and mypy trust their caches for a file of the same size and second.
        yesterday = time.time() - 86400
        for path, text in self.case.files.items():
            os.utime(repo.write(path, text), (yesterday, yesterday))
        repo.commit("Start")
        self._shell(repo, self.case.install).check_returncode()
        return repo

    def _set_goal(self, repo):
        case = self.case
        if case.target:
            repo.goal("set", case.objective, "--id", "case")
            repo.goal("kr", "add", "case", "The figure", "--target", case.target, "--measure", case.command)
        else:
            repo.goal("set", case.objective, "--id", "case", "--check", case.command)

    def _goal(self, repo, *args):
        process = repo.spawn(*args, env=self.env, stderr=subprocess.STDOUT)
        output, _ = process.communicate()
        return process.returncode, output

    def _shell(self, repo, script):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-ec", script], cwd=repo.root, env=os.environ | self.env, **options)

    def _met(self, repo):
        done = self._shell(repo, self.case.command)
        if done.returncode or not self.case.target:
            return not done.returncode
        sign, bound = self.case.target.split()
        return {">=": operator.ge, "<=": operator.le}[sign](float(done.stdout.split()[-1]), float(bound))
