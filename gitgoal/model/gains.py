"""Whether one audit is better than another: the rule of `run --keep-best`."""

from collections.abc import Mapping
from typing import Any

from gitgoal.model.goal import KeyResult
from gitgoal.model.scoring import SATISFIED, UNKNOWN
from gitgoal.model.values import format_number

Result = Mapping[str, Any]


def step(kr: KeyResult, best: Result, tried: Result) -> int:
    """1 for a gain beyond the tolerance, -1 for a regression, 0 for noise."""
    was, now = best.get("state", UNKNOWN), tried.get("state", UNKNOWN)
    if (was == SATISFIED and now != SATISFIED) or (was != UNKNOWN and now == UNKNOWN):
        return -1
    if "value" in tried:
        return kr.change(best["value"], tried["value"]) if "value" in best else 1
    return int(was != SATISFIED and now == SATISFIED)


def reading(kr: KeyResult, result: Result) -> str:
    """A result in a word."""
    if "value" in result:
        return format_number(result["value"], kr.unit)
    if result.get("state", UNKNOWN) == UNKNOWN:
        return "unknown"
    if kr.check:
        return "pass" if result["state"] == SATISFIED else "fail"
    return str(result["state"])
