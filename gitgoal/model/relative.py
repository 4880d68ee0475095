"""Targets that are said in terms of the start, such as `20% lower`."""

import re
from math import ceil, floor
from typing import NamedTuple

from gitgoal.model.errors import BadValue
from gitgoal.model.goal import COMPARISON, Target
from gitgoal.model.units import dimension, is_rate, significant
from gitgoal.model.values import fold, format_number

_DOWN = ("lower", "less", "fewer", "smaller", "shorter")
_UP = ("higher", "more", "larger", "bigger")
RELATIVE_UNIT = rf"(?i:(%|x|×|times) ?({'|'.join((*_DOWN, *_UP))}|faster))"


class Relative(NamedTuple):
    amount: float
    percent: bool
    word: str

    def target(self, start: float, unit: str, *, whole: bool = False) -> Target:
        """`whole` is for a count."""
        down = self.word in _DOWN or (self.word == "faster" and not is_rate(unit))
        if start <= 0:
            raise BadValue(
                f"a relative target means nothing from {format_number(start, unit)}",
                "Write the number itself, like '>= 10'.",
            )
        if self.word == "faster" and dimension(unit) in ("share", "size") and not is_rate(unit):
            raise BadValue(f"{format_number(start, unit)} is no speed", "Write '20% lower' or '5% higher'.")
        times = 1 + self.amount / 100 if self.percent else self.amount
        # 20% lower takes a fifth off. 20% faster is a fifth more speed.
        taken_off = self.percent and self.word in _DOWN
        if times <= 1 or (taken_off and self.amount > 100):
            raise BadValue("that is no step from the start", "Write it like '20% lower' or '2x faster'.")
        value = start * (1 - self.amount / 100) if taken_off else start / times if down else start * times
        rounded = (floor if down else ceil)(round(value, 6)) if whole else significant(value, 4)
        # From a start such as 99.994, four digits would round a small step away.
        if not whole and abs(rounded - value) > abs(start - value) / 10:
            rounded = significant(value, 12)
        return Target("<=" if down else ">=", rounded, unit)


def parse_relative(text: str) -> Relative | None:
    match = re.fullmatch(rf"(?:{COMPARISON})? ?(\d+(?:\.\d+)?) ?{RELATIVE_UNIT}", fold(text))
    return Relative(float(match[1]), match[2] == "%", match[3].lower()) if match else None
