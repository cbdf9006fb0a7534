"""Animals' positions through time."""

import copy
import dataclasses
import functools
import math
from collections.abc import Callable, Sequence, Sized
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.io.table import SEGMENT
from workbench.tracks import revision
from workbench.tracks.provenance import Reading
from workbench.tracks.sampling import TOLERANCE, nearest_to_schedule
from workbench.tracks.schedule import Schedule, find_schedule
from workbench.tracks.selection import known_ids, overlaps, period
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.projections import crs_name, moved, parse_crs, pyproj, transformer
from workbench.utils.threads import in_threads
from workbench.utils.units import Duration, in_words, seconds

SPANS = ["fixes", "span", "first", "last"]  # the columns of `animals` that follow from the fixes
GEODESICS_AT_ONCE = 20_000
MAX_ANALYSED = 25_000_000  # fixes. Only a walk can have more, and each takes 100 to 170 bytes to analyse


class Tracks:
    """`fixes` has id, time (UTC), x and y (metres, in `crs`), in order of animal and time. `animals` is by id.

    Treat both as read-only: `select` and `where` make new tracks. `interval` is set, in seconds, on sampled tracks.
    """

    def __init__(
        self,
        fixes: pd.DataFrame,
        crs: Any = None,
        animals: pd.DataFrame | None = None,
        reading: Reading | None = None,
        interval: float | None = None,
    ) -> None:
        self.crs = parse_crs(crs, "crs") if crs else None
        _require_fixes(fixes, self.crs)
        require(animals, "animals", pd.DataFrame | None, "animals as a DataFrame by id")
        self.reading, self.interval = reading or Reading(), interval
        codes, ids = _animal_codes(fixes["id"])
        ticks = fixes["time"].dt.as_unit("us").astype("int64").to_numpy()
        later = np.diff(codes)
        if ((later < 0) | ((later == 0) & (np.diff(ticks) < 0))).any():
            order = np.lexsort((ticks, codes))
            fixes, codes, ticks = fixes.take(order), codes[order], ticks[order]
        self.fixes = fixes.reset_index(drop=True)
        self.animal, self.seconds = codes, ticks / 1e6
        self.starts = np.searchsorted(codes, np.arange(len(ids) + 1))  # each animal's first fix, then the end
        self.animals = self._spans(pd.Index(ids, name="id"))
        if animals is not None:
            self.animals = self.animals.join(animals.drop(columns=SPANS, errors="ignore"))

    @classmethod
    def in_step(cls, x: np.ndarray, y: np.ndarray, ticks: np.ndarray, reading: Reading, **columns: Any) -> Self:
        """Animals 0, 1, ... on a plane, as [animal, fix], all fixed at the same rising `ticks` (µs since 1970).

        Their order is known, so nothing is sorted or copied, and the rest is worked out when first needed.
        """
        tracks, (animals, each) = cls.__new__(cls), x.shape
        time = pd.DatetimeIndex(np.tile(ticks, animals), dtype="datetime64[us, UTC]", copy=False)
        fixes = {"id": np.arange(animals).repeat(each), "time": time, "x": x.ravel(), "y": y.ravel()}
        tracks.fixes, tracks.starts = pd.DataFrame(fixes | columns, copy=False), np.arange(0, x.size + 1, each)
        tracks.crs, tracks.reading, tracks.interval = None, reading, None
        return tracks

    @functools.cached_property
    def animal(self) -> np.ndarray:
        """Each fix's animal, as a row of `animals`."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    @functools.cached_property
    def seconds(self) -> np.ndarray:
        """Each fix's time, since 1970."""
        return self.fixes["time"].astype("int64").to_numpy() / 1e6

    @functools.cached_property
    def animals(self) -> pd.DataFrame:
        return self._spans(pd.Index(np.arange(len(self.starts) - 1), name="id"))

    def _spans(self, ids: pd.Index) -> pd.DataFrame:
        first, last = (self.fixes["time"].array[at] for at in (self.starts[:-1], self.starts[1:] - 1))
        return pd.DataFrame(dict(zip(SPANS, (np.diff(self.starts), last - first, first, last), strict=True)), ids)

    def replace(self, fixes: pd.DataFrame, interval: float | None = None, reading: Reading | None = None) -> "Tracks":
        """The same animals and CRS, with other fixes."""
        return Tracks(fixes, self.crs, self.animals, reading or self.reading, interval)

    def named(self, source: str) -> Self:
        """The same tracks, under this name in figures."""
        renamed = copy.copy(self)
        renamed.reading = dataclasses.replace(self.reading, source=source)
        return renamed

    def _part(self, keep: np.ndarray, suspects: Callable[[pd.Series, pd.Series, pd.Series], Any]) -> "Tracks":
        return self.replace(self.fixes[keep], self.interval, self.reading.limited(suspects))

    def where(self, keep: Any) -> "Tracks":
        """The fixes for which `keep` is true, as in `tracks.where(tracks.fixes.time.dt.month == 6)`."""
        if not isinstance(keep, Sized) or len(keep) != len(self.fixes):
            raise WorkbenchError(f"keep must be True or False for each of the {len(self.fixes):,} fixes.")
        keep = np.asarray(keep, bool)
        return self._part(keep, lambda ids, start, end: self._beside(keep, ids, start))

    def _beside(self, keep: np.ndarray, ids: pd.Series, times: pd.Series) -> np.ndarray:
        """Whether the fix that each of these animals has next after a time, or else its last, is one to `keep`."""
        animal, moments = self.animals.index.get_indexer(ids), times.dt.as_unit("us").astype("int64").to_numpy() / 1e6
        found = np.zeros(len(ids), bool)
        for one in np.unique(animal[animal >= 0]):
            start, end = self.starts[one : one + 2]
            later = start + np.searchsorted(self.seconds[start:end], moments[animal == one])
            found[animal == one] = keep[np.minimum(later, end - 1)]
        return found

    def select(self, ids: Any) -> "Tracks":
        """One animal, or several, with their suspect fixes."""
        wanted = known_ids(ids, self.animals.index)
        return self.where(self.animals.index.isin(wanted)[self.animal])

    def between(self, start: Any = None, end: Any = None) -> "Tracks":
        """The fixes from `start` to `end`, in UTC. An `end` such as "2004-08-31" takes in all of that day."""
        first, last = period(start, end)
        times = self.fixes["time"]
        return self._part(overlaps(times, times, first, last), lambda ids, a, b: overlaps(a, b, first, last))

    def restore(self, reason: str | Sequence[str] | None = None, ids: Any = None) -> "Tracks":
        """Put back fixes that were set aside.

        Parameters
        ----------
        reason : str or list of str, optional
            Only those set aside for these reasons, as in ``reading.suspect["reason"]``. All unless given.
        ids : optional
            Only those of this animal, or these. All unless given.

        Returns
        -------
        Tracks
            New tracks, with the fixes back in their places.
        """
        return revision.restore(self, reason, ids)

    def set_aside(self, start: Any = None, end: Any = None, *, area: Any = None, ids: Any = None) -> "Tracks":
        """Set aside the fixes that meet every condition given. Their reason is "by_user".

        Parameters
        ----------
        start, end : str, optional
            Dates or times in UTC. An `end` such as "2004-08-31" takes in all of that day.
        area : optional
            A circle as (x, y, radius) or a shapely polygon, in the tracks' CRS, or a GeoDataFrame in any.
        ids : optional
            One animal, or several.

        Returns
        -------
        Tracks
            New tracks, with those fixes in ``reading.suspect``.
        """
        return revision.set_aside(self, start, end, area, ids)

    @functools.cached_property
    def remembered(self) -> dict[str, Any]:
        """What has been worked out from these tracks, for whatever needs it next."""
        return {}

    @functools.cached_property
    def schedule(self) -> Schedule:
        """Each animal's interval, bursts and gaps."""
        breaks = np.diff(self.animal) != 0
        if SEGMENT in self.fixes:
            breaks |= np.diff(pd.factorize(self.fixes[SEGMENT])[0]) != 0
        joined = None
        if self.interval == math.inf:  # a path that is not on a clock
            joined = np.ones(len(breaks), bool)
            if "burst" in self.fixes:
                breaks |= np.diff(self.fixes["burst"]) != 0
        elif self.interval:
            slots = self.fixes["slot"].diff().dt.total_seconds().to_numpy()[1:]
            joined = slots <= (1 + TOLERANCE) * self.interval + 1e-3
        return find_schedule(self.seconds, self.starts, breaks, joined)

    def lag(self, duration: Duration, name: str) -> float:
        """In seconds. A small bare number, far below the time between these fixes, was meant in another unit."""
        value = seconds(duration, name)
        if isinstance(duration, Real) and value < 50:
            lags = np.diff(self.seconds)[np.diff(self.animal) == 0]
            if len(lags) and np.quantile(lags, 0.1) > 20 * value:
                raise WorkbenchError(
                    f"{name}={duration!r} is {value:g} seconds, but these fixes are {in_words(np.median(lags))} apart. "
                    f'Give a unit, as in "{value:g}h".'
                )
        return value

    def sample(self, every: Duration, at: str | None = None, tolerance: Duration | None = None) -> "Tracks":
        """The fix nearest to each time of a schedule, if it is within `tolerance` (an eighth of `every` unless given).

        `at` is one of the schedule's times of day, in UTC. Unless given, it is where most fixes fall, and an
        animal on another clock has its own.
        Fixes keep their own times, and the column `slot` has the scheduled ones.
        """
        rows, slots, interval = nearest_to_schedule(self.animal, self.seconds, self.lag(every, "every"), at, tolerance)
        return self.replace(self.fixes.take(rows).assign(slot=slots), interval)

    @functools.cached_property
    def xy(self) -> np.ndarray:
        """[x or y, fix]."""
        return np.array([self.fixes["x"], self.fixes["y"]], float)

    @functools.cached_property
    def lon_lat(self) -> np.ndarray:
        """[longitude or latitude, fix], on the CRS's own datum."""
        return np.array(self._to_degrees.transform(*self.xy))

    @functools.cached_property
    def _to_degrees(self) -> pyproj.Transformer:
        if self.crs is None:
            raise WorkbenchError("These tracks have no CRS, so they have no longitude or latitude.")
        degrees = pyproj.crs.GeographicCRS(datum=self.crs.datum)
        return transformer(self.crs, degrees)

    @functools.cached_property
    def _earth(self) -> Any:
        return self.crs and self.crs.get_geod()

    def xy_in(self, crs: Any) -> np.ndarray:
        """[x or y, fix] in another CRS."""
        x, y = self.xy
        return self.xy if self.crs is None else np.array(moved(x, y, self.crs, parse_crs(crs, "crs")))

    @functools.cached_property
    def points(self) -> np.ndarray:
        """[fix, 3] in a space where straight distances are true metres: around the Earth's centre, given a CRS."""
        if self.crs is None:
            return np.column_stack([*self.xy, np.zeros(len(self.fixes))])
        (lon, lat), earth = np.radians(self.lon_lat), self._earth
        sine = np.sin(lat)
        normal = earth.a / np.sqrt(1 - earth.es * sine**2)
        from_axis = normal * np.cos(lat)
        return np.column_stack([from_axis * np.cos(lon), from_axis * np.sin(lon), normal * (1 - earth.es) * sine])

    def xy_of(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reverse of `points`."""
        x, y, z = points.T
        if self.crs is None:
            return x, y
        lon, lat = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y) * (1 - self._earth.es))
        return self._to_degrees.transform(np.degrees(lon), np.degrees(lat), direction="INVERSE")

    def geodesics(self, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From fixes to fixes: metres, and the headings on leaving and on arriving, anticlockwise from east.

        With no CRS, they are straight lines.
        """
        if self.crs is None:
            dx, dy = self.xy[:, end] - self.xy[:, start]
            heading = np.arctan2(dy, dx)
            return np.hypot(dx, dy), heading, heading
        lon_lat, earth = self.lon_lat, self._earth

        def measured(ends: np.ndarray) -> np.ndarray:
            *azimuths, length = earth.inv(*lon_lat[:, ends[0]], *lon_lat[:, ends[1]], return_back_azimuth=False)
            return np.vstack([length, wrapped(np.radians(90 - np.array(azimuths)))])

        batches = np.array_split(np.array([start, end]), len(start) // GEODESICS_AT_ONCE + 1, axis=1)
        length, leaving, arriving = np.hstack(in_threads(measured, batches))
        return length, leaving, arriving

    @functools.cached_property
    def legs(self) -> np.ndarray:
        """`geodesics` from each fix to the next, as [length or heading, fix]. Geodesics are slow, so they are kept."""
        start = np.arange(max(len(self.fixes) - 1, 0))
        return np.array(self.geodesics(start, start + 1))

    def summary(self) -> dict[str, Any]:
        from workbench.tracks.summary import summarise

        return summarise(self)

    def save(self, path: Any, overwrite: bool = False) -> None:
        """As CSV, GeoPackage or Parquet, by the name's ending."""
        from workbench.tracks.writing import write_tracks

        write_tracks(self, path, overwrite)

    def __repr__(self) -> str:
        return f"<Tracks: {len(self.animals):,} animals, {len(self.fixes):,} fixes>"

    def _repr_html_(self) -> str:
        reading, plane = self.reading, crs_name(self.crs) if self.crs else "no CRS"
        heading = "; ".join(filter(None, [repr(self)[1:-1], reading.source, plane]))
        return display.cell(heading, self.animals, notes=reading.sentences())


def _animal_codes(ids: pd.Series) -> tuple[np.ndarray, Any]:
    """Each fix's place among the sorted ids, and those. An animal's fixes mostly come together, which saves time."""
    if not isinstance(ids.dtype, pd.StringDtype) or ids.hasnans or ids.empty:
        return pd.factorize(ids, sort=True)
    firsts = np.flatnonzero(np.append(True, ids.array[1:] != ids.array[:-1]))
    codes, distinct = pd.factorize(ids.take(firsts), sort=True)
    return codes.repeat(np.diff(firsts, append=len(ids))), distinct


def _require_fixes(fixes: Any, crs: Any) -> None:
    whole = isinstance(fixes, pd.DataFrame) and all(name in fixes for name in ("id", "time", "x", "y"))
    if not whole or not isinstance(fixes["time"].dtype, pd.DatetimeTZDtype) or (crs and crs.is_geographic):
        raise WorkbenchError(
            "Tracks need a DataFrame of id, time (with a zone), and x and y in metres. "
            "wb.read_tracks(table) takes any other."
        )


def require_tracks(tracks: Any, name: str = "tracks") -> None:
    require(tracks, name, Tracks, "tracks, from wb.read_tracks(...) or run.tracks()")
    if len(tracks.fixes) > MAX_ANALYSED:
        raise WorkbenchError(
            f"That is {len(tracks.fixes):,} fixes, and at most {MAX_ANALYSED:,} are analysed at once. "
            "Select fewer animals."
        )


def wrapped(angle: np.ndarray) -> np.ndarray:
    """Into (−π, π]."""
    return np.pi - (np.pi - angle) % (2 * np.pi)
