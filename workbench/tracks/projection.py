"""Choosing the plane in which the fixes of a file are true metres."""

import numpy as np

from workbench.io import FixTable
from workbench.io.table import picked
from workbench.utils.projections import is_centred, metric_crs, pyproj, reprojected
from workbench.utils.threads import in_threads, usable_cores

EARTH_RADIUS = 6_371_000
FIXES_PER_THREAD = 200_000  # fixes. With more, a second thread repays setting up its own projection


def true_crs(table: FixTable, rows: np.ndarray) -> pyproj.CRS | None:
    """Choose a CRS that is true to scale at these rows of the table."""
    if table.lon_lat is None:
        return None
    lon, lat = picked(table.lon_lat, rows)
    sample = np.arange(0, len(lon), len(lon) // 500 + 1)
    x, y, z = _unit_vectors(lon[sample], lat[sample]).mean(axis=1)
    centre = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(2)
    east = lon if np.ptp(lon) < 180 else (lon - centre[0] + 180) % 360
    sample = np.r_[sample, east.argmin(), east.argmax(), lat.argmin(), lat.argmax()]
    return metric_crs(table.preferred_crs, np.r_[centre[0], lon[sample]], np.r_[centre[1], lat[sample]])


def projected(table: FixTable, rows: np.ndarray, crs: pyproj.CRS | None) -> np.ndarray:
    """Give these rows' positions in a CRS, as [x or y, row]."""
    xy = picked(table.xy, rows)
    if table.crs == crs or len(rows) <= FIXES_PER_THREAD:
        return reprojected(xy, table.crs, crs)
    parts = np.array_split(xy, min(len(rows) // FIXES_PER_THREAD + 1, usable_cores()), axis=1)
    return np.hstack(in_threads(lambda part: reprojected(part, table.crs, crs), parts))


def points(table: FixTable, rows: np.ndarray, crs: pyproj.CRS | None) -> np.ndarray:
    """Give [axis, row] with distances true to 0.5%: x and y, or around the Earth's centre if no plane is true."""
    if table.lon_lat is None or not is_centred(crs):
        return projected(table, rows, crs)
    return EARTH_RADIUS * _unit_vectors(*picked(table.lon_lat, rows))


def _unit_vectors(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    from_axis = np.cos(lat)
    return np.array([from_axis * np.cos(lon), from_axis * np.sin(lon), np.sin(lat)])
