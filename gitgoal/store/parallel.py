"""Spreading the parsing of many files over the machine's cores."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R")
_ITEMS_PER_PROCESS = 150
_inherited: list[Any] = []


def map_in_parallel(work: Callable[[_T], _R], items: Sequence[_T], *, forks: bool = True) -> list[_R]:
    """Workers are forked, so only the results need to be picklable."""
    processes = min(len(items) // _ITEMS_PER_PROCESS, os.cpu_count() or 1, 8)
    if processes < 2 or not forks or not _can_fork():
        return list(map(work, items))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    first = work(items[0])  # Loads what the work needs once, for the workers to inherit.
    with ProcessPoolExecutor(processes, get_context("fork"), _inherited.extend, ([work, items],)) as pool:
        return [first, *pool.map(_call, range(1, len(items)), chunksize=_ITEMS_PER_PROCESS // 3)]


def _can_fork() -> bool:
    from threading import active_count

    # A fork copies the locks that other threads hold, as in the page's server, but not the threads.
    return sys.platform == "linux" and active_count() == 1


def _call(position: int) -> Any:
    work, items = _inherited
    return work(items[position])
