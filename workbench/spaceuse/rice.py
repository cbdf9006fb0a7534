"""The Rice distribution: how far a circular Gaussian point lies from a given place."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import i0e

from workbench.errors import WorkbenchError
from workbench.units import numbers

NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)
FALL = 8.6  # standard deviations, over which a Gaussian falls below the rounding of its peak
BEYOND = 39  # standard deviations, past which it is 0 in floating point
CHUNK = 20_000


def _tail(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """With σ = 1. The lesser tail is integrated from the radius b outward, so that no digits cancel."""
    lower = b < np.maximum(a, 1.2)
    gap = np.abs(a - b)
    width = np.hypot(gap, FALL) - gap
    width = np.where(lower, -np.minimum(width, b), width)
    step = width[:, None] * (NODES + 1) / 2
    delta = b[:, None] + step
    # The lecture's f(δ), with exp(−aδ) moved into the Bessel function, which would otherwise overflow.
    f = delta * np.exp(-0.5 * ((b - a)[:, None] + step) ** 2) * i0e(a[:, None] * delta)
    tail = f @ WEIGHTS * np.abs(width) / 2
    return np.where(lower, tail, 1 - tail)


def rice_probability(radius: ArrayLike, offset: ArrayLike, sigma: ArrayLike) -> np.ndarray:
    """The chance of lying within `radius` of a place `offset` from the mean, with SD `sigma` on each axis.

    It keeps about ten digits down to 1e-300. With a `sigma` of 0 it is 0 or 1, and with any NaN it is NaN.
    """
    given = np.broadcast_arrays(numbers(radius, "radius"), numbers(offset, "offset"), numbers(sigma, "sigma"))
    if any((values < 0).any() for values in given):
        raise WorkbenchError("A radius, an offset and a standard deviation cannot be negative.")
    r, mean, sd = (values.ravel() for values in given)
    found = np.where(np.isnan(r + mean + sd), np.nan, mean <= r)
    unsure = np.flatnonzero((mean - r < BEYOND * sd) & (r - mean < FALL * sd))
    for start in range(0, len(unsure), CHUNK):
        at = unsure[start : start + CHUNK]
        found[at] = _tail(mean[at] / sd[at], r[at] / sd[at])
    return found.reshape(given[0].shape)[()]
