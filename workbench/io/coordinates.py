"""What the numbers in a position's columns mean: their sign, their zone, or that there was no fix."""

import re

import numpy as np
import pandas as pd

from workbench.io.columns import key, named
from workbench.io.table import Table, trimmed
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

FAR = 50_000  # m. A walk may pass 0, 0 or 9999, but an animal that is never near there was not there.
NINES = [sign * (10**digits - 1) for digits in range(3, 9) for sign in (-1, 1)]
HEMISPHERES = (("w|west", "e|east", "longw|lonw|longitudew"), ("s|south", "n|north", "lats"))
WKT_POINT = r"(?i)\s*(?:SRID=(\d+);)?(?:MULTI)?POINT[\sZM]*\(+\s*([^\s(),]+)\s+([^\s(),]+)(?:\s[^,()]*)?\)+\s*$"


def within_degrees(xy: np.ndarray) -> np.ndarray:
    """Say which positions could be a longitude and a latitude."""
    return (xy[0] >= -180) & (xy[0] <= 360) & (np.abs(xy[1]) <= 90)


def read_numbers(table: Table, column: str) -> np.ndarray:
    """Read a coordinate, which may have a decimal comma, a degree sign or a hemisphere."""
    values = table.rows[column]
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float, na_value=np.nan)
    text = trimmed(values)
    plain = text.str.normalize("NFKC").str.replace("−", "-")
    plain = plain.str.replace(r"(?:\s(\d{3})\b)|[°\s]+([NSEW]?)$", r"\1\2", regex=True)  # but not 51° 42.5
    plain = plain.str.replace(r"^([\d.,]+)[NE]$", r"\1", regex=True).str.replace(r"^([\d.,]+)[SW]$", r"-\1", regex=True)
    if plain.str.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})").any():  # 1,234 alone could be thousands
        plain = plain.str.replace(",", ".")
    numbers = pd.to_numeric(plain.astype(object).where(plain.notna()), errors="coerce").to_numpy(float)
    unread = text[np.isnan(numbers) & text.str.contains(r"\d", na=False).to_numpy(bool)]
    if len(unread) > max(1, np.isfinite(numbers).sum() / 20) or (len(unread) and np.isnan(numbers).all()):
        raise WorkbenchError(
            f"The column {column!r} holds {unread.iloc[0]!r}, which is not a plain number. "
            "Export positions as decimal degrees or metres, with no units or thousands separators."
        )
    if len(unread):
        table.notes.append(f"Values in {column!r} that are not numbers, such as {unread.iloc[0]!r}, give no position.")
    return numbers


def without_placeholders(xy: np.ndarray) -> np.ndarray:
    """Blank -9999 and its like, which stand for no position, unless the other fixes are about there."""
    if not xy.size or (np.fmin.reduce(xy, axis=None) > -999 and np.fmax.reduce(xy, axis=None) < 999):
        return xy
    nines = np.isin(xy, NINES)
    if not nines.any():
        return xy
    blank = nines.all(axis=0) & (xy[0] == xy[1]) & (xy[0] <= -9999)
    for axis, suspect in zip(xy, nines, strict=True):
        others = axis[~suspect & np.isfinite(axis) & xy.any(axis=0)]
        for value in np.unique(axis[suspect]):
            if len(others) and np.abs(others - value).min() > min(FAR, max(np.ptp(others), abs(value) / 2)):
                blank |= axis == value
    return np.where(blank, np.nan, xy)


def _counts_backwards(table: Table, column: str, axis: int) -> bool:
    """As `Longitude (W)` and `Lat_S` do, but not `Lat (N/S)` or `Longitude (W negative)`."""
    backwards, forwards, joined = HEMISPHERES[axis]
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[SW])", " ", f"{column} {table.units.get(column, '')}").lower())
    said = named(words, backwards) or re.fullmatch(joined, key(column))
    return bool(said) and not named(words, f"{forwards}|neg(ative)?|minus")


def signed(table: Table, xy: np.ndarray, columns: tuple[str, str]) -> tuple[np.ndarray, list[str]]:
    """Sign degrees by the hemisphere in their header or in a column of its own, and also list such columns."""
    used = []
    for axis, (pattern, negative) in enumerate([("ew|lon.*(hem|dir).*", "W"), ("ns|lat.*(hem|dir).*", "S")]):
        values, name = xy[axis], columns[axis]
        for column in (hemisphere_columns := named(table.rows, pattern)):
            flip = trimmed(table.rows[column]).str.upper().str.startswith(negative, na=False).to_numpy(bool)
            values[flip] = -np.abs(values[flip])
            used.append(column)
        if (
            not hemisphere_columns
            and _counts_backwards(table, name, axis)
            and (flip := (values > 0) & (values <= 360)).any()
        ):
            if (values < 0).any():
                raise WorkbenchError(
                    f"{name!r} is in degrees {negative}, but holds both {values[flip][0]:g} and "
                    f"{values[values < 0][0]:g}. Give them one sign, or if the signs are right, rename the column."
                )
            values[flip] = np.where(values[flip] > 180, 360, 0) - values[flip]
            table.notes.append(f"The values in {name!r} were read as degrees {negative}.")
    return xy, used


def mixed_zones(table: Table, xy: np.ndarray, crs: pyproj.CRS | None, vouched: bool) -> tuple[str, list[int]] | None:
    """Find a column that puts x and y in several UTM zones, and the zones. A plain `Zone` may be of another kind."""
    if crs and not crs.utm_zone:
        return None
    for column in named(table.rows, "(gps)?(utm|grid)?zone(utm|number|num|no)?"):
        certain = "utm" in table.label(column)
        placed = (xy[0] > 100_000) & (xy[0] < 900_000) if not certain else np.isfinite(xy[0]) & (xy[0] != 0)
        written = pd.Series(table.rows[column][placed].dropna().unique()).astype(str)
        zones = sorted({int(zone) for zone in written.str.extract(r"^\D*(\d\d?)(?!\d)")[0].dropna()})
        possible = not crs or (not vouched and int(str(crs.utm_zone)[:-1]) in zones)
        if len(zones) > 1 and (certain or (possible and 1 <= zones[0] <= zones[-1] <= 60)):
            return column, zones
    return None
