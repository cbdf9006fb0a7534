"""Intervals that resample animals. One animal's fixes are not independent of each other."""

import warnings

import numpy as np

from workbench.errors import seeded
from workbench.intervals import FEWEST, LEVEL

RESAMPLES = 400


def animal_weights(animals: int, seed: int, resamples: int = RESAMPLES) -> np.ndarray:
    """[draw, animal]: how often each is drawn. The first draw is the sample itself."""
    if animals < FEWEST:
        resamples = 0
    draws = np.random.default_rng(seeded(seed)).multinomial(animals, np.ones(animals or 1) / (animals or 1), resamples)
    return np.vstack([np.ones(animals), draws[:, :animals]])


def with_interval(draws: np.ndarray, name: str) -> dict[str, np.ndarray]:
    """The first draw's values, and the percentile interval of the others'."""
    bounds = np.full((2, *draws.shape[1:]), np.nan)
    if len(draws) > 1 and draws.size:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of days that no draw has
            bounds = np.nanquantile(draws[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return {name: draws[0], f"{name}_low": bounds[0], f"{name}_high": bounds[1]}


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)
