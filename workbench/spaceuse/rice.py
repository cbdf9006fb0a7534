"""The Rice distribution: how far a circular Gaussian point lies from a given place."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import i0e

from workbench.utils.errors import WorkbenchError
from workbench.utils.kernels import kernel
from workbench.utils.units import numbers

NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)
FALL = 8.6  # standard deviations, over which a Gaussian falls below the rounding of its peak
BEYOND = 39  # standard deviations, past which it is 0 in floating point
CHUNK = 20_000
SERIES_RADIUS, SERIES_OFFSET = 16, 30  # standard deviations, within which the series is quicker than the integral


@kernel
def _series(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Sum the chance that a Poisson count of mean b² / 2 exceeds one of mean a² / 2, which is Rice's for σ = 1."""
    probabilities = np.zeros(len(a))
    for row in range(len(a)):
        mean_a, mean_b = a[row] ** 2 / 2, b[row] ** 2 / 2
        chance_a, chance_b = math.exp(-mean_a), math.exp(-mean_b)
        a_is_less = total = 0.0
        for count in range(1, 1000):
            a_is_less += chance_a
            chance_a, chance_b = chance_a * (mean_a / count), chance_b * (mean_b / count)
            total += chance_b * a_is_less
            if chance_b * a_is_less <= 1e-14 * total:  # the terms rise to one peak, and then only fall
                break
        probabilities[row] = min(total, 1)
    return probabilities


def _tail(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Integrate the lesser tail for σ = 1, from the radius b outward, so that no digits cancel."""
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
    """Compute the probability that a circular Gaussian position lies within a circle (the Rice distribution).

    The result keeps about ten digits down to 1e-300. The arguments are broadcast against each other.

    Parameters
    ----------
    radius : float or array_like
        The circle's radius, in metres.
    offset : float or array_like
        The distance from the circle's centre to the mean position, in metres.
    sigma : float or array_like
        The position's standard deviation on each axis, in metres.

    Returns
    -------
    float or numpy.ndarray
        The probability. It is 0 or 1 where `sigma` is 0, and NaN where any argument is NaN.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> round(float(wb.spaceuse.rice_probability(radius=100, offset=0, sigma=100)), 4)
    0.3935
    """
    arguments = {"radius": radius, "offset": offset, "sigma": sigma}
    arrays = [numbers(values, name) for name, values in arguments.items()]
    for name, values in zip(arguments, arrays, strict=True):
        if (values < 0).any():
            raise WorkbenchError(f"{name} cannot be negative.")
    try:
        given = np.broadcast_arrays(*arrays)
    except ValueError:
        shapes = ", ".join(str(values.shape) for values in arrays)
        raise WorkbenchError(f"radius, offset and sigma must have shapes that broadcast, not {shapes}.") from None
    r, mean, sd = (values.ravel() for values in given)
    probabilities = np.where(np.isnan(r + mean + sd), np.nan, mean <= r)
    unsure = np.flatnonzero((mean - r < BEYOND * sd) & (r - mean < FALL * sd))
    small = (r[unsure] < SERIES_RADIUS * sd[unsure]) & (mean[unsure] < SERIES_OFFSET * sd[unsure])
    rows, unsure = unsure[small], unsure[~small]
    probabilities[rows] = _series(mean[rows] / sd[rows], r[rows] / sd[rows])
    for start in range(0, len(unsure), CHUNK):
        rows = unsure[start : start + CHUNK]
        probabilities[rows] = _tail(mean[rows] / sd[rows], r[rows] / sd[rows])
    return probabilities.reshape(given[0].shape)[()]
