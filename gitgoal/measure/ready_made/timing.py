"""`time`: how long a command takes, sampled until the noise is known."""

from collections.abc import Sequence
from math import sqrt
from statistics import median

from gitgoal.measure.figure import Figure
from gitgoal.model.units import significant

_FEWEST, _USUAL, _MOST = 3, 7, 40
_PRECISE = 0.02
_PATIENCE_MS = 10_000
# The median absolute deviation as a standard deviation, times that of a median, times 1.96 for 95%.
_CONFIDENCE = 1.4826 * 1.2533 * 1.96


def enough(times: Sequence[float], repeat: int) -> bool:
    """`times` are in milliseconds. A `repeat` above 1 is the number of samples that a person chose."""
    samples = _samples(times)
    if repeat > 1 or len(samples) < _FEWEST:
        return len(samples) >= (repeat if repeat > 1 else _FEWEST)
    precise = len(samples) >= _USUAL and _noise(samples) <= _PRECISE * median(samples)
    return precise or len(samples) >= _MOST or sum(times) >= _PATIENCE_MS


def timing(times: Sequence[float]) -> Figure:
    samples = _samples(times)
    low, high = (significant(each(samples), 3) for each in (min, max))
    listing = [f"the median of {len(samples)} runs, which took from {low:g} to {high:g} ms"]
    return Figure(median(samples), "ms", _noise(samples), listing)


def _samples(times: Sequence[float]) -> Sequence[float]:
    """The first run fills caches, and is left out."""
    return times[1:]


def _noise(samples: Sequence[float]) -> float:
    """How far the median may be off. One stalled run does not widen it."""
    middle = median(samples)
    return _CONFIDENCE * median(abs(each - middle) for each in samples) / sqrt(len(samples))
