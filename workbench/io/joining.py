"""Several files' fixes as one table."""

import collections
import dataclasses
import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from workbench.io.columns import DEVICE, listed, named
from workbench.io.fix_table import FixTable
from workbench.io.ids import Animals, Fixes, Relation, read_ids, relation
from workbench.io.rounding import METRES_PER_DEGREE
from workbench.io.table import SEGMENT, WGS84, Table, in_order, picked
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

SAME_PLACE = 50  # m, between two exports of one fix that were rounded differently


def _short_names(sources: list[str]) -> list[str]:
    """Give each file's name without its endings, or with as much more as tells it from the others."""
    paths = [PurePosixPath(source) for source in sources]
    forms = [[path.name.split(".")[0] or "animal", path.stem, str(path.with_suffix("")), str(path)] for path in paths]
    counts = collections.Counter(name for names in forms for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in forms]


def name_after_files(tables: list[FixTable]) -> list[str]:
    """Name the animals that their files do not, and give a note if there are any."""
    unnamed = [table for table in tables if "id" not in table.columns]
    names = _short_names([table.source or "animal" for table in unnamed])
    for table, name in zip(unnamed, names, strict=True):
        table.ids = pd.Index([name])
    if len(tables) == 1:
        return [
            f"No column names the animal, so all fixes were taken as one animal's, called {animal_id!r}."
            for animal_id in names
        ]
    for table, name in zip(tables, _short_names([table.source for table in tables]), strict=True):
        if SEGMENT in table.others:  # every GPX file may have an untitled "track 1"
            table.ids = pd.Index(
                [
                    f"{name} {animal_id}" if re.fullmatch(r"track \d+", animal_id) else animal_id
                    for animal_id in table.ids
                ]
            )
    return [f"Files with no column for the animal were each taken as one animal: {listed(names)}."] if names else []


def _in_one_crs(tables: list[FixTable]) -> list[FixTable]:
    placed, unplaced = [table for table in tables if table.crs], [table for table in tables if not table.crs]
    if placed and unplaced:
        raise WorkbenchError(f"{placed[0].source} has a CRS, but {unplaced[0].source} has none. Give it with crs=.")
    if all(table.crs == tables[0].crs for table in tables):
        return tables
    return [dataclasses.replace(table, xy=np.asarray(table.lon_lat), crs=pyproj.CRS(WGS84)) for table in tables]


def _first_copies(times: np.ndarray, metres: np.ndarray) -> np.ndarray:
    """Give, for each fix, the first that has the same time to a second and the same place to a metre."""
    keys = pd.DataFrame({"time": times.astype("M8[s]"), "x": metres[0].round() + 0, "y": metres[1].round() + 0})
    codes, distinct = pd.factorize(pd.util.hash_pandas_object(keys, index=False))
    first = np.empty(len(distinct), np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first[codes]


def _same_animals(fixes: pd.DataFrame, first: np.ndarray) -> dict[int, int]:
    """Map an animal to an earlier one that has the same fixes wherever they overlap, unless one column names both."""
    earlier = fixes.take(first).set_index(fixes.index)
    is_copy = (fixes["file"] != earlier["file"]) & (fixes["animal"] != earlier["animal"])
    is_copy &= (fixes["id_column"] < 0) | (fixes["id_column"] != earlier["id_column"])
    if not is_copy.any():
        return {}
    times, same = dict(iter(fixes.groupby("animal")["time"])), {}
    for (animal, other), copies in fixes[is_copy].groupby(["animal", earlier["animal"][is_copy]]):
        overlap = times[animal].between(times[other].min(), times[other].max()).sum()
        if len(copies) >= max(3, 0.8 * overlap) and 2 * copies["x"].nunique() > len(copies):
            same[animal] = other
    return same


def _others(tables: list[FixTable]) -> pd.DataFrame:
    others = pd.concat([table.others for table in tables], ignore_index=True)
    if SEGMENT in others:  # a number for each file's segment, and one for all the files that have none
        file = np.repeat(np.arange(len(tables)), [len(table.time) for table in tables])
        others[SEGMENT] = others.groupby([file, SEGMENT]).ngroup().fillna(-1).astype(int)
    return others


def _notes(tables: list[FixTable]) -> list[str]:
    """Say each thing once, with its files unless it is true of them all."""
    files = collections.defaultdict(list)
    for table in tables:
        for note in table.notes:
            files[note].append(table.source)
    return [note if len(names) == len(tables) else f"{listed(names, 3)}: {note}" for note, names in files.items()]


def _require_one_animal_each(animals: Animals, files: Animals, fixes: Fixes, interleaved: np.ndarray) -> None:
    """Refuse an id that different animals have in different files."""
    for code in np.flatnonzero(interleaved):
        rows = fixes.rows[slice(*np.searchsorted(animals.codes[fixes.rows], [code, code + 1]))]
        animal_fixes = Fixes(np.arange(len(rows)), fixes.times[rows], fixes.xy[:, rows])
        alone, own_files = animals._replace(codes=np.zeros_like(rows)), files._replace(codes=files.codes[rows])
        if relation(alone, own_files, animal_fixes) is Relation.SIDE_BY_SIDE:
            raise WorkbenchError(
                f"{animals.ids[code]!r} is in different places at the same time in "
                f"{listed(files.ids[np.unique(own_files.codes)])}, so it seems to be several animals. Name another "
                'column with columns={"id": ...}, or give columns={"id": None} for one animal in each file.'
            )


def reassign_collars(fix_table: FixTable) -> FixTable:
    """Weigh the ids again for all the files together, since a tag may change animals from one file to the next."""
    column = fix_table.columns.get("id", "")
    if ", " in column or not named([column], DEVICE):
        return fix_table
    table, rows = (
        Table(fix_table.others.assign(**{column: fix_table.ids[fix_table.animal]})),
        np.arange(len(fix_table.time)),
    )
    complete = [name for name in table.rows if name != column and table.rows[name].notna().all()]
    table.rows = table.rows[[column, *complete]]  # a column that only some files have says nothing about the others
    animals = read_ids(table, {}, Fixes(rows, fix_table.time, fix_table.xy))
    if animals.column in (column, None):
        return fix_table
    rows = in_order(rows, animals.codes, fix_table.time)
    others = fix_table.others.drop(columns=animals.column).assign(**{column: table.rows[column]})
    return dataclasses.replace(
        fix_table,
        animal=animals.codes[rows],
        ids=animals.ids,
        time=fix_table.time[rows],
        xy=fix_table.xy[:, rows],
        lon_lat=None if fix_table.lon_lat is None else fix_table.lon_lat[:, rows],
        others=others.take(rows).reset_index(drop=True),
        columns=fix_table.columns | {"id": str(animals.column)},
        notes=[note for note in fix_table.notes if "Animals are told apart" not in note] + table.notes,
    )


def joined(tables: list[FixTable], source: str) -> FixTable:
    """Join files by their animals' ids, keeping once each fix that several of them hold."""
    tables = sorted(_in_one_crs(tables), key=lambda table: "id" not in table.columns)  # a name is better than none
    notes, dates_only = _notes(tables), all(table.dates_only for table in tables)
    for table in tables:
        if dates_only or not table.dates_only:
            continue
        if ((np.diff(table.time) == np.timedelta64(0, "us")) & (np.diff(table.animal) == 0)).any():
            raise WorkbenchError(f"{table.source} has repeated dates with no time of day. Read it on its own.")
        notes.append(f"{table.source!r} has no times of day, so its fixes were put at midnight.")
    ids = pd.Index(sorted({animal_id for table in tables for animal_id in table.ids}))
    animal = np.concatenate([ids.get_indexer(table.ids)[table.animal] for table in tables])
    file = np.repeat(np.arange(len(tables)), [len(table.time) for table in tables])
    time, xy = np.concatenate([table.time for table in tables]), np.hstack([table.xy for table in tables])
    lon_lat = np.hstack([np.asarray(table.lon_lat) for table in tables]) if tables[0].crs else None
    metres = xy if lon_lat is None else lon_lat * METRES_PER_DEGREE

    first = _first_copies(time, metres)
    id_column = pd.factorize(pd.Series([table.columns.get("id") for table in tables]))[0][file]
    about = pd.DataFrame({"animal": animal, "file": file, "id_column": id_column, "time": time, "x": metres[0]})
    renamed = np.arange(len(ids))
    for later, earlier in _same_animals(about, first).items():
        notes.append(f"{ids[later]!r} repeats the fixes of {ids[earlier]!r}, so they were taken as one animal.")
        renamed[renamed == renamed[later]] = renamed[earlier]
    kept, renamed = np.unique(renamed, return_inverse=True)
    ids, animal = ids[kept], renamed[animal]
    is_copy = (file != file[first]) & (animal == animal[first])
    rows = in_order(np.flatnonzero(~is_copy), animal, time)

    interleaved = np.bincount(animal[rows][1:], np.diff(file[rows]) != 0, len(ids)) > 2
    files = Animals(file, pd.Index([table.source for table in tables]), None)
    coarse = Fixes(rows, time, (metres / SAME_PLACE).round())
    _require_one_animal_each(Animals(animal, ids, None), files, coarse, interleaved)

    dropped = sum((collections.Counter(table.dropped) for table in tables), collections.Counter())
    dropped += collections.Counter(in_another_file=int(is_copy.sum()))
    roles = pd.DataFrame([table.columns for table in tables])
    return FixTable(
        source=source,
        animal=picked(animal, rows),
        ids=ids,
        time=picked(time, rows),
        dates_only=dates_only,
        xy=picked(xy, rows),
        lon_lat=None if lon_lat is None else picked(lon_lat, rows),
        crs=tables[0].crs,
        preferred_crs=list(dict.fromkeys(crs for table in tables for crs in table.preferred_crs)),
        others=_others(tables).take(rows).reset_index(drop=True),
        columns={role: ", ".join(names.dropna().unique()) for role, names in roles.items()},
        dropped=dict(dropped),
        notes=notes,
    )
