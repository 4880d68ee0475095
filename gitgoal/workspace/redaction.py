"""Taking secrets out of text that is about to be committed."""

import os

from gitgoal.model.secret_settings import secret_settings
from gitgoal.model.secrets import HIDDEN, is_secret_file, without_secrets
from gitgoal.store.files import list_folder, read_bytes


def redacted(root: str, text: str) -> str:
    """Besides what looks like a secret, the values in a checkout's `.env` files go."""
    for name in list_folder(root) if text else ():
        if name.startswith(".env") and is_secret_file(name) and os.path.isfile(f"{root}/{name}"):
            for secret in secret_settings(name, read_bytes(f"{root}/{name}") or b""):
                text = text.replace(os.fsdecode(secret), HIDDEN.decode())
    return without_secrets(text)
