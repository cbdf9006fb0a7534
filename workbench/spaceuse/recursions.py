"""The lecture's residence time ψ and number of visits ζ, for every kernel, in one pass along the track.

Searching the track from each kernel takes time that grows with the square of its length. Here kernels that nearly
coincide share a circle, and each step updates only the circles it crosses. That moves a circle by a little, which
a weight can bear. `paths.visits` gives the count itself, so it keeps an exact circle for every fix.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.paths.residence import crossings
from workbench.utils.kernels import kernel, tight

FINE = 8  # kernels share a circle within squares of this fraction of its radius


class Circles(NamedTuple):
    """The circles whose visits are counted, sorted by band and x. A band is a strip one radius high."""

    x: np.ndarray
    y: np.ndarray
    bands: np.ndarray
    starts: np.ndarray  # each band's first circle, then the end
    of_kernel: np.ndarray


@tight
def _inside(before: float, after: float, length: float, radius: float) -> tuple[float, float]:
    """Find where a step enters and leaves a circle, as `crossings` does, but also for a step of no length."""
    return (0.0, 1.0) if max(before, after) <= radius**2 else crossings(before, after, length, radius)


@kernel
def _sweep(
    steps: np.ndarray, circles: Circles, on_step: np.ndarray, radius: float, max_absence: float
) -> tuple[np.ndarray, ...]:
    """Give the seconds of each visit, the index of each kernel's visit, and each circle's number of visits."""
    x, y, bands, starts, circle = circles
    last_exit, stay, visits = np.full(len(x), -np.inf), np.zeros(len(x)), np.zeros(len(x))
    # A visit's seconds are kept under the first kernel that lies in it, or in a spare place if none does.
    spare, k = len(circle), 0
    current_slot = np.full(len(x), spare)
    slot_of_kernel = np.zeros(spare, np.int64)
    durations = np.zeros(spare + 1)
    for step in range(len(steps)):
        x0, y0, t0, x1, y1, t1, credit = steps[step]
        length = (x1 - x0) ** 2 + (y1 - y0) ** 2
        band = np.searchsorted(bands, np.floor(min(y0, y1) / radius) - 1)
        while band < len(bands) and bands[band] <= max(y0, y1) / radius + 1:
            c = starts[band] + np.searchsorted(x[starts[band] : starts[band + 1]], min(x0, x1) - radius)
            while c < starts[band + 1] and x[c] <= max(x0, x1) + radius:
                before, after = (x0 - x[c]) ** 2 + (y0 - y[c]) ** 2, (x1 - x[c]) ** 2 + (y1 - y[c]) ** 2
                enters, leaves = _inside(before, after, length, radius)
                if enters <= 1 and leaves >= 0:
                    enters, leaves = t0 + max(enters, 0) * (t1 - t0), t0 + min(leaves, 1) * (t1 - t0)
                    if enters - last_exit[c] > max_absence + 1e-6:
                        durations[current_slot[c]] = stay[c]
                        current_slot[c] = spare
                        stay[c] = 0
                        visits[c] += 1
                    stay[c] += credit * (leaves - enters)
                    last_exit[c] = leaves
                c += 1
            band += 1
        while k < spare and on_step[k] == step:
            current_slot[circle[k]] = slot_of_kernel[k] = min(current_slot[circle[k]], k)
            k += 1
    for c in range(len(x)):
        durations[current_slot[c]] = stay[c]
    return durations, slot_of_kernel, visits


def _circles(x: np.ndarray, y: np.ndarray, radius: float) -> Circles:
    column, row = (pd.factorize(np.floor(axis * (FINE / radius)))[0] for axis in (x, y))
    square = pd.factorize(row * (column.max() + 1) + column)[0]
    x, y = (np.bincount(square, axis) / np.bincount(square) for axis in (x, y))
    band = np.floor(y / radius)
    order = np.lexsort((x, band))
    bands, starts = np.unique(band[order], return_index=True)
    return Circles(x[order], y[order], bands, np.append(starts, len(x)), np.argsort(order)[square])


def residence_and_visits(
    steps: np.ndarray, on_step: np.ndarray, share: np.ndarray, radius: float, max_absence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the residence time in seconds and the number of visits, in a circle around each kernel.

    Kernels come in order of time, and each lies a `share` of the way along the step `on_step`. `steps` is
    [step, x0 y0 t0 x1 y1 t1 credit], where the credit is the share of the step's time that counts.
    """
    x, y = (steps[on_step, i] + share * (steps[on_step, i + 3] - steps[on_step, i]) for i in range(2))
    circles = _circles(x, y, radius)
    durations, slot_of_kernel, visits = _sweep(steps, circles, on_step, radius, max_absence)
    return durations[slot_of_kernel], visits[circles.of_kernel]
