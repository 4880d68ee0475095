"""Whether a file that an agent wrote would publish something private."""

from collections.abc import Callable

from gitgoal.git.repo import Repo
from gitgoal.model.secrets import is_secret_file, secrets_in


class SecretFiles:
    """Made before the agent works, from the user's own checkout."""

    def __init__(self, home: Repo) -> None:
        self._home = home

    def objection(self, path: str, content: bytes, earlier: Callable[[], bytes | None]) -> str | None:
        """Why `path` must not be committed with `content`. `earlier` gives what it held in the last commit."""
        found = secrets_in(content)
        gained = found and found - secrets_in(earlier() or b"")
        return "it looks like a secret" if gained or is_secret_file(path) else None
