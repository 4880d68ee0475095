"""Looking at what a run left behind, and acting as the user while it goes on."""

import shlex

from tests.support.agents import scripted
from tests.support.sandbox import Sandbox


def run(repo, *turns, code=0, flags=()):
    return repo.goal("run", *flags, *scripted(*turns), code=code).text


def one_turn(repo, script, code=0, flags=()):
    return repo.goal("continue", *flags, *scripted(script), code=code).text


def as_user(script):
    """For an agent's script: the user does this in their own checkout, in the middle of the turn."""
    clean = 'env -i HOME="$HOME" PATH="${PATH#*:}" GIT_CONFIG_NOSYSTEM=1'
    return f'(cd "$GIT_GOAL_MAIN_CHECKOUT" && {clean} sh -c {shlex.quote(script)})'


def apart(repo, goal="make-it"):
    return Sandbox(f"{repo.root}-{goal}-run")


def tracked(repo, revision="HEAD"):
    return set(repo.git("ls-tree", "-r", "--name-only", revision).splitlines())


def worktrees(repo):
    return len(repo.git("worktree", "list").splitlines())


def rescued(repo):
    folder = repo.root / ".git/goal/rescued"
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def committed_status(repo, goal="make-it"):
    lines = repo.git("show", f"HEAD:.goals/{goal}.md").splitlines()
    return next(line for line in lines if line.startswith("status: ")).removeprefix("status: ")
