"""How animals spread from where they started, day by day."""

import math

import numpy as np
import pandas as pd

from workbench.paths.mean_squares import StepMoments, mean_square
from workbench.paths.steps_and_turns import steps
from workbench.paths.weibull import weibull_estimates
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks

DAY = 86_400


def daily(tracks: Tracks) -> Tracks:
    """One position a day. Tracks that have no more than that keep every fix, whatever its hour."""
    require_tracks(tracks)
    if tracks.interval == DAY:
        return tracks
    lags = np.diff(tracks.seconds)[np.diff(tracks.animal) == 0]
    sparse = not len(lags) or np.quantile(lags, 0.1) > DAY / 2
    return tracks.sample(DAY, tolerance=DAY / 2 if sparse else None)


def daily_displacement(tracks: Tracks) -> pd.DataFrame:
    """The steps between consecutive days."""
    return steps(daily(tracks))


def net_displacement(tracks: Tracks) -> pd.DataFrame:
    """Metres from each animal's first position: a row for each day since then, and a column for each animal."""
    tracks = daily(tracks)
    first, slots = tracks.starts[tracks.animal], tracks.fixes["slot"].array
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
    tracks
        Any tracks. Finer ones are sampled daily.
    seed
        Has no effect: the intervals draw no random numbers.

    Returns
    -------
    DataFrame
        By group and day: `msd` (m²), its 95% interval `msd_low` to `msd_high`, and the `animals` seen. The groups are
        "all" and, if the animals have a fitness, the "top 10%" and "bottom 10%" of them. There is no interval on a
        day with under three animals, or before they have taken enough steps to include the rare long ones.
    """
    tracks = daily(tracks)
    distances, moves = net_displacement(tracks), steps(tracks)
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
    tracks
        Any tracks. Finer ones are sampled daily.
    seed
        Has no effect: the intervals draw no random numbers.

    Returns
    -------
    DataFrame
        By day: `shape` and `scale` (m), each with the `_low` and `_high` of its 95% interval, and the `animals` that
        were fitted. Intervals are missing as in `mean_squared_displacement`.
    """
    tracks = daily(tracks)
    distances = net_displacement(tracks).iloc[1:]
    animals = (distances > 0).sum(axis=1)
    supported = step_moments(tracks, steps(tracks)).long_steps_seen(distances.index.to_numpy(), animals.to_numpy())
    shape, scale = (each.only_where(supported) for each in weibull_estimates(distances.to_numpy()))
    return pd.DataFrame(shape.columns("shape") | scale.columns("scale"), distances.index).assign(animals=animals)
