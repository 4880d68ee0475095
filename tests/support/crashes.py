"""Planting a bug, and finding its log."""


def fail(*_, **__):
    raise RuntimeError("a bug")


def crash_logs(repo):
    return sorted(repo.root.glob(".git/goal/crashes/*"))
