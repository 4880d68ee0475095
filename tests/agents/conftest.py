import pytest


@pytest.fixture
def goal(repo):
    """A repository whose one goal, `make-it`, is met once the file `made` exists."""
    repo.goal("set", "Make it", "--check", "test -f made")
    return repo
