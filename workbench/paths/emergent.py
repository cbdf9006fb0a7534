"""The daily movement patterns by which Morales et al. (2005) compare simulated elk with real ones."""

import numpy as np
import pandas as pd

from workbench.paths.bootstrap import RESAMPLES, animal_weights, ratio, with_interval
from workbench.paths.displacement import daily, mean_square, net_displacement
from workbench.paths.stepping import steps
from workbench.paths.weibull import weighted_fits
from workbench.tracks import Tracks
from workbench.units import metres

PATTERNS = {
    "displacement_mean": "Mean daily displacement (m)",
    "displacement_cv": "Its coefficient of variation",
    "turns_forward": "Turns within 30° of straight on (1/6 by chance)",
    "turns_back": "Turns within 30° of straight back (1/6 by chance)",
    "returns": "Days in a 28.5 m cell visited before",
    "weibull_shape": "Weibull shape of net displacement, last day",
    "msd_growth": "Spread, last day over middle day (2 is diffusion)",
}
CELL = 28.5
SECTOR = np.radians(30) + 1e-9  # inclusive
PROBABILITIES = np.arange(1, 100) / 100


def _offsets(tracks: Tracks) -> np.ndarray:
    """True metres from each animal's first position: along the map's axes, where the map is true to scale."""
    first = tracks.starts[tracks.animal]
    offsets = tracks.xy - tracks.xy[:, first]
    distance, heading, _ = tracks.geodesics(first, np.arange(len(first)))
    true, mapped = (np.bincount(tracks.animal, each) for each in (distance, np.hypot(*offsets)))
    distorted = (np.abs(mapped - true) > 0.01 * true)[tracks.animal]
    return np.where(distorted, distance * [np.cos(heading), np.sin(heading)], offsets)


def returns(tracks: Tracks, cell: float = CELL) -> pd.Series:
    """For each animal, the share of its daily positions in a cell that it was in on an earlier day.

    An animal's first position is the centre of a cell.
    """
    tracks = daily(tracks)
    columns, rows = np.floor(_offsets(tracks) / metres(cell, "cell") + 0.5)
    again = pd.DataFrame({"animal": tracks.animal, "row": rows, "column": columns}).duplicated()
    return (np.bincount(tracks.animal, again) / tracks.animals["fixes"]).rename("returns")


def _last_and_middle(distances: pd.DataFrame) -> np.ndarray:
    """[last or middle day, animal]. The last is the latest that at least half of the animals reach."""
    count = distances.count(axis=1)
    days = count.index[(count >= distances.shape[1] / 2) & (count.index > 0)].to_numpy()
    if not len(days):
        return np.full((2, distances.shape[1]), np.nan)
    middle = days[np.abs(days - days[-1] // 2).argmin()]
    return np.array([distances.loc[days[-1]], distances.loc[middle] * (1 if middle < days[-1] else np.nan)])


def _drawn_patterns(tracks: Tracks, cell: float, seed: int, resamples: int) -> pd.DataFrame:
    """A row for each draw of animals."""
    tracks = daily(tracks)
    weights, moves = animal_weights(len(tracks.animals), seed, resamples), steps(tracks)

    def total(values: pd.Series) -> np.ndarray:
        return weights @ np.bincount(tracks.animal[moves.index], values, len(tracks.animals))

    length, turn = moves["length"], moves["turn"].abs()
    count, turns = total(length.notna()), total(turn.notna())
    mean = ratio(total(length), count)
    variance = ratio(total(length**2) - count * mean**2, count - 1).clip(0)
    ends = _last_and_middle(net_displacement(tracks))
    last, middle = mean_square(np.where(np.isfinite(ends).all(0), ends, np.nan), weights).T
    found = {
        "displacement_mean": mean,
        "displacement_cv": ratio(np.sqrt(variance), mean),
        "turns_forward": ratio(total(turn <= SECTOR), turns),
        "turns_back": ratio(total(turn >= np.pi - SECTOR), turns),
        "returns": ratio(weights @ returns(tracks, cell).to_numpy(), weights.sum(1)),
        "weibull_shape": weighted_fits(ends[0], weights)[0],
        "msd_growth": ratio(last, middle),
    }
    return pd.DataFrame(found)


def patterns(tracks: Tracks, cell: float = CELL) -> pd.Series:
    """Seven statistics of daily positions, with the animals pooled. One that the tracks cannot give is NaN."""
    return _drawn_patterns(tracks, cell, 0, 0).iloc[0].rename("patterns")


def pattern_intervals(tracks: Tracks, cell: float = CELL, seed: int = 0) -> pd.DataFrame:
    """The patterns, each with a 95% interval."""
    draws = _drawn_patterns(tracks, cell, seed, RESAMPLES)
    return pd.DataFrame(with_interval(draws.to_numpy(), "value"), draws.columns.rename("pattern"))


def quantiles_of(tracks: Tracks, name: str, seed: int) -> pd.DataFrame:
    tracks = daily(tracks)
    weights, moves, tables = animal_weights(len(tracks.animals), seed), steps(tracks), {}
    for quantity in "length", "turn":
        values = moves[quantity].dropna().sort_values()
        owners, draws = tracks.animal[values.index], np.full((len(weights), len(PROBABILITIES)), np.nan)
        for draw, counts in zip(draws, weights, strict=True):
            if len(values) and (ranks := counts[owners].cumsum())[-1]:
                draw[:] = values.to_numpy()[np.searchsorted(ranks, PROBABILITIES * ranks[-1] - 1e-9)]
        tables[quantity] = pd.DataFrame(with_interval(draws, name), pd.Index(PROBABILITIES, name="probability"))
    return pd.concat(tables, names=["quantity"])


def compare_quantiles(first: Tracks, second: Tracks, seed: int = 0) -> pd.DataFrame:
    """Percentiles of daily `length` and `turn` in the `first` and `second` tracks, with 95% intervals."""
    return quantiles_of(first, "first", seed).join(quantiles_of(second, "second", seed))
