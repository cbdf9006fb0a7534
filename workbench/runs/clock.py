"""The elk's days and hours as times in UTC, and as the time of day where they live."""

import numpy as np
import pandas as pd

from workbench.runs.world import World


def solar_offset(world: World) -> pd.Timedelta | None:
    """Return how far the solar time that the elk keep is ahead of UTC.

    It is mean solar time at the map's centre, to the minute, so every day is 24 hours long and all elk share it.

    Parameters
    ----------
    world : World

    Returns
    -------
    pandas.Timedelta or None
        None if the elk keep UTC: on a map with no place on Earth, or where `season.start_hour` is set.
    """
    if world.longitude is None or world.scenario.season.start_hour is not None:
        return None
    return pd.Timedelta(minutes=round(4 * world.longitude))


def clock_times(world: World, days: np.ndarray, hours: np.ndarray | float = 0.0) -> pd.DatetimeIndex:
    """Return the times of moments in a season.

    Parameters
    ----------
    world : World
    days : numpy.ndarray
        Days since the release.
    hours : numpy.ndarray or float
        Hours since that day's activity began.

    Returns
    -------
    pandas.DatetimeIndex
        In UTC. Far to the east, a local morning falls on the day before.
    """
    season = world.scenario.season
    start_hour = season.solar_start_hour if season.start_hour is None else season.start_hour
    if (offset := solar_offset(world)) is not None:
        start_hour -= offset / pd.Timedelta(hours=1)
    hours = 24.0 * (days + season.first_day - 1) + start_hour + hours
    since_new_year = np.rint(hours * 3.6e9).astype("timedelta64[us]")
    return pd.DatetimeIndex(np.datetime64(f"{season.year}-01-01") + since_new_year, tz="UTC")
