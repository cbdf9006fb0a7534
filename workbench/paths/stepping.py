"""Steps and turns, and the gaps that are neither."""

import math

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks, wrapped
from workbench.units import Duration

STILL = 1e-6  # m; a shorter step has no heading
AROUND = 25  # lags on one side, which show the schedule there
ALIKE, RUN = 0.1, 5  # so many lags in a row that differ by less are a schedule too, as of a collar's night
IRREGULAR = 5  # median lags make a gap, where there is no schedule


def joined(tracks: Tracks, max_gap: Duration | None = None) -> np.ndarray:
    """For each fix but the last, whether a step leads from it to the next.

    Unless `max_gap` is given, a gap is where the schedule has a time with no fix.
    """
    require_tracks(tracks)
    same, lags = np.diff(tracks.animal) == 0, np.diff(tracks.seconds)
    if max_gap is not None:
        return same & (lags <= tracks.lag(max_gap, "max_gap"))
    if tracks.interval == math.inf:  # a path that is not on a clock
        return same & (np.diff(tracks.fixes["burst"]) == 0) if "burst" in tracks.fixes else same
    if tracks.interval:
        return same & (tracks.fixes["slot"].diff().dt.total_seconds().to_numpy()[1:] < 1.5 * tracks.interval)
    for start, end in zip(tracks.starts[:-1], tracks.starts[1:] - 1, strict=True):
        timed = start + np.flatnonzero(lags[start:end])  # fixes with only a date can share it
        if len(timed) and lags[timed].max() > 1.5 * lags[timed].min():
            same[timed] = ~_gaps(lags[timed])
    return same


def _gaps(lags: np.ndarray) -> np.ndarray:
    """Among one animal's. Missed fixes only lengthen lags, so its schedule shows in the short ones."""
    from scipy.ndimage import percentile_filter  # slow to import, and simulated tracks have no gaps

    padded = np.pad(lags, AROUND - 1, mode="reflect")
    short = percentile_filter(padded, 20, AROUND)[AROUND // 2 :]
    scheduled = np.maximum(short[: len(lags)], short[AROUND - 1 :][: len(lags)])  # behind or ahead: it may change
    run = np.cumsum(np.abs(np.diff(np.log(lags), prepend=0)) > ALIKE)
    regular = (np.abs(np.log(lags / scheduled)) <= ALIKE) | (np.bincount(run)[run] >= RUN)
    if regular.mean() < 1 / 3:
        return lags > IRREGULAR * np.median(lags)
    return ~regular & (lags > 1.5 * scheduled)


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


def rounded(lags: np.ndarray) -> np.ndarray:
    """Each in the coarsest unit that changes it by under 3%."""
    best = lags
    for unit in 1, 60, 300, 1800, 3600, 86_400:
        near = np.rint(lags / unit) * unit
        best = np.where(np.abs(near - lags) < 0.03 * lags, near, best)
    return best


def usual_interval(tracks: Tracks) -> float:
    """Seconds: the shortest of the collars' own intervals that gives steps over most of the time that any does."""
    goes_on = joined(tracks)
    lags = np.diff(tracks.seconds)[goes_on]
    if not (lags := lags[lags > 0]).size:
        raise WorkbenchError("No animal has two fixes at different times.")
    time_at = pd.Series(lags).groupby(rounded(lags)).sum()
    candidates = sorted({*time_at.nlargest(4).index, *rounded(np.quantile(lags, [0.5, 0.9]))})
    covered = np.array([interval * joined(tracks.sample(interval)).sum() for interval in candidates])
    return float(candidates[np.argmax(covered >= 0.6 * covered.max())])
