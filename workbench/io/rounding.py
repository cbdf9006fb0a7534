"""Degrees that were rounded, and the finer columns that a file may have beside them."""

import numpy as np
import pandas as pd

from workbench.io.columns import listed
from workbench.io.table import WGS84, Table
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import reprojected

METRES_PER_DEGREE = 111_000
FEWEST = 10  # fixes, to tell rounding from chance


def _agreeing(numbers: pd.DataFrame, expected: np.ndarray, tolerance: float) -> tuple[str, str] | None:
    """Find a column for each axis that is nearly always within a tolerance of what is expected."""
    east, north = (numbers.columns[numbers.sub(axis, axis=0).abs().le(tolerance).mean() > 0.95] for axis in expected)
    return next(((x, y) for x in east for y in north if x != y), None)


def _following(numbers: pd.DataFrame, metres: np.ndarray) -> list[str]:
    """Find the columns that rise by a metre for each metre along an axis, from whatever origin."""
    with np.errstate(all="ignore"):
        return list(numbers.columns[numbers.sub(metres, axis=0).std() < metres.std() / 2])


def finer_columns(table: Table, lon_lat: np.ndarray, columns: tuple[str, str]) -> tuple[tuple[str, str], str] | None:
    """If degrees have three decimals or fewer, find finer columns for the same places, and their CRS."""
    rows = np.arange(0, len(table.rows), len(table.rows) // 5000 + 1)
    rows = rows[np.isfinite(lon_lat[:, rows]).all(axis=0) & lon_lat[:, rows].any(axis=0)]
    degrees = lon_lat[:, rows]
    decimals = next((count for count in range(4) if np.allclose(degrees, degrees.round(count), 0, 1e-9)), None)
    if decimals is None or len(rows) < FEWEST:
        return None
    step, places = 10.0**-decimals, np.unique(degrees, axis=1).shape[1]
    rounded = f"{listed(columns)} are rounded to {step:g}°, or about {step * METRES_PER_DEGREE:,.0f} m"
    numbers = table.rows.select_dtypes(["integer", "floating"], exclude="timedelta").take(rows).astype(float)
    numbers = numbers.loc[:, numbers.nunique() > places]  # or they were worked out from the rounded degrees
    lon, lat = np.median(degrees, axis=1)
    zones = [int((lon + 180 + shift) % 360 // 6) + 1 for shift in (0, -6, 6, -12, 12)]
    for crs in [WGS84] + [f"EPSG:{(32600 if lat >= 0 else 32700) + zone}" for zone in zones]:
        tolerance = step if crs == WGS84 else step * METRES_PER_DEGREE
        if len(numbers.columns) > 1 and (found := _agreeing(numbers, reprojected(degrees, WGS84, crs), tolerance)):
            table.notes.append(f"{rounded}, so {listed(found)} were read instead. They agree with them in {crs}.")
            return found, crs
    east = _following(numbers, degrees[0] * METRES_PER_DEGREE * np.cos(np.radians(lat)))
    north = _following(numbers, degrees[1] * METRES_PER_DEGREE)
    if pair := next(((x, y) for x in east for y in north if x != y), None):
        raise WorkbenchError(
            f"{rounded}. {listed(pair)} are finer, but their CRS is not known. To use them, give crs= and "
            f'columns={{"x": "{pair[0]}", "y": "{pair[1]}"}}. To use the degrees, give '
            f'columns={{"lon": "{columns[0]}", "lat": "{columns[1]}"}}.'
        )
    if 2 * places < len(rows):
        table.notes.append(f"{rounded}. Shorter steps and smaller ranges cannot be measured.")
    return None
