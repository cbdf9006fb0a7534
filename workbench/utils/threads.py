"""Sharing work among the cores. Kernels and NumPy release the interpreter, so threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8  # each holds one item's working arrays


def usable_cores() -> int:
    """Count the cores that this process may use. On a shared machine, those are the ones its job was given."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Call a function on each item, in threads, and return the results in order.

    An error or Ctrl-C drops the items not yet begun. Items may share arrays, but no table: pandas builds an index's
    look-up unguarded, on first use.
    """
    items = list(items)
    if (threads := min(len(items), usable_cores(), MOST_THREADS)) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
