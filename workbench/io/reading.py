"""From anyone's collar file to a table of fixes, accounting for every row."""

import datetime
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.files import PathLike, existing_file
from workbench.io.columns import Chosen, checked_choice, require_chosen
from workbench.io.fix_table import FixTable
from workbench.io.ids import Fixes, read_ids, require_told_apart
from workbench.io.positions import read_positions
from workbench.io.sources import from_file, from_frame
from workbench.io.table import Table, picked, unique_names
from workbench.io.times import parse_zone, read_times

OWN_COLUMNS = ("id", "time", "x", "y")


def read_fixes(
    source: PathLike | pd.DataFrame,
    *,
    crs: Any = None,
    timezone: str | datetime.tzinfo | None = None,
    dayfirst: bool | None = None,
    time_format: str | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    layer: str | None = None,
) -> FixTable:
    """Read every fix in a source. The arguments are those of `wb.read_tracks`."""
    chosen, zone = checked_choice(columns), parse_zone(timezone)
    if dayfirst not in (None, True, False):
        raise WorkbenchError(f"dayfirst must be True or False, not {dayfirst!r}.")
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise WorkbenchError(f"Tracks are read from a file's path or a DataFrame, not a {type(source).__name__}.")
    path = None if isinstance(source, pd.DataFrame) else existing_file(source)
    name = path.name if path else ""
    try:
        table = from_file(path, chosen, sheet, layer) if path else from_frame(source)
        return _understood(table, name, chosen, crs, zone, dayfirst)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name or 'the table'}. {error}") from error.__cause__


def _understood(
    table: Table, name: str, chosen: Chosen, crs: Any, zone: datetime.tzinfo | None, dayfirst: bool | None
) -> FixTable:
    require_chosen(table.rows, chosen)
    if table.points is None and table.rows.iloc[:, :1].isna().any(axis=None):
        table.rows = table.rows.dropna(how="all")
    if not len(table.rows):
        raise WorkbenchError("It has no rows.")
    positions = read_positions(table, chosen, crs)
    times = read_times(table, chosen, dayfirst, zone)
    reasons = positions.unusable | {"clock_change": times.in_clock_change, "bad_time": np.isnat(times.utc)}
    default = name.split(".")[0] or "animal"
    animal, ids, id_column = read_ids(table, chosen, default, times.utc, positions.xy, list(reasons.values()))
    rows, dropped = _usable(reasons | {"no_id": animal < 0}, table.cut_short)
    rows = _in_order(rows, animal, times.utc)
    animal, time, xy = picked(animal, rows), picked(times.utc, rows), picked(positions.xy, rows)
    if "id" not in chosen and not times.dates_only:
        every = Fixes(rows, animal, time.view(np.int64) / 1e6, xy)
        if ((np.diff(every.seconds) == 0) & (np.diff(animal) == 0)).sum() > 1:
            require_told_apart(every, ids, id_column, table)
    used = ({"id": id_column} if id_column else {}) | times.columns | positions.columns
    others = table.rows.drop(columns=[*used.values(), *positions.redundant], errors="ignore")
    others.columns = unique_names(f"{column}_in_file" if column in OWN_COLUMNS else column for column in others)
    return FixTable(
        source=name,
        animal=animal,
        ids=ids,
        time=time,
        dates_only=times.dates_only,
        xy=xy,
        lon_lat=None if positions.lon_lat is None else picked(positions.lon_lat, rows),
        crs=positions.crs,
        preferred_crs=positions.preferred,
        others=others.take(rows).reset_index(drop=True),
        columns=used,
        dropped={reason: count for reason, count in dropped.items() if count},
        notes=table.notes,
    )


def _usable(reasons: dict[str, np.ndarray], cut_short: int) -> tuple[np.ndarray, dict[str, int]]:
    """The rows left, and how many were dropped. Each counts under its first reason."""
    gone, dropped = np.zeros_like(reasons["no_position"]), {"cut_short": cut_short}
    for reason, rows in reasons.items():
        dropped[reason] = int((rows & ~gone).sum())
        gone |= rows
    if gone.all():
        counts = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
        raise WorkbenchError(f"No row is a usable fix: {counts}.")
    return np.flatnonzero(~gone), dropped


def _in_order(rows: np.ndarray, animal: np.ndarray, times: np.ndarray) -> np.ndarray:
    """By animal, then time, then place in the file. Sorting times is slow, and seldom needed."""
    rows = rows[np.argsort(picked(animal, rows), kind="stable")]
    animal, times = picked(animal, rows), picked(times, rows).view(np.int64)
    backwards = (times[1:] < times[:-1]) & (animal[1:] == animal[:-1])
    return rows[np.lexsort((times, animal))] if backwards.any() else rows
