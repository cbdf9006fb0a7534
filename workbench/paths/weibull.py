"""Weibull distributions, by maximum likelihood."""

import math

import numpy as np
import pandas as pd
from scipy.special import chdtri

from workbench.paths.steps_and_turns import STILL
from workbench.utils.errors import WorkbenchError
from workbench.utils.intervals import TAIL, Estimate, ratio, student
from workbench.utils.kernels import inner, kernel
from workbench.utils.units import numbers

FEWEST_DISTANCES = 3
# A fit to n values from a Weibull distribution has these variances, over n: of log shape, and of shape × log scale.
SHAPE_VARIANCE, SCALE_VARIANCE = 0.608, 1.109


@inner
def _moments(logs: np.ndarray, shape: float) -> tuple[float, float, float]:
    """With each distance to the power `shape` as its weight: their sum, and the logs' mean and variance."""
    total = first = second = 0.0
    for log in logs:
        term = math.exp(shape * log)
        total += term
        first += term * log
        second += term * log**2
    return total, first / total, second / total - (first / total) ** 2


@inner
def _fit(logs: np.ndarray) -> tuple[float, float]:
    """The root of the profile score, which only rises with the shape. Newton's steps stay within a bracket."""
    if len(logs) < FEWEST_DISTANCES or logs.max() - logs.min() < 1e-9:
        return np.nan, np.nan
    top = logs.max()
    logs = logs - top
    count, mean, variance = _moments(logs, 0.0)
    shape = 1.28 / math.sqrt(variance)
    low, high = 0.0, np.inf
    for _ in range(100):
        total, weighted_mean, variance = _moments(logs, shape)
        score = weighted_mean - 1 / shape - mean
        step = score / (variance + 1 / shape**2)
        if abs(step) < 1e-10 * shape:
            break
        if score < 0:
            low = shape
        else:
            high = shape
        shape = shape - step if low < shape - step < high else (low + high) / 2
    return shape, math.exp(top) * (total / count) ** (1 / shape)


@kernel
def _fit_rows(distances: np.ndarray) -> np.ndarray:
    """[shape or scale, row], of the distances that are neither zero nor missing. NaN if too few differ."""
    fits = np.empty((2, len(distances)))
    for row in range(len(distances)):
        fits[0, row], fits[1, row] = _fit(np.log(distances[row][distances[row] >= STILL]))
    return fits


def _variances(logs: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the values themselves show of the two variances, from shape × log(distance / scale) as [row, animal]."""

    def mean(values: np.ndarray) -> np.ndarray:
        return ratio(np.nansum(values, axis=1), count)[:, None]

    powers = np.exp(logs)
    centred = logs - mean(logs * powers)
    information = 1 + mean(centred**2 * powers)
    shape_influence = (1 + centred * (1 - powers)) / information
    scale_influence = powers - 1 + mean(logs * powers) * shape_influence
    # The fit leans towards a long distance, which hides how much that one matters.
    leverage = np.minimum(powers * (1 + centred**2 / information) / np.maximum(count, 1)[:, None], 0.5)
    return mean((shape_influence / (1 - leverage)) ** 2)[:, 0], mean(scale_influence**2)[:, 0]


def weibull_estimates(distances: np.ndarray) -> tuple[Estimate, Estimate]:
    """Fit a Weibull distribution to each row of distances, with 95% intervals.

    The intervals are those of a true Weibull sample, widened where the distances vary more than one would.

    Parameters
    ----------
    distances : numpy.ndarray
        Metres, as [row, animal]. Zeros and NaN are left out.

    Returns
    -------
    shape, scale : Estimate
        By row, with the scale in metres. They are NaN where too few distances differ.
    """
    shape, scale = _fit_rows(np.ascontiguousarray(distances, float))
    moved = distances >= STILL
    count = moved.sum(axis=1)
    logs = shape[:, None] * np.log(np.where(moved, distances, np.nan) / scale[:, None])
    shape_variance, scale_variance = _variances(logs, count)

    # (true shape / fitted shape)² is nearly a χ², whose skew also allows for the fit's bias in small samples.
    freedom = count / (2 * SHAPE_VARIANCE)
    widening = np.sqrt(np.maximum(shape_variance / SHAPE_VARIANCE, 1))
    low, high = (
        shape * ratio(chdtri((count - 1) / (2 * SHAPE_VARIANCE), tail), freedom) ** (widening / 2)
        for tail in (1 - TAIL, TAIL)
    )
    margin = np.exp(student(count) * np.sqrt(ratio(np.maximum(scale_variance, SCALE_VARIANCE), count - 1.75)) / shape)
    return Estimate(shape, low, high), Estimate(scale, scale / margin, scale * margin)


def fit_weibull(distances: np.ndarray | pd.Series) -> pd.Series:
    """Fit a Weibull distribution to distances, by maximum likelihood.

    Parameters
    ----------
    distances : array-like of float
        Distances in metres. Zeros and missing values are left out. At least three must remain, not all the same.

    Returns
    -------
    pandas.Series
        The `shape`, the `scale` (m), the `log_likelihood`, and `n`, the number of distances that were fitted.

    Examples
    --------
    >>> fit = wb.paths.fit_weibull([0, 120, 250, 300, 480, 900])
    >>> fit[["shape", "n"]].round(1).to_dict()
    {'shape': 1.6, 'n': 5.0}
    """
    values = numbers(distances, "distances").ravel()
    if (values < 0).any() or np.isinf(values).any():
        raise WorkbenchError("A Weibull distribution fits only distances that are finite and not negative.")
    shape, scale = _fit_rows(np.array([values]))[:, 0]
    if math.isnan(shape):
        raise WorkbenchError(f"A Weibull fit needs at least {FEWEST_DISTANCES} distances above zero, not all the same.")
    scaled = values[values >= STILL] / scale
    likelihood = (math.log(shape / scale) + (shape - 1) * np.log(scaled) - scaled**shape).sum()
    return pd.Series({"shape": shape, "scale": scale, "log_likelihood": likelihood, "n": len(scaled)})
