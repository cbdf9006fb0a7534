"""Reading collar files into a table of fixes, accounting for every row."""

import dataclasses
import datetime
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.io.columns import NoFixesError, checked_choice, listed, present, require_chosen, unique_names
from workbench.io.delimited import BLANK_WORDS
from workbench.io.fix_table import FixTable
from workbench.io.ids import Fixes, read_ids, require_told_apart
from workbench.io.joining import joined, name_after_files, reassign_collars
from workbench.io.positions import parse_earth_crs, read_positions
from workbench.io.sources import FORMATS, Totals, find_files, naming, read_table
from workbench.io.table import Options, Table, in_order, picked
from workbench.io.times import parse_zone, read_times
from workbench.io.vectors import from_frame
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.files import PathLike, existing_file, full_path

OWN_COLUMNS = ("id", "time", "x", "y")


def read_fixes(
    source: PathLike | Iterable[PathLike] | pd.DataFrame,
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
    """Read every row that has an animal, a time and a position, from one or more collar files.

    The arguments are those of ``wb.read_tracks``, which calls this and then screens the fixes.

    Returns
    -------
    FixTable
        The fixes in order of animal and time, the count of other rows, and each assumption made.
    """
    zone = parse_zone(timezone)
    options = Options(checked_choice(columns), crs, zone, dayfirst, time_format, sep, encoding, sheet, layer)
    _check(options)
    notes: list[str] = []
    files_read: list[Path] = []
    if isinstance(source, pd.DataFrame):
        with naming("the table"):
            Totals().check_rows(len(source))
            table = from_frame(source)
            require_chosen(table.rows, options.chosen)
            tables, name = [_as_fix_table(table, "", options)], ""
    else:
        paths = _paths(source)
        name = ", ".join(path.name for path in paths) if len(paths) <= 3 else f"{len(paths)} files"
        tables, notes, files_read = _read_files(paths, name, options)
    notes += name_after_files(tables)
    fixes = tables[0]
    if len(tables) > 1:
        with naming(name):
            fixes = joined(tables, name)
            if "id" not in options.chosen:
                fixes = reassign_collars(fixes)
    if words := [animal for animal in fixes.ids if animal in BLANK_WORDS]:
        notes.append(f"{listed(words)} was read as an animal's name. If it means no animal, leave those cells empty.")
    return dataclasses.replace(fixes, source=name, notes=fixes.notes + notes, files=tuple(files_read))


def _check(options: Options) -> None:
    parse_earth_crs(options.crs)
    is_flag = np.isscalar(options.dayfirst) and options.dayfirst in (True, False)
    if options.dayfirst is not None and not is_flag:
        raise WorkbenchError(f"dayfirst must be True or False, not {options.dayfirst!r:.60}.")
    for name in "time_format", "sep", "encoding", "sheet", "layer":
        require(getattr(options, name), name, str | None, "text")
    if options.sep is not None and not re.fullmatch(r'[^\w"\r\n]', options.sep):
        raise WorkbenchError(f'sep must be one character, such as ";" or " ", not {options.sep!r}.')
    if (form := options.time_format) is not None:
        codes = re.findall("%(.?)", form)
        if not codes or len(set(codes)) < len(codes) or not set(codes) <= set("aAbBdfHIjmMpSyYzZ"):
            raise WorkbenchError(f'time_format must be like "%d/%m/%Y %H:%M:%S", not {form!r}.')
    try:
        "a".encode("utf-8" if options.encoding is None else options.encoding)
    except (LookupError, ValueError) as error:
        raise WorkbenchError(f'encoding must be like "cp1250" or "utf-16", not {options.encoding!r}.') from error


def _paths(source: Any) -> list[Path]:
    is_several = isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping)
    given = list(source) if is_several else [source]
    for path in given:
        require(
            path,
            "source",
            str | os.PathLike,
            "the path of a collar file or a folder, a list of such paths, or a DataFrame",
        )
    if not given:
        raise WorkbenchError("The list of files is empty.")
    return [full_path(path) if full_path(path).is_dir() else existing_file(path) for path in given]


def _read_files(paths: list[Path], name: str, options: Options) -> tuple[list[FixTable], list[str], list[Path]]:
    """Understand each file on its own. Also give notes on those that were passed over, and every path opened."""
    totals, tables, refusals = Totals(), [], []
    headings: dict[str, None] = {}
    files, passed_over = find_files(paths, totals)
    for file in files:
        try:
            with naming(file.name):
                table = read_table(file, options, totals)
                totals.check_rows(len(table.rows))
                totals.rows += len(table.rows)
                headings |= dict.fromkeys(table.rows)
                if len(files) == 1:
                    require_chosen(table.rows, options.chosen)
                file_options = dataclasses.replace(options, chosen=present(table.rows, options.chosen))
                tables.append(_as_fix_table(table, file.name, file_options))
        except NoFixesError as error:
            if file.asked_for:
                raise
            refusals.append(str(error))
    notes = [f"These are not read as collar files, and were passed over: {listed(passed_over)}."] if passed_over else []
    with naming(name):
        if not tables:
            raise WorkbenchError(" ".join(["It holds no fixes.", *(refusals[:3] or [*notes, FORMATS])]))
        require_chosen(headings, options.chosen)
    notes += [f"A file was passed over. {refusal}" for refusal in refusals]
    return tables, notes, [*paths, *(file.source for file in files if isinstance(file.source, Path))]


def _as_fix_table(table: Table, name: str, options: Options) -> FixTable:
    if table.points is None and table.rows.iloc[:, :1].isna().any(axis=None):
        table.rows = table.rows.dropna(how="all")
    if not len(table.rows):
        raise NoFixesError("It has no rows.")
    positions, times = read_positions(table, options.chosen, options.crs), read_times(table, options)
    written, dropped = positions.written, {"cut_short": table.cut_short}
    reasons = positions.unusable | {"clock_change": times.in_clock_change, "bad_time": np.isnat(times.utc)}
    rows = _without(np.arange(len(table.rows)), reasons, dropped)
    animals = read_ids(table, options.chosen, Fixes(rows, times.utc, written.xy))
    rows = in_order(_without(rows, {"no_id": animals.codes < 0}, dropped), animals.codes, times.utc)
    animal, time, xy = picked(animals.codes, rows), picked(times.utc, rows), picked(written.xy, rows)
    if "id" not in options.chosen and not times.dates_only:
        require_told_apart(table, animals, animal, time, xy)
    used = ({"id": animals.column} if animals.column else {}) | times.columns | written.columns
    others = table.rows.drop(columns=[*used.values(), *written.redundant], errors="ignore")
    others.columns = unique_names(f"{column}_in_file" if column in OWN_COLUMNS else column for column in others)
    return FixTable(
        source=name,
        animal=animal,
        ids=animals.ids,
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


def _without(rows: np.ndarray, reasons: dict[str, np.ndarray], dropped: dict[str, int]) -> np.ndarray:
    """Give the rows that are left, and count each other one in `dropped` under its first reason."""
    for reason, applies in reasons.items():
        if applies.any():
            gone = applies[rows]
            rows, dropped[reason] = rows[~gone], int(gone.sum())
    if not len(rows):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
        raise NoFixesError(f"No row is a usable fix: {counts}.")
    return rows
