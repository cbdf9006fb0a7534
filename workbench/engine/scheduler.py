"""Which elk acts next: the one whose clock is earliest, and of equals the lowest numbered.

The queue is a knock-out tournament. Each elk is a leaf, each node holds the earlier of its two children, and the
winner is at index 1. Unlike a heap, it is updated without a branch for the processor to guess.
"""

import numpy as np

from workbench.engine.jit import kernel

ELK_BITS = 14  # an entry is a time, followed by the elk's number
TICKS_AN_HOUR = 2.0**40
NEVER = 2**63 - 1


def empty_queue(elk: int) -> np.ndarray:
    """Return a queue with room for this many elk, none of which is due."""
    return np.full(2 << (elk - 1).bit_length(), NEVER, np.int64)


@kernel
def schedule(queue: np.ndarray, index: int, clock: float, due: bool) -> None:
    """Enter an elk's next decision, or take it out of the queue if none is due today."""
    entry = (int(clock * TICKS_AN_HOUR) << ELK_BITS | index) if due else NEVER
    node = np.uint64(queue.size // 2 + index)
    one = np.uint64(1)
    queue[node] = entry
    while node > one:
        entry = min(entry, queue[node ^ one])
        node >>= one
        queue[node] = entry


@kernel
def anyone_due(queue: np.ndarray) -> bool:
    """Tell whether any elk still has a decision to make today."""
    return queue[1] != NEVER


@kernel
def next_elk(queue: np.ndarray) -> int:
    """Return the number of the elk that acts next."""
    return queue[1] & ((1 << ELK_BITS) - 1)
