"""Values as one line of YAML."""

import re
from typing import Any

import yaml

from gitgoal.model.values import tidy

_TIME = r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?"
_PLAIN = r"(?!(?:true|false|yes|no|on|off|null|y|n)$)[^\W\d_][\w .@/+'()-]*(?<! )"


class Verbatim(str):
    """YAML that is already spelled out."""


def scalar(text: str) -> str:
    """Bare where every YAML reader takes it for this text (or a date), and quoted otherwise."""
    if re.fullmatch(f"{_TIME}|{_PLAIN}", text, re.IGNORECASE):
        return text
    # Bytes that are not UTF-8 would be written as escapes that no YAML reader takes.
    text = re.sub(r"[\ud800-\udfff]", "\ufffd", text)
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def flow(value: Any) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Verbatim) else scalar(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(tidy(value))
