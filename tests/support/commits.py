"""Looking at what a write left in git."""

UNCOMMITTED = "saved on disk, but not committed"


def files_in(repo, commit="HEAD"):
    return repo.git("show", "--format=", "--name-only", "--no-renames", commit).splitlines()


def status(repo):
    return repo.git("status", "--porcelain", "--untracked-files=all").splitlines()


def notes(repo, goal_id="ship"):
    return [event.note for event in repo.events(goal_id, "progress")]


def committed_events(repo, goal_id="ship"):
    return repo.git("ls-tree", "-r", "--name-only", "HEAD", f".goals/events/{goal_id}").splitlines()


def hook(repo, name, script):
    return repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n", executable=True)


def start_own_work(repo):
    """Give the user work in every state. Returns a function that checks it is all still so."""
    repo.commit("Add code", {"code.py": "one\n", "old.py": "old\n"})
    repo.write("code.py", "staged\n")
    repo.write("new.py", "staged\n")
    repo.write("later.py", "intended\n")
    repo.git("add", "code.py", "new.py")
    repo.git("add", "--intent-to-add", "later.py")
    repo.git("rm", "--quiet", "old.py")
    repo.write("code.py", "unstaged\n")
    repo.write("scratch.txt", "untracked\n")

    def work():
        views = (("diff", "--cached"), ("diff",), ("status", "--porcelain"))
        return [repo.git(*view, "--", ":!.goals") for view in views]

    def check():
        assert work() == before

    before = work()
    return check
