"""Whether a file that an agent wrote would publish something private."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from gitgoal.checkout.ignored import Ignored
from gitgoal.git.objects import read_file
from gitgoal.git.repo import Repo
from gitgoal.git.search import files_holding, has_content
from gitgoal.model.secret_settings import secret_settings
from gitgoal.model.secrets import is_secret_file, secrets_in
from gitgoal.run.originals import Originals, own_ignored_files

# These exist to hold secrets, in a form that we do not read.
_KEY_STORE = re.compile(
    r"(?i)\.(?:key|p12|pfx|jks|keystore|kdbx|netrc|pgpass|htpasswd|tfstate(?:\.backup)?)$"
)

# Committed once, even empty, such a file would carry the secrets that the user puts in it later.
_OWN_SETTINGS = re.compile(r"(?:^|/)\.env(?:(?:\.\w+)?\.local)?$")


class SecretFiles:
    """Made before the agent works, from the user's own checkout."""

    def __init__(self, home: Repo, ignored: Ignored) -> None:
        self._home = home
        # Fixed now, so that the agent cannot excuse a secret by committing it.
        self._commit = home.commit_id()
        self._ignored = Originals(home.root, own_ignored_files(home.root, ignored))
        self._holders: dict[bytes, list[bytes]] = {}

    def objection(self, path: str, content: bytes, earlier: Callable[[], bytes | None]) -> str | None:
        """Why `path` must not be committed with `content`. `earlier` gives its last committed content."""
        earlier = cache(earlier)
        for original in self._ignored.copied_in(content):
            if not self.is_published(original.lines, content, earlier()):
                return f"it is a copy of the ignored file {original.path}"
        for secret, source in self._ignored.secrets.items():
            if secret in content and self._any_new([secret], earlier()):
                return f"it holds a secret from the ignored file {source}"
        found = secrets_in(content)
        if is_secret_file(path):
            found.update(secret_settings(path, content))
        new_store = _KEY_STORE.search(path) and content.strip() and earlier() is None
        own_settings = _OWN_SETTINGS.search(path) and earlier() is None
        if (
            own_settings
            or (found and self._any_new(found, earlier()))
            or (new_store and not self._has_content(content))
        ):
            return "it looks like a secret"
        return None

    def is_published(self, lines: frozenset[bytes], content: bytes, earlier: bytes | None) -> bool:
        """Whether a committed file has all these lines or, with none, this content."""
        if not lines:
            return content == earlier or self._has_content(content)
        if lines.issubset((earlier or b"").splitlines()):
            return True
        return any(lines.issubset(text.splitlines()) for text in self._committed_with(max(lines, key=len)))

    def _any_new(self, secrets: Iterable[bytes], earlier: bytes | None) -> bool:
        published = [earlier or b""]
        for secret in secrets:
            if not any(secret in text for text in published):
                if not (holders := self._committed_with(secret)):
                    return True
                published += holders
        return False

    def _committed_with(self, text: bytes) -> list[bytes]:
        """The content of the first few committed files that hold `text`."""
        if text not in self._holders:
            names = files_holding(self._home, self._commit, text) if self._commit else []
            self._holders[text] = [read_file(self._home, name) or b"" for name in names[:20]]
        return self._holders[text]

    def _has_content(self, content: bytes) -> bool:
        return self._commit is not None and has_content(self._home, self._commit, content)
