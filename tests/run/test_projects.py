"""A run needs no set-up in an ordinary project."""

import pytest

from tests.support.commits import status
from tests.support.projects import INSTALLED, PLAIN, sh
from tests.support.runs import committed_status, run, worktrees


@pytest.mark.parametrize(
    "kind", [*PLAIN, *(pytest.param(kind, marks=pytest.mark.slow) for kind in INSTALLED)]
)
def test_a_run_completes_in_its_worktree_even_after_the_agent_cleans_it(tmp_path, kind):
    repo, check, fix = (PLAIN | INSTALLED)[kind](tmp_path / "shop")
    repo.goal("set", "Make it", "--check", check)
    before = status(repo)

    said = run(repo, "git clean -fdx", fix)

    assert f"Works in     {repo.root}-make-it-run" in said
    assert "warning" not in said and "in place" not in said
    assert (committed_status(repo), status(repo), worktrees(repo)) == ("completed", before, 1)
    assert sh(check, repo.root).returncode == 0


def test_dependencies_that_nobody_ignored_are_shared_and_not_copied(goal):
    goal.write("node_modules/tool/index.js", "installed\n")
    run(goal, "test -L node_modules/tool && touch made")
    assert (committed_status(goal), status(goal)) == ("completed", ["?? node_modules/tool/index.js"])
