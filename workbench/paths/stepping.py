"""Steps and turns, and the gaps that are neither."""

import math

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from workbench.tracks import Tracks
from workbench.tracks.tracks import wrapped
from workbench.units import Duration, seconds

STILL = 1e-6  # m; a shorter step has no heading
USUAL_OVER = 9  # lags, among which the median is the usual one


def joined(tracks: Tracks, max_gap: Duration | None = None) -> np.ndarray:
    """For each fix but the last, whether a step leads from it to the next.

    Unless `max_gap` is given, a gap is a missed time of a sampled schedule, or else a lag more than half as long
    again as is usual at that point of the track. So a collar may change its schedule.
    """
    same, lags = np.diff(tracks.animal) == 0, np.diff(tracks.seconds)
    if max_gap is not None:
        return same & (lags <= seconds(max_gap, "max_gap"))
    if tracks.interval == math.inf:  # a path that is not on a clock
        return same & (np.diff(tracks.fixes["burst"]) == 0) if "burst" in tracks.fixes else same
    if tracks.interval:
        return same & (tracks.fixes["slot"].diff().dt.total_seconds().to_numpy()[1:] < 1.5 * tracks.interval)
    for start, end in zip(tracks.starts[:-1], tracks.starts[1:] - 1, strict=True):
        timed = start + np.flatnonzero(lags[start:end])  # fixes with only a date can share it
        own = lags[timed]
        if len(own) and own.max() > 1.5 * own.min():
            size = min(USUAL_OVER, len(own) | 1)
            usual = median_filter(own, size, mode="mirror") if len(own) > 2 else own.min()
            same[timed] = own <= 1.5 * usual
    return same


def steps(tracks: Tracks, max_gap: Duration | None = None) -> pd.DataFrame:
    """Each step's id, time, length (m), duration (s), heading, and the turn at its start (radians, left positive).

    It is indexed by the row of `tracks.fixes` that it leaves. No step spans a gap, and a turn needs two moves in a row.
    """
    start = np.flatnonzero(joined(tracks, max_gap))
    length, leaving, arriving = tracks.legs[:, start]
    leaving, arriving = (np.where(length < STILL, np.nan, heading) for heading in (leaving, arriving))
    turn = np.full(len(start), np.nan)
    turn[1:] = np.where(np.diff(start) == 1, wrapped(leaving[1:] - arriving[:-1]), np.nan)
    duration = tracks.seconds[start + 1] - tracks.seconds[start]
    return tracks.fixes[["id", "time"]].take(start).assign(length=length, duration=duration, heading=leaving, turn=turn)
