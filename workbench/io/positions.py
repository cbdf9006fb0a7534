"""Where each fix was taken, and in which CRS."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.io.columns import ChosenColumns, candidates, listed, named, no_position, position_pairs
from workbench.io.coordinates import (
    FAR,
    WKT_POINT,
    mixed_zones,
    read_numbers,
    signed,
    within_degrees,
    without_placeholders,
)
from workbench.io.rounding import finer_columns
from workbench.io.table import PLAIN_METRES, WGS84, Table, sample_of, trimmed
from workbench.utils.crs_files import require_plain_crs
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import crs_name, parse_crs, pyproj, reprojected

UNITS = {"km": 1000, "ft|feet": 0.3048}
DEGREES, METRES = ("lon", "lat"), ("x", "y")


@dataclass
class RawCoordinates:
    """Coordinates as the file has them."""

    xy: np.ndarray  # [x or y, row]
    columns: dict[str, str]
    crs: Any  # the file's own, if it gives one
    redundant: list[str] = field(default_factory=list)  # columns that only repeat these


class Positions(NamedTuple):
    """Each row's position as it was written and in degrees, with its CRS and the rows that have none."""

    written: RawCoordinates
    lon_lat: np.ndarray | None
    crs: pyproj.CRS | None
    preferred: list[pyproj.CRS]  # for the tracks
    unusable: dict[str, np.ndarray]  # rows, by reason


def _look_like_degrees(xy: np.ndarray) -> bool:
    """In their range, with fractions, and with moves that would be too short to record in metres."""
    xy = xy[:, :: xy.shape[1] // 50_000 + 1]
    xy = xy[:, np.isfinite(xy).all(axis=0) & xy.any(axis=0)]
    if not xy.size or within_degrees(xy).mean() < 0.9 or not (xy % 1).any():
        return False
    nearest = [np.median(np.diff(np.sort(axis))) if len(axis) > 1 else 0 for axis in xy]  # whatever the rows' order
    return bool(max(nearest) < 2)


def parse_earth_crs(crs: Any, argument: str = "crs") -> pyproj.CRS | None:
    """Parse a CRS. Give None for none, and for a local plane in metres."""
    if crs is None or (isinstance(crs, str) and crs.lower() in (PLAIN_METRES, "meters", "m")):
        return None
    found = parse_crs(crs, argument).to_2d()
    if not (found.is_projected or found.is_geographic or found.is_engineering):
        raise WorkbenchError(f"{argument} must be a projected or geographic CRS, not {found.name}.")
    return None if found.is_engineering else found


def _crs_from_file(crs: Any) -> Any:
    """Check a CRS that came from a file. GeoPackage has stand-ins for none, which R's sf writes."""
    if crs is None:
        return None
    require_plain_crs(str(crs))
    if found := parse_earth_crs(crs, "The file's CRS"):
        require_plain_crs(found.to_wkt())
    return None if re.match("(?i)undefined", getattr(crs, "name", "")) else crs


def _only_crs(values: pd.Series) -> Any:
    distinct = values.dropna().unique()
    if len(distinct) > 1:
        raise WorkbenchError(
            f"The column {values.name!r} names several CRSs, {listed(distinct)}. Split the file by it."
        )
    return _crs_from_file(str(distinct[0]).removesuffix(".0")) if len(distinct) else None


def _read(table: Table, columns: tuple[str, str]) -> np.ndarray:
    return without_placeholders(np.array([read_numbers(table, column) for column in columns]))


def _from_wkt(table: Table, chosen: ChosenColumns, file_crs: Any, crs: Any) -> RawCoordinates:
    for column in table.rows:
        if sample_of(table.rows[column]).astype(str).str.match(WKT_POINT).any():
            parts = trimmed(table.rows[column]).str.replace("\xa0", " ").str.extract(WKT_POINT)
            xy = parts[[1, 2]].apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan).T
            file_crs = _only_crs(parts[0].rename(column)) or file_crs
            if file_crs is None and crs is None and _look_like_degrees(xy):
                file_crs = WGS84
                table.notes.append(f"The points in {column!r} were taken as longitude and latitude.")
            return RawCoordinates(without_placeholders(xy), {"x": column, "y": column}, file_crs)
    raise no_position(table.rows, chosen)


def _from_degrees(
    table: Table, columns: tuple[str, str], chosen: ChosenColumns, file_crs: Any, crs: Any
) -> RawCoordinates:
    xy, hemispheres = signed(table, _read(table, columns), columns)
    written = RawCoordinates(xy, dict(zip(DEGREES, columns, strict=True)), file_crs, hemispheres)
    stated_crs = file_crs if file_crs is not None else crs
    if getattr(parse_earth_crs(stated_crs), "is_geographic", False):
        return written
    if stated_crs is not None and within_degrees(xy).sum() < np.isfinite(xy[0]).sum() / 2:
        return written  # metres, whatever they are called
    written.crs = WGS84
    if not chosen.keys() & set(DEGREES) and (finer := finer_columns(table, xy, columns)):
        columns, finer_crs = finer
        roles = DEGREES if finer_crs == WGS84 else METRES
        return RawCoordinates(_read(table, columns), dict(zip(roles, columns, strict=True)), finer_crs)
    return written


def _lie_elsewhere(xy: np.ndarray, crs: pyproj.CRS | None, table: Table, degrees: tuple[str, str]) -> bool:
    """Say whether a CRS puts x and y over a degree from the file's own degrees, as one for another file may."""
    rows = np.flatnonzero(np.isfinite(xy[0]) & (xy[0] != 0))[:100]
    lon_lat = table.rows[list(degrees)].take(rows).apply(pd.to_numeric, errors="coerce").to_numpy(float).T
    known = within_degrees(lon_lat) & lon_lat.any(axis=0)
    apart = np.abs(reprojected(xy[:, rows[known]], crs, WGS84)) - np.abs(lon_lat[:, known])  # west may be unsigned
    return bool(known.any() and np.median(np.hypot(*apart)) > 1)


def _from_columns(table: Table, chosen: ChosenColumns, file_crs: Any, crs: Any) -> RawCoordinates:
    """Prefer longitude and latitude, unless a CRS in metres is given and there are x and y to go with it."""
    rows = table.rows
    possible = [name for role in DEGREES + METRES for name in candidates(rows, role)]
    pairs = position_pairs(table.filled(possible), chosen) or position_pairs(rows, chosen)
    if not pairs:
        return _from_wkt(table, chosen, file_crs, crs)
    stated_crs = file_crs if file_crs is not None else crs
    in_metres = stated_crs is not None and not getattr(parse_earth_crs(stated_crs), "is_geographic", False)
    if METRES not in pairs or (DEGREES in pairs and not in_metres):
        return _from_degrees(table, pairs[DEGREES], chosen, file_crs, crs)
    written = RawCoordinates(_read(table, pairs[METRES]), dict(zip(METRES, pairs[METRES], strict=True)), file_crs)
    if file_crs is not None:
        written.redundant = [name for name in DEGREES if name in rows]
    elif mixed := mixed_zones(table, written.xy, parse_earth_crs(crs), vouched=set(METRES) <= set(chosen)):
        column, zones = mixed
        cause = f"{column!r} puts {listed(pairs[METRES])} in UTM zones {listed(zones)}"
        if DEGREES not in pairs:
            other = ' If it is not the UTM zone, give crs= and columns={"x": ..., "y": ...}.'
            raise WorkbenchError(f"{cause}. Export them as degrees.{'' if 'utm' in table.label(column) else other}")
        table.notes.append(f"{cause}, so {listed(pairs[DEGREES])} were read instead.")
        return _from_degrees(table, pairs[DEGREES], chosen, file_crs, crs)
    elif (
        DEGREES in pairs
        and parse_earth_crs(crs)
        and _lie_elsewhere(written.xy, parse_earth_crs(crs), table, pairs[DEGREES])
    ):
        table.notes.append(f"{listed(pairs[METRES])} are not in that crs=, so {listed(pairs[DEGREES])} were read.")
        return _from_degrees(table, pairs[DEGREES], chosen, file_crs, crs)
    return written


def _written(table: Table, chosen: ChosenColumns, crs: Any) -> RawCoordinates:
    rows, is_chosen = table.rows, chosen.keys() & {*DEGREES, *METRES}
    if table.points is not None and not is_chosen:
        copies = [name for name, axis in zip("xy", table.points, strict=True) if np.array_equal(rows.get(name), axis)]
        columns = dict.fromkeys(METRES, "geometry")
        return RawCoordinates(without_placeholders(table.points), columns, _crs_from_file(table.crs), copies)
    crs_column = table.filled(named(rows, "crs|epsg(code)?|srid"))[:1]
    written = _from_columns(table, chosen, _only_crs(rows[crs_column[0]]) if crs_column else None, crs)
    if "lon" not in written.columns:
        written.redundant += crs_column
    used = list(written.columns.values())
    others = [name for name in table.filled(candidates(rows, next(iter(written.columns)))) if name not in used]
    if others and not is_chosen:
        table.notes.append(f"Positions are from {listed(used)}, not {listed(others)}. Choose with columns=.")
    return written


def _to_plain_metres(table: Table, written: RawCoordinates) -> None:
    names = list(written.columns.values())
    for pattern, factor in UNITS.items():
        if all(re.search(f"(?<![a-z])({pattern})(?![a-z])", table.label(name)) for name in names):
            table.notes.append(f"{listed(names)} were multiplied by {factor} to give metres.")
            written.xy = written.xy * factor
    table.notes.append("The positions have no CRS, and were taken as metres. To place them on a map, give crs=.")


def read_positions(table: Table, chosen: ChosenColumns, crs: Any) -> Positions:
    """Find each row's position, its CRS, and the rows that have none."""
    asked, written = parse_earth_crs(crs), _written(table, chosen, crs)
    file_crs, names = written.crs, listed(dict.fromkeys(written.columns.values()))
    source = asked if file_crs is None else parse_earth_crs(file_crs)
    in_degrees = source is not None and source.is_geographic
    if file_crs is None and not in_degrees and (crs is None or asked) and _look_like_degrees(written.xy):
        raise WorkbenchError(
            f'The positions in {names} look like degrees. If they are, give crs="{WGS84}". '
            f'If they are metres, give crs="{PLAIN_METRES}".'
        )
    if file_crs is None and crs is None:
        _to_plain_metres(table, written)
    elif file_crs is not None and crs is not None and source and source != asked:
        table.notes.append(f"The file's positions are in {crs_name(source)}, and were read as such despite crs=.")

    xy = written.xy
    missing, zero = ~np.isfinite(xy).all(axis=0), ~xy.any(axis=0)
    if zero.any() and not in_degrees:
        others = np.hypot(*xy[:, ~missing & ~zero])
        zero &= others.size > 0 and others.min() > FAR
    unusable, lon_lat = {"no_position": missing, "zero_zero": zero}, None
    if source:
        lon_lat = reprojected(xy, source, WGS84)
        off = unusable["impossible_position"] = ~within_degrees(lon_lat) & ~missing & ~zero
        if 2 * off.sum() > (~missing & ~zero).sum():
            x, y = xy[:, off.argmax()]
            raise WorkbenchError(
                f"The position {x:.10g}, {y:.10g} in {names} is not on Earth in {crs_name(source)}. Give "
                'the right crs=, or if the two are swapped, columns={"lon": ..., "lat": ...}.'
            )
    return Positions(written, lon_lat, source, [known for known in (asked, source) if known], unusable)
