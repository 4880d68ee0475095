"""Recognising secrets, so that none enters a commit, a crontab or a question to the judge."""

import re

_FILE_NAME = (
    r"(?i)(?:^|/)(?:[^/]*\.env|\.env\.(?!example$|sample$|template$|dist$)[^/]+|\.envrc|\.netrc|\.npmrc|\.pypirc"
    r"|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx)"
    r"|[^/]*\.tfstate(?:\.backup)?|\.?(?:[^/]*[._-])?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|cfg))?"
    r"|service[_-]?account[^/]*\.json)$"
)
_KEY_BEGINS, _KEY_ENDS = (f"-----{word} [A-Z ]*PRIVATE KEY" for word in ("BEGIN", "END"))
_TOKEN = (
    r"\bAKIA[0-9A-Z]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36,}|\bgithub_pat_\w{40,}"
    r"|\bsk-(?:ant-|proj-)[\w-]{24,}|\bsk-[A-Za-z0-9]{40,}|\bsk_live_\w{20,}|\bxox[abprs]-[\w-]{20,}"
    r"|\bAIza[\w-]{35,}|\bglpat-[\w-]{20,}"
)
_SIGN = f"{_KEY_BEGINS}|{_KEY_ENDS}|{_TOKEN}".encode()
_HIDDEN = "[secret]"


def is_secret_file(path: str) -> bool:
    return re.search(_FILE_NAME, path) is not None


def secrets_in(content: bytes) -> set[bytes]:
    """Each token, and each line that opens or closes a private key."""
    return set(re.findall(_SIGN, content))


def without_secrets(text: str) -> str:
    """The text may have been cut in the middle of a private key, at either end."""
    ending = f"{_KEY_ENDS}[A-Z ]*-*"
    text = re.sub(rf"(?s){_KEY_BEGINS}.*?(?:{ending}|\Z)", _HIDDEN, text)
    text = re.sub(rf"(?s)\A.*{ending}", _HIDDEN, text)
    return re.sub(_TOKEN, _HIDDEN, text, flags=re.ASCII)
