"""Where each fix was taken, in true metres."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.io.columns import Chosen, candidates, listed, named, no_position, position_pairs
from workbench.io.coordinates import FAR, mixed_zones, read_numbers, signed, without_placeholders
from workbench.io.table import PLAIN_METRES, Table
from workbench.proj import crs_name, parse_crs, pyproj, reprojected

UNITS = {"km": 1000, "ft|feet": 0.3048}
WGS84 = "EPSG:4326"


@dataclass
class Positions:
    xy: np.ndarray  # [x or y, row], in `crs`
    lon_lat: np.ndarray | None
    crs: pyproj.CRS | None
    preferred: list[pyproj.CRS]  # for the tracks
    columns: dict[str, str]
    redundant: list[str]  # columns that only repeat these
    unusable: dict[str, np.ndarray]  # rows, by reason


def _within_degrees(xy: np.ndarray) -> np.ndarray:
    return (xy[0] >= -180) & (xy[0] <= 360) & (np.abs(xy[1]) <= 90)


def _look_like_degrees(xy: np.ndarray) -> bool:
    """In their range, with fractions, and with moves that would be too short to record in metres."""
    xy = xy[:, :: xy.shape[1] // 50_000 + 1]
    xy = xy[:, np.isfinite(xy).all(axis=0) & xy.any(axis=0)]
    if not xy.size or _within_degrees(xy).mean() < 0.9 or not (xy % 1).any():
        return False
    nearest = [np.median(np.diff(np.sort(axis))) if len(axis) > 1 else 0 for axis in xy]  # whatever the rows' order
    return bool(max(nearest) < 2)


def _earthly(crs: Any, argument: str) -> pyproj.CRS | None:
    """None for a local plane, in metres."""
    if isinstance(crs, str) and crs.lower() in (PLAIN_METRES, "meters", "m"):
        return None
    found = parse_crs(crs, argument).to_2d()
    if not (found.is_projected or found.is_geographic or found.is_engineering):
        raise WorkbenchError(f"{argument} must be a projected or geographic CRS, not {found.name}.")
    return None if found.is_engineering else found


def _crs_in_column(table: Table) -> tuple[Any, list[str]]:
    for column in table.filled(named(table.rows, "crs|epsg(code)?|srid")):
        values = table.rows[column].dropna().unique()
        if len(values) > 1:
            raise WorkbenchError(f"The column {column!r} names several CRSs, {listed(values)}. Split the file by it.")
        return str(values[0]).removesuffix(".0"), [column]
    return None, []


def _plain_metres(table: Table, xy: np.ndarray, columns: list[str]) -> np.ndarray:
    for pattern, factor in UNITS.items():
        if all(re.search(f"(?<![a-z])({pattern})(?![a-z])", table.label(column)) for column in columns):
            table.notes.append(f"{listed(columns)} were multiplied by {factor} to give metres.")
            return xy * factor
    return xy


def _read(table: Table, columns: tuple[str, str]) -> np.ndarray:
    return without_placeholders(np.array([read_numbers(table, column) for column in columns]))


def _written(table: Table, chosen: Chosen, crs: Any) -> tuple[np.ndarray, dict[str, str], Any, list[str]]:
    """The coordinates, their columns, the CRS that the file gives them, and the columns that add nothing to these."""
    rows = table.rows
    if table.points is not None and not chosen.keys() & {"x", "y", "lon", "lat"}:
        copies = [name for name, axis in zip("xy", table.points, strict=True) if np.array_equal(rows.get(name), axis)]
        return without_placeholders(table.points), {"x": "geometry", "y": "geometry"}, table.crs, copies
    possible = [name for role in ("lon", "lat", "x", "y") for name in candidates(rows, role)]
    pairs = position_pairs(table.filled(possible), chosen) or position_pairs(rows, chosen)
    if not pairs:
        raise no_position(rows)
    own, redundant = _crs_in_column(table)
    told = own if own is not None else crs
    metric = told is not None and not getattr(_earthly(told, "crs"), "is_geographic", False)
    roles = ("x", "y") if ("x", "y") in pairs and (metric or len(pairs) == 1) else ("lon", "lat")
    xy = _read(table, pairs[roles])
    if roles == ("x", "y") and own is None:
        asked = None if crs is None else _earthly(crs, "crs")
        if mixed := mixed_zones(table, xy, asked, vouched=set(roles) <= set(chosen)):
            column, zones = mixed
            cause = f"{column!r} puts {listed(pairs[roles])} in UTM zones {listed(zones)}"
            if ("lon", "lat") not in pairs:
                other = ' If it is not the UTM zone, give crs= and columns={"x": ..., "y": ...}.'
                raise WorkbenchError(f"{cause}. Export them as degrees.{other * ('utm' not in table.label(column))}")
            roles, xy = ("lon", "lat"), _read(table, pairs["lon", "lat"])
            table.notes.append(f"{cause}, so {listed(pairs[roles])} were read instead.")
    if roles == ("lon", "lat"):
        xy, redundant = signed(table, xy, pairs[roles])
        projected = metric and _within_degrees(xy).sum() < np.isfinite(xy[0]).sum() / 2  # whatever they are called
        own = own if projected or (told is not None and not metric) else WGS84
    elif own is not None:
        redundant += [name for name in ("lon", "lat") if name in rows]
    others = [name for name in table.filled(candidates(rows, roles[0])) if name not in pairs[roles]]
    if others and not chosen.keys() & set(roles):
        table.notes.append(f"Positions are from {listed(pairs[roles])}, not {listed(others)}. Choose with columns=.")
    return xy, dict(zip(roles, pairs[roles], strict=True)), own, redundant


def read_positions(table: Table, chosen: Chosen, crs: Any) -> Positions:
    asked = None if crs is None else _earthly(crs, "crs")
    xy, columns, own, redundant = _written(table, chosen, crs)
    source, names = asked if own is None else _earthly(own, "The file's CRS"), list(dict.fromkeys(columns.values()))
    in_degrees = source is not None and source.is_geographic
    if own is None and not in_degrees and (crs is None or asked) and _look_like_degrees(xy):
        raise WorkbenchError(
            f'The positions in {listed(names)} look like degrees. If they are, give crs="{WGS84}". '
            f'If they are metres, give crs="{PLAIN_METRES}".'
        )
    if own is None and crs is None:
        xy = _plain_metres(table, xy, names)
        table.notes.append("The positions have no CRS, and were taken as metres. To place them on a map, give crs=.")
    elif own is not None and crs is not None and source and source != asked:
        table.notes.append(f"The file's positions are in {crs_name(source)}, and were read as such despite crs=.")

    missing, zero = ~np.isfinite(xy).all(axis=0), ~xy.any(axis=0)
    if zero.any() and not in_degrees:
        others = np.hypot(*xy[:, ~missing & ~zero])
        zero &= others.size > 0 and others.min() > FAR
    unusable, lon_lat = {"no_position": missing, "zero_zero": zero}, None
    if source:
        lon_lat = reprojected(xy, source, WGS84)
        off = unusable["impossible_position"] = ~_within_degrees(lon_lat) & ~missing & ~zero
        if 2 * off.sum() > (~missing & ~zero).sum():
            x, y = xy[:, off.argmax()]
            raise WorkbenchError(
                f"The position {x:.10g}, {y:.10g} in {listed(names)} is not on Earth in {crs_name(source)}. Give "
                'the right crs=, or if the two are swapped, columns={"lon": ..., "lat": ...}.'
            )
    return Positions(xy, lon_lat, source, [one for one in (asked, source) if one], columns, redundant, unusable)
