"""How animals spread from where they started, day by day."""

import math

import numpy as np
import pandas as pd

from workbench.intervals import FEWEST
from workbench.paths.bootstrap import animal_weights, ratio, with_interval
from workbench.paths.stepping import steps
from workbench.paths.weibull import weighted_fits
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


def mean_square(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[draw, day], of distances as [day, animal]."""
    return ratio(weights @ np.nan_to_num(distances.T**2), weights @ np.isfinite(distances.T))


def _with_enough(table: pd.DataFrame) -> pd.DataFrame:
    """No interval on a day with too few animals to resample."""
    bounds = [name for name in table if name.endswith(("_low", "_high"))]
    table.loc[table["animals"] < FEWEST, bounds] = np.nan
    return table


def mean_squared_displacement(tracks: Tracks, seed: int = 0) -> pd.DataFrame:
    """`msd` in m² with its 95% interval, by group and day.

    The groups are "all" and, if the animals have a fitness, the "top 10%" and "bottom 10%" of them.
    """
    distances = net_displacement(tracks)
    groups = {"all": distances.columns}
    if "fitness" in tracks.animals:
        ranked = tracks.animals.loc[distances.columns, "fitness"].sort_values(kind="stable").index
        tenth = math.ceil(len(ranked) / 10)
        groups |= {"top 10%": ranked[len(ranked) - tenth :], "bottom 10%": ranked[:tenth]}
    tables = {}
    for name, ids in groups.items():
        draws = mean_square(distances[ids].to_numpy(), animal_weights(len(ids), seed))
        table = pd.DataFrame(with_interval(draws, "msd"), distances.index)
        tables[name] = _with_enough(table.assign(animals=distances[ids].count(axis=1)))
    return pd.concat(tables, names=["group"])


def redistribution_kernels(tracks: Tracks, seed: int = 0) -> pd.DataFrame:
    """By day: `shape` and `scale` (m) of the Weibull that fits the non-zero net displacements, with 95% intervals."""
    distances = net_displacement(tracks).iloc[1:]
    weights = animal_weights(distances.shape[1], seed)
    fits = np.empty((2, len(weights), len(distances)))
    for day, row in enumerate(distances.to_numpy()):
        fits[:, :, day] = weighted_fits(row, weights)
    table = pd.DataFrame(with_interval(fits[0], "shape") | with_interval(fits[1], "scale"), distances.index)
    return _with_enough(table.assign(animals=(distances > 0).sum(axis=1)))
