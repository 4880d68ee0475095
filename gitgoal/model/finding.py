"""Something that an assessment or a comparison has to tell."""

from typing import NamedTuple


class Finding(NamedTuple):
    goal: str
    kind: str
    detail: str
    fails: bool = True
    kr: str | None = None
