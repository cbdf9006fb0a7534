"""What a file says about each row: whose it is, and whether it counts."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.tracks.columns import Chosen, candidates, key, listed, named
from workbench.tracks.table import Table, as_text

TRUE, FALSE = r"true|t|yes|1(\.0)?|wahr|vrai", r"false|f|no|0(\.0)?|falsch|faux"
FAILED = r".*\b(no ?fix|no sats?|fail(ed|ure)?|invalid|time ?out|timed out)\b.*"


def id_text(values: pd.Series) -> pd.Series:
    """One spelling for each animal, though a spreadsheet made 44 into 44.0 or split an accent from its letter."""
    text = as_text(values).str.normalize("NFC").str.replace("\xa0", " ").str.rstrip("\0")
    return text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _numbers_rows(values: pd.Series) -> bool:
    """An "ID" that never repeats belongs to the fix, not the animal."""
    values = values.dropna().iloc[:100_000]
    if len(values) < 3 or values.iloc[:1000].duplicated().any() or not values.is_unique:
        return False
    return len(values) > 20 or bool(pd.to_numeric(values, errors="coerce").notna().all())


def read_ids(table: Table, chosen: Chosen, default: str) -> tuple[np.ndarray, pd.Index, str | None]:
    """Each row's animal (−1 for none), the animals' names in order, and the column."""
    rows, column = table.rows, chosen.get("id")
    if "id" not in chosen:
        names = table.filled(candidates(rows, "id"))
        names.sort(key=lambda name: not (name == "id" and list(rows)[:2] == ["id", "time"]))  # as `save` writes
        usable = (name for name in names if re.match("anim|indiv", key(name)) or not _numbers_rows(rows[name]))
        column = next(usable, None)
        if others := [name for name in names if name != column]:
            by = f"by {column!r}, not " if column else "by none of "
            table.notes.append(f'Animals are told apart {by}{listed(others)}. Choose with columns={{"id": ...}}.')
    if column is None:
        table.notes.append(f"No column names the animal, so all fixes were taken as one animal's, called {default!r}.")
        return np.zeros(len(rows), np.intp), pd.Index([default]), None
    codes, written = pd.factorize(rows[column], use_na_sentinel=False)
    merged, ids = pd.factorize(id_text(pd.Series(written)), sort=True)
    return merged[codes], pd.Index(ids.tolist()), column


def _says(rows: pd.DataFrame, columns: str, pattern: str) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for column in named(rows, columns):
        codes, values = pd.factorize(rows[column], use_na_sentinel=False)
        found |= np.array([bool(re.fullmatch(pattern, str(value).strip().lower())) for value in values])[codes]
    return found


def flagged(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Rows that the collar or the study's owner disowned. In Movebank, "valid" overrules an outlier mark."""
    marked = _says(rows, ".*markedoutlier", TRUE) & ~_says(rows, "manuallymarkedvalid", TRUE)
    return {
        "failed_fix": _says(rows, "(gps)?(fix(status|type|attempt)?|status|nav|navigation)", FAILED),
        "marked_outlier": marked | _says(rows, "visible", FALSE),
    }


def _moment(value: Any, zone: datetime.tzinfo | None, end: bool) -> np.datetime64:
    if value is None or value is pd.NaT or value != value:
        return np.datetime64("9999" if end else "0001", "us")
    try:
        if not re.match(r"\d{4}-\d\d-\d\d", str(value)):
            raise ValueError(value)
        moment = pd.Timestamp(value)
    except ValueError as error:
        raise WorkbenchError(
            f'deployments needs dates like "2004-05-01" or "2004-05-01 07:00", not {value!r}.'
        ) from error
    if end and ":" not in str(value):  # the whole of that day
        moment += pd.Timedelta(days=1) - pd.Timedelta(microseconds=1)
    moment = moment if moment.tz else moment.tz_localize(zone or "UTC", ambiguous=not end, nonexistent="shift_forward")
    return moment.tz_convert(None).as_unit("us").to_datetime64()


def _periods(deployments: Any, ids: pd.Index) -> list[tuple[Any, Any]]:
    if isinstance(deployments, pd.DataFrame):
        frame = deployments.reset_index(drop=deployments.index.name is None).rename(columns=str)
        found = [
            candidates(frame, "id"),
            *(named(frame, f"{a}(date|time.*)?") for a in ("(start|deployon)", "(end|deployoff)")),
        ]
        if not all(found):
            raise WorkbenchError(f"deployments needs the columns id, start and end, but has {listed(frame)}.")
        return [(one, (start, end)) for one, start, end in frame[[names[0] for names in found]].to_numpy(object)]
    return list(deployments.items()) if isinstance(deployments, Mapping) else [(one, deployments) for one in ids]


def outside_deployment(
    deployments: Any, animal: np.ndarray, ids: pd.Index, times: np.ndarray, zone: datetime.tzinfo | None
) -> np.ndarray:
    """An animal with no deployment keeps all its fixes, and one with several keeps those in any."""
    inside, limited = np.zeros(len(times), bool), np.zeros(len(times), bool)
    periods, rows_of = _periods(deployments, ids), pd.Series(animal).groupby(animal).indices
    for name, (_, period) in zip(id_text(pd.Series([one for one, _ in periods], dtype=object)), periods, strict=True):
        if not isinstance(period, list | tuple) or len(period) != 2:
            raise WorkbenchError(f'deployments must be like {{"YL93": ("2004-05-01", None)}}, not {period!r}.')
        if name not in ids:
            raise WorkbenchError(f"deployments names {name!r}, but the animals are {listed(ids)}.")
        start, end = _moment(period[0], zone, end=False), _moment(period[1], zone, end=True)
        if end < start:
            raise WorkbenchError(f"The deployment of {name!r} ends before it starts.")
        rows = rows_of[ids.get_loc(name)]
        limited[rows] = True
        inside[rows] |= (times[rows] >= start) & (times[rows] <= end)
    return limited & ~inside
