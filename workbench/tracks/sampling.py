"""Sampling tracks in time."""

import datetime

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.units import Duration, seconds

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


def _commonest_phase(times: np.ndarray, interval: float) -> float:
    phases = (times + interval / PHASES / 2) % interval
    bins = (phases * (PHASES / interval)).astype(np.intp)
    return float(np.median(phases[bins == np.bincount(bins).argmax()])) - interval / PHASES / 2 if len(times) else 0


def nearest_to_schedule(
    animal: np.ndarray, times: np.ndarray, every: Duration, at: str | None, tolerance: Duration | None
) -> tuple[np.ndarray, pd.DatetimeIndex, float]:
    """The rows to keep, their scheduled times, and the interval. A tie goes to the earlier fix."""
    interval = seconds(every, "every")
    reach = interval / 8 if tolerance is None else seconds(tolerance, "tolerance", zero=True)
    if not reach <= interval / 2 < np.inf:
        raise WorkbenchError("tolerance can be at most half of every, or one fix would serve two times.")
    midnight = times.min() // 86_400 * 86_400 if len(times) else 0
    origin = midnight + (_commonest_phase(times - midnight, interval) if at is None else _time_of_day(at))
    slot = np.floor((times - origin) / interval + 0.5)
    off = np.abs(times - origin - slot * interval)
    rows = np.flatnonzero(off <= reach + 1e-6)
    opens = np.ones(len(rows), bool)  # the first candidate for its animal and time
    opens[1:] = (np.diff(slot[rows]) != 0) | (np.diff(animal[rows]) != 0)
    if len(rows):
        group = np.cumsum(opens) - 1
        nearest = off[rows] == np.minimum.reduceat(off[rows], np.flatnonzero(opens))[group]
        rows = rows[nearest][np.diff(group[nearest], prepend=-1) > 0]
    scheduled = np.rint((origin + slot[rows] * interval) * 1e6).astype("datetime64[us]")
    return rows, pd.DatetimeIndex(scheduled, tz="UTC"), interval
