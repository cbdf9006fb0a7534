"""Percentiles of daily distances and turns, with intervals that take animals as replicates."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from workbench.paths.displacement import daily
from workbench.paths.steps_and_turns import steps
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import seeded
from workbench.utils.intervals import (
    NORMAL,
    Estimate,
    jackknife,
    pooled_student,
    positive_interval,
    ratio,
    share_interval,
)

PROBABILITIES = np.arange(1, 100) / 100


def _quantile(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The least values that have these shares of all at or below them."""
    ranks = np.ceil(shares * len(ordered) - 1e-9).astype(int)
    return ordered[np.clip(ranks - 1, 0, len(ordered) - 1)]


def _percentiles(ordered: np.ndarray, animal: np.ndarray, turns: bool) -> Estimate:
    """Percentiles of sorted values, with intervals carried over from the error of the share below each."""
    count = len(ordered)
    missing = np.full(len(PROBABILITIES), np.nan)
    value = _quantile(ordered, PROBABILITIES) if count else missing
    animal, sizes = np.unique(animal, return_inverse=True, return_counts=True)[1:]
    critical_t = pooled_student(sizes)
    if np.isnan(critical_t):
        return Estimate(value, missing, missing)

    below = np.zeros((len(PROBABILITIES) + 1, len(sizes)))
    np.add.at(below, (np.searchsorted(value, ordered), animal), 1)
    error = jackknife(ratio, below.cumsum(axis=0)[:-1], sizes)[1]
    _, least, most = share_interval(PROBABILITIES, critical_t * error, count)
    low, high = _quantile(ordered, least), _quantile(ordered, most + 1 / count)
    beyond_low, beyond_high = least * count < 1, (1 - most) * count < 1
    if turns:
        return Estimate(value, np.where(beyond_low, -np.pi, low), np.where(beyond_high, np.pi, high))

    # Another animal may go further than any of these did, so the values that were seen are no limit.
    span = NORMAL * np.maximum(error, np.sqrt(PROBABILITIES * (1 - PROBABILITIES) / count))
    start, end = np.maximum(PROBABILITIES - span, 0), np.minimum(PROBABILITIES + span, 1)
    slope = (_quantile(ordered, end) - _quantile(ordered, start)) / (end - start)
    margin = critical_t * ratio(slope * error, value)
    # The longest distances are the fastest animals', so they are at least as unsure as the spread of their paces.
    pace = critical_t * jackknife(ratio, np.bincount(animal, ordered), sizes, log=True)[1]
    in_tail = np.where(PROBABILITIES >= 0.9, pace * np.sqrt(1 + ndtri(PROBABILITIES) ** 2), 0)
    scaled = positive_interval(value, margin, np.maximum(margin, in_tail))
    low = np.where(beyond_low, 0, np.fmin(low, scaled.low))
    high = np.fmax(high, scaled.high)
    independent = share_interval(PROBABILITIES, 0, count)
    return Estimate(value, low, high).only_where((1 - independent.high) * count >= 0.5)


def quantiles_of(tracks: Tracks, name: str) -> pd.DataFrame:
    """Compute one side of `compare_quantiles`, in columns that begin with `name`."""
    tracks = daily(tracks)
    moves = steps(tracks)
    tables = {}
    for quantity in "length", "turn":
        values = moves[quantity].dropna().sort_values()
        estimate = _percentiles(values.to_numpy(), tracks.animal[values.index], turns=quantity == "turn")
        tables[quantity] = pd.DataFrame(estimate.columns(name), pd.Index(PROBABILITIES, name="probability"))
    return pd.concat(tables, names=["quantity"])


def compare_quantiles(first: Tracks, second: Tracks, seed: int = 0) -> pd.DataFrame:
    """Compare the percentiles of daily distance and turn in two sets of tracks.

    Parameters
    ----------
    first, second : Tracks
        Any tracks, such as simulated and real ones. Those with several fixes a day are first sampled with `daily`.
    seed : int, default 0
        Has no effect, because the intervals draw no random numbers.

    Returns
    -------
    pandas.DataFrame
        By quantity, "length" (m) or "turn" (radians), and by probability, 0.01 to 0.99: `first` and `second`, each with
        the `_low` and `_high` of its 95% interval. There is no interval with under three animals, or for a distance
        that too few steps exceed.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> slow = wb.walks.correlated(3, 30, step_length=200, interval="1D", seed=1)
    >>> fast = wb.walks.correlated(3, 30, step_length=900, interval="1D", seed=2)
    >>> wb.paths.compare_quantiles(slow, fast).loc[("length", 0.5), ["first", "second"]].round().tolist()
    [200.0, 900.0]
    """
    require_tracks(first, "first")
    require_tracks(second, "second")
    seeded(seed)
    return quantiles_of(first, "first").join(quantiles_of(second, "second"))
