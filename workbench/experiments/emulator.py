"""A smooth regression of a pattern on the parameters, fitted to short and full runs together.

scikit-learn cannot stand in for it: this learns one prior variance for each group of terms, so that a parameter's
whole curve is kept or shrunk together, whereas `BayesianRidge` learns one for all terms and `ARDRegression` one for
each.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

DEGREE = 4
ITERATIONS = 40


def _terms(cube: np.ndarray, is_short: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Legendre polynomials as [point, term], higher ones damped, and the group that each term belongs to."""
    degrees = np.arange(1, DEGREE + 1)
    curves = legvander(2 * cube.T - 1, DEGREE)[..., 1:] * np.sqrt(2 * degrees + 1) / degrees**2
    interactions = [
        np.column_stack([a[:, 0] * b[:, 0], a[:, 0] * b[:, 1], a[:, 1] * b[:, 0]])
        for a, b in itertools.combinations(curves, 2)
    ]
    intercept = np.full((len(cube), 1), 10.0)
    # A short run has its own level and slopes, which the full runs tell from the true ones.
    bias = is_short[:, None] * np.column_stack([np.full(len(cube), 3.0), *(curve[:, :2] for curve in curves)])
    groups = [intercept, bias, *curves]
    if interactions:
        groups.append(np.hstack(interactions))
    return np.hstack(groups), np.repeat(np.arange(len(groups)), [group.shape[1] for group in groups])


class Emulator(NamedTuple):
    """Bayesian linear regression, with the prior variance of each group of terms set by the evidence (MacKay 1992)."""

    mean: float
    weights: np.ndarray
    covariance: np.ndarray  # of the weights
    noise_variance: float  # between runs at one point
    residuals: np.ndarray  # NaN where a run gave no value

    @classmethod
    def fit(cls, cube: np.ndarray, is_short: np.ndarray, values: np.ndarray) -> "Emulator":
        """Fit the values of runs at points of the unit cube. A value that is NaN is left out."""
        terms, group = _terms(cube, is_short)
        known = np.isfinite(values)
        mean = float(np.nanmean(values))
        x = terms[known]
        y = values[known] - mean
        gram = x.T @ x
        variance = y.var() + 1e-6
        noise = variance / 2
        priors = np.full(group.max() + 1, variance)
        for _ in range(ITERATIONS):
            covariance = np.linalg.inv(gram / noise + np.diag(1 / priors[group]))
            weights = covariance @ (x.T @ y) / noise
            determined = 1 - np.diag(covariance) / priors[group]  # how far the data, not the prior, set each weight
            # Weak hyperpriors: a few runs must not prove that a parameter does nothing, or that there is no noise.
            priors = (np.bincount(group, weights**2) + 0.02 * variance) / (np.bincount(group, determined) + 0.5)
            noise = (((y - x @ weights) ** 2).sum() + 0.1 * variance) / (max(len(y) - determined.sum(), 0) + 0.5)
        return cls(mean, weights, covariance, noise, values - mean - terms @ weights)


def predict(emulators: list[Emulator], cube: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predict the mean of full runs, and give the variance of that prediction, each as [point, emulator]."""
    terms, _ = _terms(cube, np.zeros(len(cube)))
    means = [emulator.mean + terms @ emulator.weights for emulator in emulators]
    variances = [((terms @ emulator.covariance) * terms).sum(1) for emulator in emulators]
    return np.transpose(means), np.transpose(variances)
