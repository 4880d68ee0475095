"""Typed records that cost nothing at start-up: importing dataclasses would add a quarter to a hook's time."""

from typing import TYPE_CHECKING, Any, dataclass_transform

__all__ = ["Record", "field_types", "replace"]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """Declared like a dataclass. `vars` gives just the fields that were set; the class has the defaults."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


def field_types(kind: type) -> dict[str, Any]:
    return {name: hint for base in kind.__mro__[:-1] for name, hint in base.__annotations__.items()}


if TYPE_CHECKING:
    from dataclasses import replace  # mypy checks the fields that are given to this one.
else:

    def replace(record, /, **changes):
        return type(record)(**vars(record) | changes)
