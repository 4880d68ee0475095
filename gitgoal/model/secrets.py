"""Recognising secrets by their shape, so that none enters a commit, a crontab or a question to the judge."""

import re
from collections.abc import Iterator

from gitgoal.model.private_keys import key_lines, key_spans

_FILE_NAME = (
    r"(?i)(?:^|/)(?:[^/]*\.env|\.env\.(?!example$|sample$|template$|dist$)[^/]+|\.envrc|\.netrc|\.npmrc|\.pypirc"
    r"|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx)"
    r"|[^/]*\.tfstate(?:\.backup)?|\.?(?:[^/]*[._-])?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt|cfg))?"
    r"|service[_-]?account[^/]*\.json)$"
)
# How a token starts, and what follows. A search for each fixed start is many times faster than one
# pattern for all, and an ordinary note compiles none of them.
_TOKENS = {
    b"AKIA": rb"[0-9A-Z]{16}\b",
    b"ASIA": rb"[0-9A-Z]{16}\b",
    b"AIza": rb"[\w-]{35}(?![\w-])",
    b"gh": rb"[pousr]_[A-Za-z0-9]{36,}",
    b"github_pat_": rb"\w{40,}",
    b"glpat-": rb"[\w-]{20,}",
    b"hf_": rb"[A-Za-z]{34}\b",
    b"npm_": rb"[A-Za-z0-9]{36}\b",
    b"pypi-AgE": rb"[\w-]{50,}",
    b"sk-": rb"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24,}|[A-Za-z0-9]{40,})",
    b"sk_live_": rb"\w{20,}",
    b"xox": rb"[abeprs]-[\w-]{20,}",
}
_URL_PASSWORD = rb"""://([^\s/:"'`]{0,128}):(?!\d+[?#,;)\]])([^\s/"'`]{1,2048})@(?=[\w\[${<%])"""
_STAND_IN = rb"(?i)example|placeholder|redacted|changeme|dummy|your[_-]|x{6}|\*{3}|\.{3}"
_REFERENCE = rb"\$[{(]|\{.*\}|^\$[A-Za-z_]+\d?$|^[<\[].*[>\]]$|^%(?:s$|\(|\w+%$)"
_STOCK_WORDS = (
    rb"(?i)pass(?:word|wd|phrase)?|pwd|secret|token|api|key|user(?:name)?|admin|root|guest|postgres|mysql"
    rb"|redis|test(?:ing)?|dev(?:elopment)?|local|fake|sample|super|some|change|replace|this|here|todo"
    rb"|none|null|true|false|foo|bar|baz|abc|my|me|db|123\d*|x{3,}|[ _.-]"
)
HIDDEN = b"[secret]"


def is_secret_file(path: str) -> bool:
    """Whether files of this name often hold secrets."""
    return re.search(_FILE_NAME, path) is not None


def is_placeholder(value: bytes) -> bool:
    """Whether this only shows where a secret would go."""
    marked = re.search(_STAND_IN, value) or re.search(_REFERENCE, value[:200])
    return bool(marked) or len(re.sub(_STOCK_WORDS, b"", value)) <= 2


def secrets_in(content: bytes) -> set[bytes]:
    """Each token, URL's password and line of a private key, unless it is a placeholder."""
    tokens = (found[0] for found in _tokens(content) if not re.search(_STAND_IN, found[0]))
    return {*tokens, *url_passwords(content), *key_lines(content)}


def url_passwords(content: bytes) -> Iterator[bytes]:
    for user, password in (found.groups() for found in _urls(content)):
        if password != user and not is_placeholder(password):
            yield password


def without_secrets(text: str) -> str:
    """Placeholders go too, since to hide one costs nothing."""
    content = text.encode(errors="surrogatepass")
    spans = [*key_spans(content), *(found.span() for found in _tokens(content))]
    spans += [found.span(2) for found in _urls(content)]
    kept: list[bytes] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept.append(content[position:start])
        position = max(position, end)
    return HIDDEN.join([*kept, content[position:]]).decode(errors="surrogatepass")


def _tokens(content: bytes) -> Iterator[re.Match[bytes]]:
    for start, rest in _TOKENS.items():
        if start in content:
            # A token starts a word, or follows an escape such as \n in a transcript.
            yield from re.finditer(
                rb"%s(?:(?<![A-Za-z0-9]%s)|(?<=\\[nrt]%s))%s" % (*[start] * 3, rest), content
            )


def _urls(content: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(_URL_PASSWORD, content) if b"@" in content else iter(())
