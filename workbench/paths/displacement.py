"""How animals spread from where they started, day by day."""

import math

import numpy as np
import pandas as pd

from workbench.paths.mean_squares import StepMoments, mean_square
from workbench.paths.steps_and_turns import steps
from workbench.paths.weibull import weibull_estimates
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import seeded

DAY = 86_400


def daily(tracks: Tracks) -> Tracks:
    """Sample tracks to one position a day, at the time of day when most fixes fall.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those that have no more than one fix a day keep every fix, whatever its hour.

    Returns
    -------
    Tracks
        The daily positions. To choose the hour yourself, use `Tracks.sample`.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> wb.paths.daily(walk).interval / 3600
    24.0
    """
    require_tracks(tracks)
    if tracks.interval == DAY:
        return tracks
    lags = np.diff(tracks.seconds)[np.diff(tracks.animal) == 0]
    sparse = not len(lags) or np.quantile(lags, 0.1) > DAY / 2
    return tracks.sample(DAY, tolerance=DAY / 2 if sparse else None)


def daily_displacement(tracks: Tracks) -> pd.DataFrame:
    """Measure the distance, heading and turn from each day's position to the next day's.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair of consecutive days, with the columns of `steps`: `id`, `time`, `length` (m), `duration`
        (s), `heading` and `turn` (radians).

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> round(float(wb.paths.daily_displacement(line)["length"].mean()))
    240
    """
    return steps(daily(tracks))


def net_displacement(tracks: Tracks) -> pd.DataFrame:
    """Measure each animal's straight-line distance from its first position, day by day.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.

    Returns
    -------
    pandas.DataFrame
        Metres, with a column for each animal and a row for each `day` since that animal's first position. It is NaN on
        a day when the animal was not seen. Its square is the net squared displacement.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> wb.paths.net_displacement(line)[0].round().tolist()
    [0.0, 240.0, 480.0, 720.0, 960.0]
    """
    tracks = daily(tracks)
    first = tracks.starts[tracks.animal]
    slots = tracks.fixes["slot"].array
    day = np.rint((slots - slots[first]).total_seconds() / DAY).astype(int)
    table = np.full((day.max(initial=-1) + 1, len(tracks.animals)), np.nan)
    table[day, tracks.animal] = tracks.geodesics(first, np.arange(len(first)))[0]
    return pd.DataFrame(table, pd.RangeIndex(len(table), name="day"), tracks.animals.index)


def step_moments(tracks: Tracks, moves: pd.DataFrame) -> StepMoments:
    """Measure the moments of `moves`, which are some or all of the steps of `tracks`."""
    return StepMoments.of(moves["length"].to_numpy(), tracks.animal[moves.index])


def mean_squared_displacement(tracks: Tracks, seed: int = 0) -> pd.DataFrame:
    """Compute the mean squared distance from the first position, day by day.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.
    seed : int, default 0
        Has no effect, because the intervals draw no random numbers.

    Returns
    -------
    pandas.DataFrame
        By group and day: `msd` (m²), its 95% interval `msd_low` to `msd_high`, and the number of `animals` seen. The
        groups are "all" and, if the animals have a fitness, the "top 10%" and "bottom 10%" of them. There is no
        interval on a day with under three animals, or before they have taken enough steps to include the rare long
        ones.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> walk = wb.walks.correlated(5, 30, step_length=500, interval="1D", seed=1)
    >>> spread = wb.paths.mean_squared_displacement(walk).loc["all"]
    >>> round(float(spread.loc[1, "msd"]))
    250000
    """
    seeded(seed)
    tracks = daily(tracks)
    distances = net_displacement(tracks)
    moves = steps(tracks)
    groups = {"all": distances.columns}
    if "fitness" in tracks.animals:
        ranked = tracks.animals.loc[distances.columns, "fitness"].sort_values(kind="stable").index
        tenth = math.ceil(len(ranked) / 10)
        groups |= {"top 10%": ranked[len(ranked) - tenth :], "bottom 10%": ranked[:tenth]}
    tables = {}
    for name, ids in groups.items():
        moments = step_moments(tracks, moves[moves["id"].isin(ids)])
        msd = mean_square(distances[ids].to_numpy() ** 2, distances.index.to_numpy(), moments)
        tables[name] = pd.DataFrame(msd.columns("msd"), distances.index).assign(animals=distances[ids].count(axis=1))
    return pd.concat(tables, names=["group"])


def redistribution_kernels(tracks: Tracks, seed: int = 0) -> pd.DataFrame:
    """Fit a Weibull distribution to each day's net displacements, leaving out zeros.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. Those with several fixes a day are first sampled with `daily`.
    seed : int, default 0
        Has no effect, because the intervals draw no random numbers.

    Returns
    -------
    pandas.DataFrame
        By day: `shape` and `scale` (m), each with the `_low` and `_high` of its 95% interval, and the number of
        `animals` that were fitted. A shape of 2 is diffusion. Intervals are missing as in `mean_squared_displacement`.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> walk = wb.walks.correlated(5, 30, step_length=500, interval="1D", seed=1)
    >>> list(wb.paths.redistribution_kernels(walk).columns)
    ['shape', 'shape_low', 'shape_high', 'scale', 'scale_low', 'scale_high', 'animals']
    """
    seeded(seed)
    tracks = daily(tracks)
    distances = net_displacement(tracks).iloc[1:]
    animals = (distances > 0).sum(axis=1)
    supported = step_moments(tracks, steps(tracks)).long_steps_seen(distances.index.to_numpy(), animals.to_numpy())
    shape, scale = (estimate.only_where(supported) for estimate in weibull_estimates(distances.to_numpy()))
    return pd.DataFrame(shape.columns("shape") | scale.columns("scale"), distances.index).assign(animals=animals)
