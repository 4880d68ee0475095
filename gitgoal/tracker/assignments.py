"""Values that a program gives, spelled as `record_progress` reads them."""

from collections.abc import Mapping


def assignments(values: Mapping[str, float | bool | str], add: Mapping[str, float]) -> list[str]:
    """True and False mark a milestone as done and undone."""
    spelled = {kr: ("done" if v else "undone") if isinstance(v, bool) else v for kr, v in values.items()}
    return [
        *(f"{kr}={value}" for kr, value in spelled.items()),
        *(f"{kr}+={step}" for kr, step in add.items()),
    ]
