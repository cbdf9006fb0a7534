"""Steps and turns."""

import math

import numpy as np
import pandas as pd

from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks, wrapped
from workbench.utils.units import Duration, in_words

STILL = 1e-6  # m; a shorter step has no heading
MAX_NAMED = 10


def joined(tracks: Tracks, max_gap: Duration | None = None) -> np.ndarray:
    """Tell, for each fix but the last, whether the path goes on from it to the next.

    Unless `max_gap` is given, a gap is where the schedule has a time with no fix.
    """
    require_tracks(tracks)
    if max_gap is None:
        return tracks.schedule.joined
    return (np.diff(tracks.animal) == 0) & (np.diff(tracks.seconds) <= tracks.lag(max_gap, "max_gap"))


def step_rows(tracks: Tracks, max_gap: Duration | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Give the fix at which each step starts, and that at which it ends.

    A burst counts as its first fix, unless `max_gap` asks for every step or only for those within bursts.
    """
    is_joined = joined(tracks, max_gap)
    limit = None if max_gap is None else tracks.lag(max_gap, "max_gap")
    if limit == math.inf or not tracks.schedule.has_bursts or (limit and limit < np.nanmin(tracks.schedule.intervals)):
        start = np.flatnonzero(is_joined)
        return start, start + 1
    leads = np.flatnonzero(tracks.schedule.leads)
    onward = is_joined[leads[1:] - 1]
    return leads[:-1][onward], leads[1:][onward]


def steps(tracks: Tracks, max_gap: Duration | None = None) -> pd.DataFrame:
    """Measure each step from one fix to the next, and the turn at its start.

    No step spans a gap, and a burst of quick fixes counts as one fix. With a CRS, steps are geodesics.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    max_gap : duration, optional
        The longest step, in seconds or as text such as "3h". By default, a gap is wherever the collar's own schedule
        has a time with no fix. ``numpy.inf`` joins every fix to the next.

    Returns
    -------
    pandas.DataFrame
        A row for each step, indexed by the row of `tracks.fixes` that it leaves. The columns are `id`, `time`, `length`
        (m), `duration` (s), `heading` (radians anticlockwise from east) and `turn` (radians, left positive). A step of
        zero length has no heading, and a turn needs two moves in a row.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> steps = wb.paths.steps(walk)
    >>> len(steps), round(float(steps["length"].mean()))
    (600, 10)
    """
    start, end = step_rows(tracks, max_gap)
    length, leaving, arriving = tracks.legs[:, start] if (end - start == 1).all() else tracks.geodesics(start, end)
    is_still = length < STILL
    leaving = np.where(is_still, np.nan, leaving)
    arriving = np.where(is_still, np.nan, arriving)
    turn = np.full(len(start), np.nan)
    turn[1:] = np.where(start[1:] == end[:-1], wrapped(leaving[1:] - arriving[:-1]), np.nan)
    duration = tracks.seconds[end] - tracks.seconds[start]
    return tracks.fixes[["id", "time"]].take(start).assign(length=length, duration=duration, heading=leaving, turn=turn)


def has_steps(tracks: Tracks) -> np.ndarray:
    """Tell, for each animal, whether it has a step."""
    return np.bincount(tracks.animal[:-1], joined(tracks), len(tracks.animals)) > 0


def without_steps(tracks: Tracks, resampled: Tracks) -> list[str]:
    """Name, in a sentence if there are any, the animals of `tracks` that have no step left in `resampled`."""
    ids = tracks.animals.index.difference(resampled.animals.index[has_steps(resampled)], sort=False)
    if not len(ids) or not resampled.interval or resampled.interval == math.inf:
        return []
    names = ", ".join(map(str, ids[:MAX_NAMED]))
    if len(ids) > MAX_NAMED:
        names += ", …"
    return [f"No two fixes of {names} are {in_words(resampled.interval)} apart, so there is no result for them."]
