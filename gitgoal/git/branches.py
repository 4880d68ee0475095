"""Branches, and what git's config says of them."""

from gitgoal.git.repo import Repo, complaint


def has_branch(repo: Repo, branch: str) -> bool:
    return repo.ask("show-ref", "--verify", "--quiet", f"refs/heads/{branch}") is not None


def is_branch_name(repo: Repo, name: str) -> bool:
    return repo.ask("check-ref-format", "--branch", name) == name


def check_out(repo: Repo, branch: str, *, new: bool, folder: str | None = None) -> str | None:
    """Here, or in a new worktree in `folder`. Returns git's complaint, which may only be a hook's."""
    if folder:
        done = repo.run(
            "worktree", "add", "--quiet", *(("-b", branch, folder, "HEAD") if new else (folder, branch))
        )
    else:
        done = repo.run("switch", "--quiet", *(("--create",) if new else ()), branch)
    return complaint(done) if done.returncode else None
