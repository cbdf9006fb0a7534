"""Sampling tracks in time."""

import datetime

import numpy as np
import pandas as pd

from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, seconds

TOLERANCE = 1 / 8  # of an interval, by which a fix may be early or late
AS_COMMON = 3  # fixes fewer than the commonest time has
PHASES = 96  # tried for the schedule, when none is given


def _time_of_day(at: str) -> float:
    try:
        clock = datetime.time.fromisoformat(str(at).zfill(5) if ":" in str(at) else "")
    except ValueError as error:
        raise WorkbenchError(f'at must be a time of day such as "07:00", not {at!r}.') from error
    return (
        3600 * clock.hour
        + 60 * clock.minute
        + clock.second
        - (clock.utcoffset() or datetime.timedelta()).total_seconds()
    )


def _commonest_phases(group: np.ndarray, times: np.ndarray, interval: float) -> np.ndarray:
    """For each fix, where in the interval most of its group's fixes fall.

    Of times that are about as common, it is the first that the track comes to, so one lost fix cannot change it.
    """
    half_bin = interval / PHASES / 2
    phases = (times + half_bin) % interval
    bins = np.minimum((phases * (PHASES / interval)).astype(np.intp), PHASES - 1)
    counts = np.bincount(group * PHASES + bins, minlength=(group[-1] + 1) * PHASES).reshape(-1, PHASES)
    first_bins = bins[np.searchsorted(group, np.arange(len(counts)))]
    waits = (np.arange(PHASES) - first_bins[:, None]) % PHASES
    most = counts.max(axis=1, keepdims=True)
    common = counts >= np.maximum(most - AS_COMMON, 0.9 * most)
    commonest = bins == np.where(common, waits, PHASES).argmin(axis=1)[group]
    return pd.Series(phases[commonest]).groupby(group[commonest]).median().to_numpy()[group] - half_bin


def _phases(animal: np.ndarray, times: np.ndarray, interval: float, max_offset: float) -> np.ndarray:
    """Give each fix the phase of one shared schedule, or its animal's own if the collar keeps another clock."""
    if not len(times):
        return times

    def fixes_on_time(phase: np.ndarray) -> np.ndarray:
        return np.bincount(
            animal, np.abs((times - phase + interval / 2) % interval - interval / 2) <= max_offset + 1e-6
        )

    shared = _commonest_phases(np.zeros_like(animal), times, interval)
    own = _commonest_phases(animal, times, interval)
    keeps_another_clock = fixes_on_time(shared) < 0.6 * fixes_on_time(own)
    return np.where(keeps_another_clock[animal], own, shared)


def nearest_to_schedule(
    animal: np.ndarray, times: np.ndarray, interval: float, at: str | None, tolerance: Duration | None
) -> tuple[np.ndarray, pd.DatetimeIndex]:
    """Find the fix nearest to each time of a schedule. A tie goes to the earlier fix.

    Parameters
    ----------
    animal, times : numpy.ndarray
        Each fix's animal, as a number, and its seconds since 1970. They are in order of animal and time.
    interval : float
        The seconds between scheduled times.
    at, tolerance
        As for `Tracks.sample`.

    Returns
    -------
    rows : numpy.ndarray
        The fixes to keep.
    slots : pandas.DatetimeIndex
        Their scheduled times.
    """
    max_offset = TOLERANCE * interval if tolerance is None else seconds(tolerance, "tolerance", zero=True)
    if max_offset > interval / 2:
        raise WorkbenchError("tolerance can be at most half of every, or one fix would serve two times.")
    midnight = times.min() // 86_400 * 86_400 if len(times) else 0
    phase = (
        _phases(animal, times - midnight, interval, max_offset) if at is None else np.full(len(times), _time_of_day(at))
    )
    origin = midnight + phase
    slot = np.floor((times - origin) / interval + 0.5)
    offset = np.abs(times - origin - slot * interval)
    rows = np.flatnonzero(offset <= max_offset + 1e-6)
    is_first = np.ones(len(rows), bool)  # the first candidate for its animal and time
    is_first[1:] = (np.diff(slot[rows]) != 0) | (np.diff(animal[rows]) != 0)
    if len(rows):
        group = np.cumsum(is_first) - 1
        nearest = offset[rows] == np.minimum.reduceat(offset[rows], np.flatnonzero(is_first))[group]
        rows = rows[nearest][np.diff(group[nearest], prepend=-1) > 0]
    scheduled = np.rint((origin[rows] + slot[rows] * interval) * 1e6).astype("datetime64[us]")
    return rows, pd.DatetimeIndex(scheduled, tz="UTC")
