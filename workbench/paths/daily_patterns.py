"""The daily movement patterns by which Morales et al. (2005) compare simulated elk with real ones."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from workbench.paths.displacement import daily, net_displacement, step_moments
from workbench.paths.mean_squares import StepMoments
from workbench.paths.steps_and_turns import steps
from workbench.paths.weibull import weibull_estimates
from workbench.tracks import Tracks
from workbench.utils.errors import seeded
from workbench.utils.intervals import (
    TAIL,
    Estimate,
    factor,
    jackknife,
    pooled_student,
    positive_interval,
    ratio,
    share_interval,
    student,
)
from workbench.utils.units import metres

PATTERNS = {
    "displacement_mean": "Mean daily displacement (m)",
    "displacement_cv": "Its coefficient of variation",
    "turns_forward": "Turns within 30° of straight on (1/6 by chance)",
    "turns_back": "Turns within 30° of straight back (1/6 by chance)",
    "returns": "Days in a 28.5 m cell visited before",
    "weibull_shape": "Weibull shape of net displacement, last day",
    "msd_growth": "Spread, last day over middle day (2 is diffusion)",
}
CELL = 28.5  # m
SECTOR = np.radians(30) + 1e-9  # inclusive
CV_SKEW, CV_UNEVENNESS = 25, 0.7  # weights in the upper limit of a CV, calibrated on simulated walks


def _offsets(tracks: Tracks) -> np.ndarray:
    """True metres from each animal's first position: along the map's axes, where the map is true to scale."""
    first = tracks.starts[tracks.animal]
    offsets = tracks.xy - tracks.xy[:, first]
    distance, heading, _ = tracks.geodesics(first, np.arange(len(first)))
    true = np.bincount(tracks.animal, distance)
    mapped = np.bincount(tracks.animal, np.hypot(*offsets))
    distorted = (np.abs(mapped - true) > 0.01 * true)[tracks.animal]
    return np.where(distorted, distance * [np.cos(heading), np.sin(heading)], offsets)


def returns(tracks: Tracks, cell: float = CELL) -> pd.Series:
    """Measure how often each animal is in a cell that it was in on an earlier day.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.
    cell : float, default 28.5
        The side of the square cells in which returns are counted, in metres. An animal's first position is the centre
        of a cell.

    Returns
    -------
    pandas.Series
        For each animal, the share of its daily positions that are returns, from 0 to 1.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> wb.paths.returns(line).tolist()
    [0.0]
    """
    tracks = daily(tracks)
    columns, rows = np.floor(_offsets(tracks) / metres(cell, "cell") + 0.5)
    is_return = pd.DataFrame({"animal": tracks.animal, "row": rows, "column": columns}).duplicated()
    return (np.bincount(tracks.animal, is_return) / tracks.animals["fixes"]).rename("returns")


def _last_and_middle(distances: pd.DataFrame) -> tuple[int, np.ndarray]:
    """The latest day that at least half of the animals reach, and distances as [that or the middle day, animal]."""
    count = distances.count(axis=1)
    days = count.index[(count >= distances.shape[1] / 2) & (count.index > 0)].to_numpy()
    if not len(days):
        return 0, np.full((2, distances.shape[1]), np.nan)
    last = days[-1]
    middle = days[np.abs(days - last // 2).argmin()]
    on_middle_day = distances.loc[middle] if middle < last else np.full(distances.shape[1], np.nan)
    return last, np.array([distances.loc[last], on_middle_day])


def _cv(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    mean = ratio(total, count)
    return ratio(np.sqrt(ratio(squares - count * mean**2, count - 1).clip(0)), mean)


def _mean_and_cv(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> tuple[Estimate, Estimate]:
    """The mean and CV of pooled steps, from each animal's count of them, their sum and the sum of their squares."""
    has_steps = count > 0
    count, total, squares = count[has_steps], total[has_steps], squares[has_steps]
    animals = len(count)
    mean, mean_error = jackknife(ratio, total, count, log=True)
    # The jackknife runs a little low when a few animals have most of the steps.
    margin = pooled_student(count) * mean_error * ratio(animals, animals - 1) ** 0.25

    cv, cv_error = jackknife(_cv, count, total, squares, log=True)
    cv_margin = pooled_student(count) * cv_error
    # Part of the CV lies between animals, and a few animals usually understate that part. Its upper limit is a χ²'s.
    between = animals * ratio(jackknife(ratio, total, count)[1], mean) ** 2
    unseen = CV_UNEVENNESS * (1 + cv**2) * between * (ratio(animals - 1, chdtri(animals - 1, 1 - TAIL)) - 1)
    sampled = cv**2 * ((1 + cv_margin + CV_SKEW * cv_error**2) ** 2 - 1)
    cv_high = np.sqrt(cv**2 + np.hypot(sampled, unseen))
    return positive_interval(mean, margin, margin), Estimate(cv, cv / factor(cv_margin), cv_high)


def _share(hits: np.ndarray, counts: np.ndarray, trials: float) -> Estimate:
    """The sum of the animals' hits over the sum of their counts."""
    share, error = jackknife(ratio, hits[counts > 0], counts[counts > 0])
    return share_interval(share, pooled_student(counts[counts > 0]) * error, trials)


def _spread(tracks: Tracks, moments: StepMoments) -> tuple[Estimate, Estimate]:
    """The Weibull shape on the last day, and the growth of mean squared displacement since the middle day."""
    day, ends = _last_and_middle(net_displacement(tracks))
    shapes, _ = weibull_estimates(ends[:1])
    shape = Estimate(shapes.value[0], shapes.low[0], shapes.high[0])
    last, middle = ends[:, np.isfinite(ends).all(axis=0)] ** 2
    animals = len(last)
    growth, error = jackknife(ratio, last, middle, log=True)
    margin = factor(np.maximum(student(animals) * error, moments.margin(ratio(last.sum(), animals), day, animals)))
    return (
        shape.only_where(moments.long_steps_seen(day, (ends[0] > 0).sum())),
        Estimate(growth, growth / margin, growth * margin).only_where(moments.long_steps_seen(day, animals)),
    )


def pattern_intervals(tracks: Tracks, cell: float = CELL, seed: int = 0) -> pd.DataFrame:
    """Compute the seven patterns of daily movement, each with a 95% interval that takes animals as replicates.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.
    cell : float, default 28.5
        The side of the square cells in which returns are counted, in metres.
    seed : int, default 0
        Has no effect, because the intervals draw no random numbers.

    Returns
    -------
    pandas.DataFrame
        A row for each pattern that `patterns` defines, with its `value` and the limits `value_low` and `value_high`, in
        the pattern's unit. The limits are NaN unless at least three animals give the pattern.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> walk = wb.walks.correlated(5, 30, step_length=500, interval="1D", seed=1)
    >>> wb.paths.pattern_intervals(walk).loc["displacement_mean"].round().to_dict()
    {'value': 500.0, 'value_low': 500.0, 'value_high': 500.0}
    """
    seeded(seed)
    tracks = daily(tracks)
    moves = steps(tracks)

    def by_animal(values: pd.Series) -> np.ndarray:
        return np.bincount(tracks.animal[moves.index], values, len(tracks.animals))

    length, turn = moves["length"], moves["turn"].abs()
    turns = by_animal(turn.notna())
    returned = returns(tracks, cell).to_numpy()
    estimates = [
        *_mean_and_cv(by_animal(length.notna()), by_animal(length), by_animal(length**2)),
        _share(by_animal(turn <= SECTOR), turns, turns.sum()),
        _share(by_animal(turn >= np.pi - SECTOR), turns, turns.sum()),
        _share(returned, np.ones(len(returned)), len(tracks.fixes)),
        *_spread(tracks, step_moments(tracks, moves)),
    ]
    return pd.DataFrame(
        [estimate.columns("value") for estimate in estimates], pd.Index(PATTERNS, name="pattern"), dtype=float
    )


def patterns(tracks: Tracks, cell: float = CELL) -> pd.Series:
    """Compute the seven statistics of daily movement by which Morales et al. compare elk, with the animals pooled.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.
    cell : float, default 28.5
        The side of the square cells in which returns are counted, in metres.

    Returns
    -------
    pandas.Series
        The values below. One that the tracks cannot give is NaN. The last day is the latest that at least half of the
        animals reach.

        - `displacement_mean`: the mean distance between consecutive days, zeros included, in metres.
        - `displacement_cv`: the sample standard deviation of that distance, over its mean.
        - `turns_forward`: the share of daily turns within 30° of straight on.
        - `turns_back`: the share of daily turns within 30° of straight back.
        - `returns`: the mean over animals of the share that `returns` gives.
        - `weibull_shape`: the Weibull shape of the last day's net displacements, without zeros.
        - `msd_growth`: the mean squared displacement on the last day over that on the middle day, for animals seen on
          both. Diffusion gives 2, and a spread that has reached a ceiling gives 1.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> walk = wb.walks.correlated(5, 30, step_length=500, interval="1D", seed=1)
    >>> round(float(wb.paths.patterns(walk)["displacement_mean"]))
    500
    """
    return pattern_intervals(tracks, cell)["value"].rename("patterns").rename_axis(None)
