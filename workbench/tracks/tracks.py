"""Animals' positions through time, and what users do with them."""

import copy
import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.io.table import SEGMENT
from workbench.tracks.provenance import Reading
from workbench.tracks.revision import restore_fixes, set_fixes_aside
from workbench.tracks.sampling import TOLERANCE, nearest_to_schedule
from workbench.tracks.schedule import Schedule, find_schedule
from workbench.tracks.selection import fix_mask, known_ids, overlaps, period
from workbench.tracks.summary import summarise
from workbench.tracks.track_data import LONGEST_INTERVAL, SHORTEST_INTERVAL, TrackData
from workbench.tracks.writing import write_tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, number, require
from workbench.utils.files import PathLike
from workbench.utils.projections import crs_name
from workbench.utils.threads import in_threads
from workbench.utils.units import Duration, in_words, seconds

GEODESICS_AT_ONCE = 20_000
MAX_ANALYSED = 25_000_000  # fixes. Only a walk can have more, and each takes 100 to 170 bytes to analyse


class Tracks(TrackData):
    """The positions of one or more animals through time, which every analysis takes.

    Tracks usually come from `read_tracks`, from a run's ``tracks()`` or from ``wb.walks``. Build them yourself only
    from a table that is already clean, since the constructor screens nothing. Treat the attributes as read-only:
    the methods return new tracks.

    Parameters
    ----------
    fixes : pandas.DataFrame
        A row for each fix, in any order, with `id`, `time` (with a time zone), and `x` and `y` in metres. Other
        columns are kept.
    crs : str, int or pyproj.CRS, optional
        The projected CRS of x and y, such as "EPSG:26911". By default they are on a plane that is nowhere on Earth.
    animals : pandas.DataFrame, optional
        More columns for `animals`, such as sex or age, indexed by id.
    reading : Reading, optional
        Where the fixes came from. By default nothing is recorded.
    interval : float, optional
        The seconds between fixes, if they have been sampled already. By default the schedule is inferred from the
        times.

    Attributes
    ----------
    fixes : pandas.DataFrame
        A row for each fix, in order of animal and time: `id`, `time` (UTC), `x` and `y` (metres, in `crs`), and then
        the source's other columns.
    animals : pandas.DataFrame
        A row for each animal, indexed by id: the number of its `fixes`, the `span` of time that they cover, and the
        times of the `first` and the `last`. Collars also have `stationary_since`, the time at which one came to lie
        still for good, and evolved elk have their fate and fitness.
    crs : pyproj.CRS or None
        The coordinate reference system of x and y.
    xy : numpy.ndarray
        The positions in metres, as [x or y, fix].
    reading : Reading
        What was assumed in reading the fixes, and which were set aside.
    interval : float or None
        The seconds between the fixes of sampled tracks. It is infinite for a rediscretised path, and otherwise None.

    Examples
    --------
    >>> import pandas as pd
    >>> times = pd.date_range("2004-05-01", periods=3, freq="2h", tz="UTC")
    >>> tracks = wb.Tracks(pd.DataFrame({"id": "YL93", "time": times, "x": [0, 30, 90], "y": [0, 40, 120]}))
    >>> tracks
    <Tracks: 1 animals, 3 fixes>
    >>> list(tracks.animals.columns)
    ['fixes', 'span', 'first', 'last']
    """

    @classmethod
    def in_step(cls, x: np.ndarray, y: np.ndarray, ticks: np.ndarray, reading: Reading, **columns: Any) -> Self:
        """Build the tracks of animals 0, 1, ... on a plane, which are all fixed at the same times.

        `x` and `y` are [animal, fix], and `ticks` are rising microseconds since 1970. Their order is known, so
        nothing is sorted or copied.

        :meta private:
        """
        animal_count, fix_count = x.shape
        time = pd.DatetimeIndex(np.tile(ticks, animal_count), dtype="datetime64[us, UTC]", copy=False)
        fixes = {"id": np.arange(animal_count).repeat(fix_count), "time": time, "x": x.ravel(), "y": y.ravel()}
        tracks = cls.__new__(cls)
        tracks.fixes = pd.DataFrame(fixes | columns, copy=False)
        tracks.starts = np.arange(0, x.size + 1, fix_count)
        tracks.crs = None
        tracks.reading = reading
        tracks.interval = None
        return tracks

    def replace(self, fixes: pd.DataFrame, interval: float | None = None, reading: Reading | None = None) -> "Tracks":
        """Build tracks with the same animals and CRS, and other fixes.

        :meta private:
        """
        return Tracks(fixes, self.crs, self.animals, reading or self.reading, interval)

    def select(self, ids: Any) -> "Tracks":
        """Keep one animal, or several.

        Parameters
        ----------
        ids : str, int or list
            The animals' ids, as in ``animals.index``. The number 4049 also finds the id "4049".

        Returns
        -------
        Tracks
            Those animals' tracks, with their fixes that were set aside.

        Examples
        --------
        >>> elk = wb.walks.correlated(3, 48, seed=1)
        >>> elk.select([0, 2]).animals.index.tolist()
        [0, 2]
        """
        wanted = known_ids(ids, self.animals.index)
        return self.where(self.animals.index.isin(wanted)[self.animal])

    def between(self, start: Any = None, end: Any = None) -> "Tracks":
        """Keep the fixes from one date or time to another.

        Parameters
        ----------
        start, end : str or datetime, optional
            Dates or times such as "2004-05-01" or "2004-05-01 07:00", in UTC unless they name a zone. Both are
            included, and an `end` that is a date includes that whole day. By default the period is open on that side.

        Returns
        -------
        Tracks
            The fixes in that period, with those that were set aside in it.

        Examples
        --------
        >>> elk = wb.walks.correlated(1, 100, interval="1h", seed=1)
        >>> len(elk.between("2000-01-02", "2000-01-03").fixes)
        48
        """
        first, last = period(start, end)
        times = self.fixes["time"]
        keep = overlaps(times, times, first, last)
        return self._subset(keep, lambda ids, starts, ends: overlaps(starts, ends, first, last))

    def where(self, keep: Any) -> "Tracks":
        """Keep the fixes that meet a condition.

        Parameters
        ----------
        keep : array or pandas.Series of bool
            True or False for each row of `fixes`, in order.

        Returns
        -------
        Tracks
            The fixes for which `keep` is true. A fix that was set aside goes with the animal's next fix.

        Examples
        --------
        >>> elk = wb.walks.correlated(1, 48, interval="1h", seed=1)
        >>> len(elk.where(elk.fixes["time"].dt.hour == 12).fixes)
        2
        """
        mask = fix_mask(keep, len(self.fixes))
        return self._subset(mask, lambda ids, starts, ends: self._next_fix_is_kept(mask, ids, starts))

    def _subset(self, keep: np.ndarray, keep_suspects: Callable[[pd.Series, pd.Series, pd.Series], Any]) -> "Tracks":
        return self.replace(self.fixes[keep], self.interval, self.reading._filtered(keep_suspects))

    def _next_fix_is_kept(self, keep: np.ndarray, ids: pd.Series, times: pd.Series) -> np.ndarray:
        """Tell, for each id and time, whether that animal's next fix, or else its last, is one to `keep`."""
        animals = self.animals.index.get_indexer(ids)
        moments = times.dt.as_unit("us").astype("int64").to_numpy() / 1e6
        is_kept = np.zeros(len(ids), bool)
        for animal in np.unique(animals[animals >= 0]):
            start, end = self.starts[animal : animal + 2]
            next_fixes = start + np.searchsorted(self.seconds[start:end], moments[animals == animal])
            is_kept[animals == animal] = keep[np.minimum(next_fixes, end - 1)]
        return is_kept

    def sample(self, every: Duration, at: str | None = None, tolerance: Duration | None = None) -> "Tracks":
        """Thin the tracks to a fixed schedule, by keeping the fix nearest to each of its times.

        Nothing is interpolated, so a time with no fix near it becomes a gap. Of two fixes that are equally near, the
        earlier is kept. To follow a collar whose clock drifts, use ``wb.paths.at_one_interval``.

        Parameters
        ----------
        every : str, float or timedelta
            The interval, such as "6h" or "1D", or a number of seconds.
        at : str, optional
            One of the schedule's times of day, in UTC, such as "07:00". By default the schedule is where most fixes
            fall, starting from the first fix if several times are about as common, and an animal whose collar keeps
            another clock gets its own.
        tolerance : str, float or timedelta, optional
            How early or late a fix may be, up to half of `every`. The default is an eighth of `every`.

        Returns
        -------
        Tracks
            Tracks with `interval` set. The fixes keep their own times, and the new column `slot` has the scheduled
            ones.

        Examples
        --------
        >>> elk = wb.walks.correlated(1, 72, interval="1h", seed=1)
        >>> elk.sample("1D", at="07:00").fixes["time"].dt.hour.tolist()
        [7, 7, 7]
        """
        interval = self._interval(every)
        rows, slots = nearest_to_schedule(self.animal, self.seconds, interval, at, tolerance)
        return self.replace(self.fixes.take(rows).assign(slot=slots), interval)

    def set_aside(self, start: Any = None, end: Any = None, *, area: Any = None, ids: Any = None) -> "Tracks":
        """Set aside the fixes that meet every condition given, so that no analysis uses them.

        Parameters
        ----------
        start, end : str or datetime, optional
            Dates or times, as for `between`. By default the period is open on that side.
        area : tuple, shapely.Geometry or geopandas.GeoDataFrame, optional
            A circle as (x, y, radius) or a polygon, in metres of the tracks' CRS, or a GeoDataFrame of polygons in
            any CRS. The default is everywhere.
        ids : str, int or list, optional
            One animal, or several. The default is all.

        Returns
        -------
        Tracks
            New tracks, with those fixes in ``reading.suspect`` under the reason "by_user".

        Examples
        --------
        >>> elk = wb.walks.correlated(2, 100, interval="1h", seed=1)
        >>> elk.set_aside(end="2000-01-01", ids=0).reading.dropped
        {'by_user': 24}
        """
        fixes, reading = set_fixes_aside(self, start, end, area, ids)
        return self.replace(fixes, self.interval, reading)

    def restore(self, reason: str | Sequence[str] | None = None, ids: Any = None) -> "Tracks":
        """Put back fixes that were set aside, by screening or by you.

        Restore fixes before you sample the tracks.

        Parameters
        ----------
        reason : str or list of str, optional
            Restore only the fixes with these values in ``reading.suspect["reason"]``, such as "spike" or
            "stationary". The default is every reason.
        ids : str, int or list, optional
            Restore only the fixes of this animal, or these. The default is all.

        Returns
        -------
        Tracks
            Tracks with those fixes back in their places.

        Examples
        --------
        >>> elk = wb.walks.correlated(2, 100, seed=1).set_aside(end="2000-01-01")
        >>> elk.restore("by_user", ids=0).reading.dropped
        {'by_user': 24}
        """
        restored = restore_fixes(self, reason, ids)
        if restored is None:
            return self
        fixes, reading = restored
        return self.replace(fixes, reading=reading)

    def named(self, source: str) -> Self:
        """Give the tracks a name, by which figures and reports label them.

        Parameters
        ----------
        source : str
            The name. It replaces ``reading.source``.

        Returns
        -------
        Tracks
            The same tracks under that name.

        Examples
        --------
        >>> wb.walks.correlated(2, 48, seed=1).named("Spring herd").reading.source
        'Spring herd'
        """
        require(source, "source", str, "a name as text")
        renamed = copy.copy(self)
        renamed.reading = dataclasses.replace(self.reading, source=source)
        return renamed

    def summary(self) -> dict[str, Any]:
        """Summarise what the tracks hold, and what was decided in reading them.

        Returns
        -------
        dict
            Plain values that can be written as JSON, which a notebook shows as sentences and a table.

            - `kind` is "tracks", and `source` is the file's name or what was simulated.
            - `animals`, `fixes` and `fixes_per_animal` are counts.
            - `first_time` and `last_time` are ISO 8601 text, in UTC.
            - `median_interval_s` is the median time between an animal's fixes, in seconds.
            - `crs` names the CRS, and `bounds` are the west, south, east and north edges in its metres.
            - `bounds_lon_lat` are the same in degrees. Across the antimeridian, west is greater than east, as in
              GeoJSON.
            - `columns`, `dropped` and `notes` are those of `Reading`.
            - `suspect` counts the fixes that were set aside, by animal.
            - `stationary_since` has the time at which a collar came to lie still for good, by animal.

        Examples
        --------
        >>> summary = wb.walks.correlated(2, 48, interval="1h", seed=1).summary()
        >>> summary["animals"], summary["median_interval_s"]
        (2, 3600.0)
        """
        return summarise(self)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the fixes to a CSV, GeoPackage or Parquet file, which `read_tracks` reads back.

        Fixes that were set aside are not saved.

        Parameters
        ----------
        path : str or pathlib.Path
            The file to write. Its ending chooses the format: ".csv", ".gpkg" or ".parquet".
        overwrite : bool, default False
            Whether to replace a file that exists. A file that the tracks were read from is never replaced.

        Examples
        --------
        >>> wb.walks.correlated(2, 48, seed=1).save("walks.csv")
        >>> wb.read_tracks("walks.csv")
        <Tracks: 2 animals, 98 fixes>
        """
        write_tracks(self, path, overwrite)

    @functools.cached_property
    def schedule(self) -> Schedule:
        """The `Schedule` of the fixes: each animal's interval in seconds, its bursts and its gaps."""
        breaks = np.diff(self.animal) != 0
        if SEGMENT in self.fixes:
            breaks |= np.diff(pd.factorize(self.fixes[SEGMENT])[0]) != 0
        joined = None
        if self.interval == math.inf:  # a path that is not on a clock
            joined = np.ones(len(breaks), bool)
            if "burst" in self.fixes:
                breaks |= np.diff(self.fixes["burst"]) != 0
        elif self.interval:
            scheduled_times = self.fixes["slot" if "slot" in self.fixes else "time"]
            lags = scheduled_times.diff().dt.total_seconds().to_numpy()[1:]
            joined = lags <= (1 + TOLERANCE) * self.interval + 1e-3
        return find_schedule(self.seconds, self.starts, breaks, joined)

    @functools.cached_property
    def remembered(self) -> dict[str, Any]:
        """A cache of results that have been worked out from these tracks, by name.

        :meta private:
        """
        return {}

    def lag(self, duration: Duration, name: str) -> float:
        """Convert the duration called `name` to seconds, and refuse a bare number that was meant in another unit.

        :meta private:
        """
        value = seconds(duration, name)
        if isinstance(duration, Real) and value < 50:
            lags = np.diff(self.seconds)[np.diff(self.animal) == 0]
            if len(lags) and np.quantile(lags, 0.1) > 20 * value:
                raise WorkbenchError(
                    f"{name}={duration!r} is {value:g} seconds, but these fixes are {in_words(np.median(lags))} apart. "
                    f'Give a unit, as in "{value:g}h".'
                )
        return value

    def _interval(self, every: Duration) -> float:
        """Convert the argument `every` to seconds."""
        return number(self.lag(every, "every"), "every, in seconds,", SHORTEST_INTERVAL, LONGEST_INTERVAL)

    def geodesics(self, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Measure from the fixes in rows `start` to those in rows `end`, along straight lines if there is no CRS.

        It returns the lengths in metres, and the headings on leaving and on arriving, in radians anticlockwise from
        east.

        :meta private:
        """
        if self.crs is None:
            dx, dy = self.xy[:, end] - self.xy[:, start]
            heading = np.arctan2(dy, dx)
            return np.hypot(dx, dy), heading, heading
        lon_lat, earth = self.lon_lat, self._ellipsoid

        def measure(ends: np.ndarray) -> np.ndarray:
            *azimuths, length = earth.inv(*lon_lat[:, ends[0]], *lon_lat[:, ends[1]], return_back_azimuth=False)
            return np.vstack([length, wrapped(np.radians(90 - np.array(azimuths)))])

        batches = np.array_split(np.array([start, end]), len(start) // GEODESICS_AT_ONCE + 1, axis=1)
        length, leaving, arriving = np.hstack(in_threads(measure, batches))
        return length, leaving, arriving

    @functools.cached_property
    def legs(self) -> np.ndarray:
        """The `geodesics` from each fix to the next, as [length or heading, fix], which are slow to work out again.

        :meta private:
        """
        start = np.arange(max(len(self.fixes) - 1, 0))
        return np.array(self.geodesics(start, start + 1))

    def __repr__(self) -> str:
        return f"<Tracks: {len(self.animals):,} animals, {len(self.fixes):,} fixes>"

    def _repr_html_(self) -> str:
        crs = crs_name(self.crs) if self.crs else "no CRS"
        heading = "; ".join(filter(None, [repr(self)[1:-1], self.reading.source, crs]))
        return display.cell(heading, self.animals, notes=self.reading.sentences())


def require_tracks(tracks: Any, name: str = "tracks") -> None:
    """Refuse the argument called `name` unless it is tracks, with few enough fixes to analyse."""
    require(tracks, name, Tracks, "tracks, from wb.read_tracks(...) or run.tracks()")
    if len(tracks.fixes) > MAX_ANALYSED:
        raise WorkbenchError(
            f"That is {len(tracks.fixes):,} fixes, and at most {MAX_ANALYSED:,} are analysed at once. "
            "Select fewer animals."
        )


def wrapped(angle: np.ndarray) -> np.ndarray:
    """Wrap angles in radians into (−π, π]."""
    return np.pi - (np.pi - angle) % (2 * np.pi)
