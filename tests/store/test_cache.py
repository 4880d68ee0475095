"""The cache gives the answer that no cache gives."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitgoal.goals.listing import summaries
from gitgoal.store import cache
from tests.support.examples import with_examples
from tests.support.sandbox import Sandbox

GOAL = ".goals/raise-coverage.md"
EVENT = ".goals/events/raise-coverage/20270101T000000.000Z-aaaaaa.md"


def answers(repo):
    ws = repo.workspace()
    rows = summaries(ws)
    return rows, [ws.load(ws.paths[row.id]) for row in rows], ws.settings, sorted(ws.problems)


def edit_unseen(path, old, new):
    """The same size, inode and modification time, as an edit in the same instant leaves them."""
    if path.exists():
        before, text = path.stat(), path.read_text()
        path.write_text(text.replace(old, new) if old in text else text.replace(new, old))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def damage_cache(repo, change):
    for path in (repo.root / ".git/goal/cache").rglob("*"):
        if path.is_file():
            path.write_bytes(change(path.read_bytes()))


def block_cache(repo):
    shutil.rmtree(repo.root / ".git/goal/cache", ignore_errors=True)
    repo.write(".git/goal/cache", "a file where the folder should be")


STEPS = {
    "edit a goal": lambda repo: edit_unseen(repo.root / GOAL, ">= 95%", ">= 80%"),
    "break a goal": lambda repo: edit_unseen(repo.root / GOAL, "- from: 71", "- form: 71"),
    "add an event": lambda repo: repo.write(EVENT, "---\nkind: progress\nvalues: {flaky: 1}\n---\n"),
    "edit an event": lambda repo: edit_unseen(repo.root / EVENT, "flaky: 1", "flaky: 0"),
    "delete an event": lambda repo: (repo.root / EVENT).unlink(missing_ok=True),
    "edit the settings": lambda repo: edit_unseen(repo.root / ".goals/config.yml", "21", "99"),
    "copy a goal": lambda repo: shutil.copy2(repo.root / GOAL, repo.root / ".goals/a-copy.md"),
    "check out": lambda repo: (repo.git("checkout", "--quiet", "--", "."), repo.git("clean", "-fdq")),
    "cut the cache": lambda repo: damage_cache(repo, lambda data: data[: len(data) // 2]),
    "corrupt the cache": lambda repo: damage_cache(repo, lambda data: data.replace(b"Raise", b"Lower")),
    "block the cache": block_cache,
}


@pytest.mark.parametrize("tick_ns", [cache._FINE_TICK_NS, 12_000_000], ids=["fresh files", "settled files"])
def test_no_sequence_of_changes_fools_it(repo, monkeypatch, tick_ns):
    with_examples(repo)
    monkeypatch.setattr(cache, "_FINE_TICK_NS", tick_ns)

    @settings(max_examples=20)
    @given(st.lists(st.sampled_from(sorted(STEPS)), min_size=3, max_size=6))
    def check(steps):
        folder = Path(tempfile.mkdtemp())
        cached = Sandbox(shutil.copytree(repo.root, folder / "cached"))
        answers(cached)
        for step in steps:
            STEPS[step](cached)
            with monkeypatch.context() as no_cache:
                no_cache.setattr(cache.Cache, "load", lambda *_: {})
                no_cache.setattr(cache.Cache, "save", lambda *_: None)
                expected = answers(cached)
            assert answers(cached) == expected

    check()


def test_many_goals_read_in_parallel_as_they_do_one_by_one(repo):
    for number in range(400):
        repo.write(f".goals/g{number}.md", f"## Key results\n- Count\n  - target: >= {number or 'many'}\n")
        repo.write(
            f".goals/events/g{number}/{Path(EVENT).name}", "---\nkind: progress\nadd: {count: 9}\n---\n"
        )
    forked = repo.spawn("list").communicate()
    shutil.rmtree(repo.root / ".git/goal")
    with patch("os.cpu_count", return_value=1):
        assert forked == repo.goal("list", code=1)[1:]
    assert (forked[0].count("1/1"), forked[0].count("0/1"), "g0.md:3" in forked[1]) == (9, 390, True)


def test_a_warm_cache_spares_the_parsers(repo):
    with_examples(repo)
    for args in (["list"], ["show", "raise-coverage"]):
        repo.goal(*args)
        imports = repo.spawn(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()[1]
        assert "typer" in imports
        assert not {"yaml", "markdown_it", "rich", "git"} & set(imports.split())
