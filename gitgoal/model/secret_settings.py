"""The secret values in a settings file, which have no shape to be known by anywhere else."""

import re
from collections.abc import Iterator

from gitgoal.model.secrets import is_placeholder, is_secret_file, url_passwords

_SETTINGS_FILE = re.compile(
    r"(?i)(?:\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|tfvars|vars|env)|(?:^|/)\.\w+rc)(?:[.~][^/]*)?$"
)
# KEY=value, YAML, JSON and TOML agree on this much, and a file that does not parse still holds its secrets.
_SECRET_SETTING = re.compile(
    rb"(?i)(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|auth|salt)|secret|token|credentials?"
    rb"|(?:api|access|private|secret|signing|encryption|master)-?key|(?<!public)(?<!publishable)_key(?:_base)?)"
    rb"""["']?[ \t]{0,40}[=:][ \t]{0,40}(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|([^\s"',;{\[][^\s"',;]*+))"""
)
_PLACE = re.compile(rb"[a-z]+://|[.~]*/[a-z_./-]+$")


def secret_settings(path: str, content: bytes) -> Iterator[bytes]:
    """What gives each secret away. A value that could be any word comes with the text around it."""
    if not is_secret_file(path) and not _SETTINGS_FILE.search(path):
        return
    for password in url_passwords(content):
        yield password if _is_distinctive(password) else b":%s@" % password
    for setting in _SECRET_SETTING.finditer(content):
        value = setting[setting.lastindex or 0]
        if len(value) >= 6 and not is_placeholder(value) and not _PLACE.match(value):
            yield value if _is_distinctive(value) else setting[0]
    whole = content.strip()
    if is_secret_file(path) and re.fullmatch(rb"[\w+/-]+=*", whole) and _is_distinctive(whole):
        yield whole


def _is_distinctive(value: bytes) -> bool:
    return len(value) >= (20 if re.fullmatch(rb"[A-Z]?[a-z_. -]+|[A-Z_]+|[\d.]+", value) else 7)
