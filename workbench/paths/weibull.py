"""Weibull distributions, by maximum likelihood."""

import math

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.kernels import inner, kernel
from workbench.paths.stepping import STILL
from workbench.units import numbers

FEWEST = 3  # values


@inner
def _moments(logs: np.ndarray, weights: np.ndarray, shape: float) -> tuple[float, float, float]:
    """With each weight times its distance to the power `shape`: their sum, and the logs' mean and variance."""
    total = first = second = 0.0
    for index in range(len(logs)):
        if weights[index] > 0:
            term = weights[index] * math.exp(shape * logs[index])
            total, first, second = total + term, first + term * logs[index], second + term * logs[index] ** 2
    return total, first / total, second / total - (first / total) ** 2


@inner
def _fit(logs: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The root of the profile score, which only rises with the shape. Newton's steps stay within a bracket."""
    bottom, top = np.inf, -np.inf
    for index in range(len(logs)):
        if weights[index] > 0:
            bottom, top = min(bottom, logs[index]), max(top, logs[index])
    logs = logs - top
    count, mean, variance = _moments(logs, weights, 0.0)
    if count < FEWEST or top - bottom < 1e-9:
        return np.nan, np.nan
    shape, low, high = 1.28 / math.sqrt(variance), 0.0, np.inf
    for _ in range(100):
        total, tilted, variance = _moments(logs, weights, shape)
        score = tilted - 1 / shape - mean
        step = score / (variance + 1 / shape**2)
        if abs(step) < 1e-10 * shape:
            break
        low, high = (shape, high) if score < 0 else (low, shape)
        shape = shape - step if low < shape - step < high else (low + high) / 2
    return shape, math.exp(top) * (total / count) ** (1 / shape)


@kernel
def _fit_each(logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    fits = np.empty((2, len(weights)))
    for draw in range(len(weights)):
        fits[0, draw], fits[1, draw] = _fit(logs, weights[draw])
    return fits


def weighted_fits(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[shape or scale, draw], of the distances that are neither zero nor missing. NaN if too few differ."""
    moved = distances >= STILL
    return _fit_each(np.log(distances[moved]), np.ascontiguousarray(weights[:, moved]))


def fit_weibull(distances: np.ndarray | pd.Series) -> pd.Series:
    """Shape, scale and log-likelihood. Zeros and missing values are left out, and `n` counts the rest."""
    values = numbers(distances, "distances").ravel()
    if (values < 0).any() or np.isinf(values).any():
        raise WorkbenchError("A Weibull distribution fits only distances that are finite and not negative.")
    shape, scale = weighted_fits(values, np.ones((1, len(values))))[:, 0]
    if math.isnan(shape):
        raise WorkbenchError(f"A Weibull fit needs at least {FEWEST} distances above zero, not all the same.")
    scaled = values[values >= STILL] / scale
    likelihood = (math.log(shape / scale) + (shape - 1) * np.log(scaled) - scaled**shape).sum()
    return pd.Series({"shape": shape, "scale": scale, "log_likelihood": likelihood, "n": len(scaled)})
