"""The tables and arrays that tracks hold. The modules that summarise, revise and save them need only these."""

import functools
import math
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from workbench.tracks.provenance import Reading
from workbench.utils.errors import WorkbenchError, number, require
from workbench.utils.projections import moved, parse_crs, pyproj, transformer

SPAN_COLUMNS = ["fixes", "span", "first", "last"]  # the columns of `animals` that follow from the fixes
SHORTEST_INTERVAL, LONGEST_INTERVAL = 1e-6, 1e12  # s. Times are held as 64-bit counts of microseconds


class TrackData:
    """Fixes in order of animal and time, and their positions as arrays.

    This is the base of `Tracks`, which documents the arguments and adds what users do with them.
    """

    def __init__(
        self,
        fixes: pd.DataFrame,
        crs: Any = None,
        animals: pd.DataFrame | None = None,
        reading: Reading | None = None,
        interval: float | None = None,
    ) -> None:
        has_crs = crs is not None and not (isinstance(crs, str) and not crs)
        self.crs = parse_crs(crs, "crs") if has_crs else None
        _require_fixes(fixes, self.crs)
        require(animals, "animals", pd.DataFrame | None, "a DataFrame indexed by id")
        require(reading, "reading", Reading | None, "a wb.Reading, such as that of other tracks")
        if interval is not None and not (isinstance(interval, Real) and interval == math.inf):
            number(interval, "interval", SHORTEST_INTERVAL, LONGEST_INTERVAL)
        self.reading = reading or Reading()
        self.interval = interval

        codes, ids = _animal_codes(fixes["id"])
        microseconds = fixes["time"].dt.as_unit("us").astype("int64").to_numpy()
        code_changes = np.diff(codes)
        if ((code_changes < 0) | ((code_changes == 0) & (np.diff(microseconds) < 0))).any():
            order = np.lexsort((microseconds, codes))
            fixes, codes, microseconds = fixes.take(order), codes[order], microseconds[order]
        self.fixes = fixes.reset_index(drop=True)
        self.animal = codes
        self.seconds = microseconds / 1e6
        self.starts = np.searchsorted(codes, np.arange(len(ids) + 1))  # each animal's first fix, then the end
        self.animals = self._spans(pd.Index(ids, name="id"))
        if animals is not None:
            self.animals = self.animals.join(animals.drop(columns=SPAN_COLUMNS, errors="ignore"))

    # The constructor sets the next three. Tracks from `Tracks.in_step` work them out when they are first needed.

    @functools.cached_property
    def animal(self) -> np.ndarray:
        """The animal of each fix, as a row number of `animals`."""
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    @functools.cached_property
    def seconds(self) -> np.ndarray:
        """The time of each fix, in seconds since 1970."""
        return self.fixes["time"].astype("int64").to_numpy() / 1e6

    @functools.cached_property
    def animals(self) -> pd.DataFrame:
        """A row for each animal, indexed by id, with its number of `fixes` and their `span`, `first` and `last`."""
        return self._spans(pd.Index(np.arange(len(self.starts) - 1), name="id"))

    def _spans(self, ids: pd.Index) -> pd.DataFrame:
        times = self.fixes["time"].array
        first, last = times[self.starts[:-1]], times[self.starts[1:] - 1]
        return pd.DataFrame({"fixes": np.diff(self.starts), "span": last - first, "first": first, "last": last}, ids)

    @functools.cached_property
    def xy(self) -> np.ndarray:
        """The positions in metres, as [x or y, fix]."""
        return np.array([self.fixes["x"], self.fixes["y"]], float)

    @functools.cached_property
    def lon_lat(self) -> np.ndarray:
        """The positions in degrees on the CRS's own datum, as [longitude or latitude, fix]."""
        return np.array(self._to_degrees.transform(*self.xy))

    @functools.cached_property
    def _to_degrees(self) -> pyproj.Transformer:
        if self.crs is None:
            raise WorkbenchError("These tracks have no CRS, so they have no longitude or latitude.")
        degrees = pyproj.crs.GeographicCRS(datum=self.crs.datum)
        return transformer(self.crs, degrees)

    @functools.cached_property
    def _ellipsoid(self) -> Any:
        return self.crs and self.crs.get_geod()

    def xy_in(self, crs: Any) -> np.ndarray:
        """Give the positions in another CRS, as [x or y, fix]. Those of tracks with no CRS stay as they are."""
        if self.crs is None:
            return self.xy
        x, y = self.xy
        return np.array(moved(x, y, self.crs, parse_crs(crs, "crs")))

    @functools.cached_property
    def points(self) -> np.ndarray:
        """The positions as [fix, 3 axes], where straight distances are true metres.

        With a CRS, the origin is the Earth's centre. With none, the third axis is zero.
        """
        if self.crs is None:
            return np.column_stack([*self.xy, np.zeros(len(self.fixes))])
        lon, lat = np.radians(self.lon_lat)
        earth = self._ellipsoid
        sine = np.sin(lat)
        normal = earth.a / np.sqrt(1 - earth.es * sine**2)
        from_axis = normal * np.cos(lat)
        return np.column_stack([from_axis * np.cos(lon), from_axis * np.sin(lon), normal * (1 - earth.es) * sine])

    def xy_of(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert positions like those of `points` back to x and y in the tracks' CRS."""
        x, y, z = points.T
        if self.crs is None:
            return x, y
        lon = np.arctan2(y, x)
        lat = np.arctan2(z, np.hypot(x, y) * (1 - self._ellipsoid.es))
        return self._to_degrees.transform(np.degrees(lon), np.degrees(lat), direction="INVERSE")


def _animal_codes(ids: pd.Series) -> tuple[np.ndarray, Any]:
    """Give each fix's place among the sorted ids, and those ids."""
    if not isinstance(ids.dtype, pd.StringDtype) or ids.hasnans or ids.empty:
        return pd.factorize(ids, sort=True)
    # An animal's fixes mostly come together, so only the first of each run is looked up.
    firsts = np.flatnonzero(np.append(True, ids.array[1:] != ids.array[:-1]))
    codes, distinct = pd.factorize(ids.take(firsts), sort=True)
    return codes.repeat(np.diff(firsts, append=len(ids))), distinct


def _require_fixes(fixes: Any, crs: Any) -> None:
    has_columns = isinstance(fixes, pd.DataFrame) and all(name in fixes for name in ("id", "time", "x", "y"))
    if not has_columns or not isinstance(fixes["time"].dtype, pd.DatetimeTZDtype) or (crs and crs.is_geographic):
        raise WorkbenchError(
            "fixes must be a DataFrame of id, time (with a zone), and x and y in metres. "
            "wb.read_tracks(table) takes any other."
        )
