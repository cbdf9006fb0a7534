"""How each measure of a path changes with the scale at which it is observed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.paths.rediscretising import rediscretise
from workbench.paths.residence import circle_use, first_passage_time
from workbench.paths.stepping import STILL, steps
from workbench.paths.tortuosity import analysis_form, statistics
from workbench.tracks import Tracks
from workbench.units import Duration, seconds

CIRCLES = 1000  # an animal, for mean residence time and visits
# Each is a whole part of a day, or whole days, so that it falls on a collar's schedule.
INTERVALS = np.array([1, 5, 15, 60, 300, 900, 1800, *(3600 * np.array([1, 2, 4, 6, 12, 24, 48, 96, 192, 384]))])


def _moves(tracks: Tracks) -> pd.DataFrame:
    moves = steps(tracks).query(f"length >= {STILL:f}")
    if moves.empty:
        raise WorkbenchError("No animal moves, so the tracks have no scale.")
    return moves


def _lengths(tracks: Tracks) -> np.ndarray:
    """From the usual step, doubling five times. Far shorter steps would only trace the lines between fixes."""
    return float(f"{_moves(tracks)['length'].mean():.1g}") * 2.0 ** np.arange(6)


def _intervals_from(lag: float) -> np.ndarray:
    return INTERVALS[0.9 * lag <= INTERVALS] if lag < INTERVALS[-1] else lag * 2.0 ** np.arange(4)


def usual_interval(tracks: Tracks) -> float:
    """The shortest round interval, in seconds, at which three quarters of the time tracked can be sampled."""
    lags = np.sort(_moves(tracks)["duration"])
    return float(_intervals_from(lags[np.searchsorted(lags.cumsum(), 0.75 * lags.sum())])[0])


def by_interval(tracks: Tracks, intervals: Sequence[Duration] | None = None) -> pd.DataFrame:
    """`statistics` of the tracks sampled at each interval (s): by default, from their own to a tenth of their span."""
    if intervals is None:
        fitting, span = _intervals_from(usual_interval(tracks)), tracks.animals["span"].max().total_seconds()
        intervals = list(fitting[: max(1, min(9, (fitting <= span / 10).sum()))])
    every = [seconds(interval, "interval") for interval in intervals]
    return pd.concat({each: statistics(tracks.sample(each)) for each in every}, names=["interval"])


def by_step_length(tracks: Tracks, lengths: Sequence[float] | None = None) -> pd.DataFrame:
    """`statistics` of the tracks rediscretised at each length (m), with `analysis_sinuosity` too."""
    chosen = _lengths(tracks) if lengths is None else lengths
    table = pd.concat({each: statistics(rediscretise(tracks, each)) for each in chosen}, names=["step_length"])
    return table.assign(analysis_sinuosity=analysis_form(table))


def by_radius(tracks: Tracks, radii: Sequence[float] | None = None, max_absence: Duration = 0) -> pd.DataFrame:
    """Each animal's mean residence time, visits and first-passage time, for circles of each radius (m).

    A peak in `log_passage_variance` marks the scale of area-restricted search.
    """
    passages, tables = first_passage_time(tracks, list(_lengths(tracks) if radii is None else radii)), {}
    for radius, passage in passages.items():
        use = pd.DataFrame(circle_use(tracks, radius, max_absence, True, CIRCLES), columns=["residence_time", "visits"])
        table = use.assign(first_passage_time=passage).groupby(tracks.animal).mean()
        table["log_passage_variance"] = np.log(passage).groupby(tracks.animal).var()
        tables[radius] = table.set_axis(tracks.animals.index)
    return pd.concat(tables, names=["radius"])
