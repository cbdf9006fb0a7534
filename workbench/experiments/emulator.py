"""A smooth guess at how patterns depend on parameters, learnt from short and full runs together."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

DEGREE = 4
ROUNDS = 40


def _terms(cube: np.ndarray, short: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[point, term] of Legendre polynomials, higher ones damped, and the group of terms that each belongs to."""
    degrees = np.arange(1, DEGREE + 1)
    curves = legvander(2 * cube.T - 1, DEGREE)[..., 1:] * np.sqrt(2 * degrees + 1) / degrees**2
    pairs = [
        np.column_stack([a[:, 0] * b[:, 0], a[:, 0] * b[:, 1], a[:, 1] * b[:, 0]])
        for a, b in itertools.combinations(curves, 2)
    ]
    # A short run has its own level and slopes, which the full runs tell from the true ones.
    bias = short[:, None] * np.column_stack([np.full(len(cube), 3.0), *(curve[:, :2] for curve in curves)])
    groups = [np.full((len(cube), 1), 10.0), bias, *curves, *([np.hstack(pairs)] if pairs else [])]
    return np.hstack(groups), np.repeat(np.arange(len(groups)), [group.shape[1] for group in groups])


class Surface(NamedTuple):
    """Bayesian linear regression, with the size of each group of terms set by the evidence (MacKay 1992)."""

    level: float
    weights: np.ndarray
    covariance: np.ndarray
    noise: float  # variance between runs at one point
    residuals: np.ndarray  # NaN where a run gave no value

    @classmethod
    def fitted(cls, cube: np.ndarray, short: np.ndarray, values: np.ndarray) -> "Surface":
        terms, group = _terms(cube, short)
        known, level = np.isfinite(values), float(np.nanmean(values))
        x, y = terms[known], values[known] - level
        gram, spread = x.T @ x, y.var() + 1e-6
        noise, sizes = spread / 2, np.full(group.max() + 1, spread)
        for _ in range(ROUNDS):
            covariance = np.linalg.inv(gram / noise + np.diag(1 / sizes[group]))
            weights = covariance @ (x.T @ y) / noise
            learnt = 1 - np.diag(covariance) / sizes[group]
            # Weak priors: a few runs must not prove that a parameter does nothing, or that there is no noise.
            sizes = (np.bincount(group, weights**2) + 0.02 * spread) / (np.bincount(group, learnt) + 0.5)
            noise = (((y - x @ weights) ** 2).sum() + 0.1 * spread) / (max(len(y) - learnt.sum(), 0) + 0.5)
        return cls(level, weights, covariance, noise, values - level - terms @ weights)


def predicted(surfaces: list[Surface], cube: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What full runs would give on average, and the variance of that guess, each as [point, surface]."""
    terms, _ = _terms(cube, np.zeros(len(cube)))
    means = [surface.level + terms @ surface.weights for surface in surfaces]
    return np.transpose(means), np.transpose([((terms @ each.covariance) * terms).sum(1) for each in surfaces])
