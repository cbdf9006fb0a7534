"""Whether an animal keeps to one range, or moves on.

The growth of a density's area cannot tell. Narrow kernels go on filling in a resident's range, and a migrant that
comes back has been everywhere by half-time.
"""

import numpy as np

STRETCHES, LOOKS = 8, 120  # of the time, and positions taken in each
MOST_DRIFT, FEWEST_FIXES = 0.5, 30  # of a range that has levelled off


def evenly(weights: np.ndarray, count: int) -> np.ndarray:
    """So many rows, in order, that each stand for an equal share of the weight."""
    running = np.cumsum(weights)
    return np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])


def drift(xy: np.ndarray, weights: np.ndarray) -> float:
    """The share of the variance in position that lies between stretches of the time, and not within them.

    It is near 0 if each stretch covers the whole range. The furthest 5% are left out, as they are of a home range.
    """
    places = xy[:, evenly(weights, STRETCHES * LOOKS)]
    places -= np.median(places, axis=1, keepdims=True)
    out = np.hypot(*places)
    kept = np.flatnonzero(out <= np.sort(out)[int(0.95 * len(out))])
    places, stretch = places[:, kept] - places[:, kept].mean(axis=1, keepdims=True), kept // LOOKS
    between = sum(np.bincount(stretch, axis) ** 2 for axis in places) / np.bincount(stretch)
    return float(between.sum() / ((places**2).sum() or 1))
