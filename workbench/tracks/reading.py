"""From anyone's collar file to screened Tracks."""

import dataclasses
import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.io import FixTable, read_fixes
from workbench.io.ids import MAX_CLASHES
from workbench.io.table import picked
from workbench.io.times import parse_zone
from workbench.tracks import projection, saved
from workbench.tracks.provenance import Reading
from workbench.tracks.screening import screen
from workbench.tracks.screening.deployments import outside_deployment
from workbench.tracks.screening.marks import marked
from workbench.tracks.screening.path import ENOUGH_FIXES
from workbench.tracks.screening.reasons import CODES, REASONS
from workbench.tracks.suspects import describe_suspects, doubt_table
from workbench.tracks.tracks import Tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike
from workbench.utils.projections import is_centred


def read_tracks(
    source: PathLike | Sequence[PathLike] | pd.DataFrame,
    *,
    crs: Any = None,
    timezone: str | datetime.tzinfo | None = None,
    dayfirst: bool | None = None,
    time_format: str | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    keep_suspect: bool = False,
    deployments: Any = None,
    sheet: str | None = None,
    layer: str | None = None,
) -> Tracks:
    """Read collar files as they came, and set aside the fixes that are not a living animal's.

    Parameters
    ----------
    source : path, list of paths or pandas.DataFrame
        A file, several files, a folder, or a DataFrame or GeoDataFrame.
    crs : str, optional
        The CRS of x and y, such as "EPSG:26911", or "metres" for a plane that is nowhere on Earth.
    timezone : str, optional
        The zone of times that name none, such as "America/Edmonton" or "-07:00". UTC unless given.
    dayfirst : bool, optional
        The order of dates such as 09.12.2015, where nothing in the file gives it.
    time_format : str, optional
        How times are written, such as "%d/%m/%Y %H:%M".
    columns : mapping, optional
        The column for any of "id", "time", "date", "lon", "lat", "x" and "y".
    sep, encoding : str, optional
        A text file's separator and encoding.
    keep_suspect : bool, default False
        Whether to keep every fix that screening would set aside.
    deployments : mapping, pair or pandas.DataFrame, optional
        When each collar was on its animal, as in ``{"YL93": ("2004-05-01", None)}``.
    sheet, layer : str, optional
        Which to read, if several hold positions.

    Returns
    -------
    Tracks
        Its ``summary()`` says what was assumed, and ``reading.suspect`` lists what was set aside.
    """
    table = read_fixes(
        source,
        crs=crs,
        timezone=timezone,
        dayfirst=dayfirst,
        time_format=time_format,
        columns=columns,
        sep=sep,
        encoding=encoding,
        sheet=sheet,
        layer=layer,
    )
    try:
        codes = np.zeros(len(table.animal), np.int8)
        if deployments is not None:
            zone = parse_zone(timezone)
            outside = outside_deployment(deployments, table.animal, table.ids, table.time, zone, table.notes)
            codes[outside] = CODES["outside_deployment"]
        return saved.restored(_screened(table, codes, keep_suspect))
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {table.source or 'the table'}. {error}") from error.__cause__


def _screened(table: FixTable, codes: np.ndarray, keep_suspect: bool) -> Tracks:
    """`codes` has the reasons that the user gave, and gains the others."""
    simulated = saved.are_simulated(table.others)  # if so, their leaps and rests are their own
    settled = simulated | saved.are_screened(table.others, table.animal)
    given = codes == 0
    for reason, applies in marked(table.others, table.animal).items():
        codes[applies & ~settled & (codes == 0)] = CODES[reason]
    _require_some(table, codes, given if keep_suspect else codes == 0)

    rows = np.flatnonzero(codes == 0 if (codes == 0).any() else given)
    crs = projection.true_crs(table, rows)
    points = projection.points(table, rows, crs)
    seconds = picked(table.time, rows).view(np.int64) / 1e6
    animal, by_fix = picked(table.animal, rows), np.ascontiguousarray(points.T)
    verdicts = screen(animal, seconds, by_fix, table.dates_only, picked(settled, rows))
    found = np.flatnonzero(verdicts.codes)
    codes[rows[found]] = np.where(codes[rows[found]], codes[rows[found]], verdicts.codes[found])

    kept = given if keep_suspect else codes == 0
    if not keep_suspect:
        _require_one_animal_each(table, codes)
    if is_centred(crs) or kept.sum() > len(rows):  # it may be only what was set aside that fits no plane
        rows = np.flatnonzero(kept)
        crs = projection.true_crs(table, rows)
        points = projection.projected(table, rows, crs)
    still_kept = picked(kept, rows)
    fixes = _fixes(table, np.flatnonzero(kept), points if still_kept.all() else points.compress(still_kept, axis=1))
    suspect = _suspects(table, np.flatnonzero(codes), codes, crs)
    notes = ["These tracks are simulated."] * simulated + table.notes + _on_dates(table)
    animals = _stationary_since(table, codes)
    if keep_suspect:
        by_user = suspect["reason"] == "outside_deployment"
        notes += describe_suspects(suspect[~by_user], "Kept as asked")
        suspect = suspect[by_user].reset_index(drop=True)
    reading = Reading(table.source, table.columns, table.dropped, tuple(notes), simulated=simulated, files=table.files)
    if not simulated:
        reading = dataclasses.replace(reading, screened=bool(settled.all()) or not keep_suspect)
    reading = reading.revised(suspect, doubt_table(verdicts.doubts, table.ids))
    return Tracks(fixes, crs, None if simulated else animals, reading)


def _require_some(table: FixTable, codes: np.ndarray, kept: np.ndarray) -> None:
    if not kept.any():
        counts = table.dropped | {reason: int((codes == code).sum()) for reason, code in CODES.items()}
        listed = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
        raise WorkbenchError(f"No row is a usable fix: {listed}.")


def _require_one_animal_each(table: FixTable, codes: np.ndarray) -> None:
    """Two animals whose fixes come moments apart under one id would each make the other's look wild."""
    fixes = np.diff(np.searchsorted(table.animal, np.arange(len(table.ids) + 1)))
    wild = np.bincount(table.animal[codes == CODES["spike"]], minlength=len(fixes))
    if (several := (wild > MAX_CLASHES * fixes) & (wild > ENOUGH_FIXES)).any():
        raise WorkbenchError(
            f"Many fixes of {table.ids[several.argmax()]!r} are far from the ones around them, so it seems to be "
            'several animals. Name their column with columns={"id": ...}, or give keep_suspect=True if it is one.'
        )


def _fixes(table: FixTable, rows: np.ndarray, xy: np.ndarray) -> pd.DataFrame:
    """These rows of the table, with the columns of `Tracks.fixes`."""
    ids, time = table.ids.take(picked(table.animal, rows)), pd.DatetimeIndex(picked(table.time, rows), tz="UTC")
    own = pd.DataFrame({"id": ids, "time": time, "x": xy[0], "y": xy[1]}, copy=False)
    others = table.others if len(rows) == len(table.others) else table.others.take(rows).reset_index(drop=True)
    return pd.concat([own, others.rename(columns={"reason": "reason_in_file"})], axis="columns")


def _suspects(table: FixTable, rows: np.ndarray, codes: np.ndarray, crs: Any) -> pd.DataFrame:
    reasons = pd.Index(list(REASONS)).take(codes[rows] - 1)
    return _fixes(table, rows, projection.projected(table, rows, crs)).assign(reason=reasons)


def _stationary_since(table: FixTable, codes: np.ndarray) -> pd.DataFrame:
    """By animal, the time of the fix at which its collar came to lie still for good."""
    still = np.flatnonzero(codes == CODES["stationary"])
    first = still[np.diff(table.animal[still], prepend=-1) != 0]
    last = np.maximum(first - 1, np.searchsorted(table.animal, table.animal[first]))
    since = pd.DatetimeIndex(table.time[last], tz="UTC")
    return pd.DataFrame({"stationary_since": since}, table.ids[table.animal[last]])


def _on_dates(table: FixTable) -> list[str]:
    """A note, if fixes with no time of day share a date."""
    if not table.dates_only:
        return []
    repeats = np.count_nonzero((table.time[1:] == table.time[:-1]) & (np.diff(table.animal) == 0))
    note = (
        f"The dates have no time of day, and {repeats:,} repeat within an animal. All were kept, in the file's "
        "order, which may not be the order in which they were taken. Steps use the first of each date."
    )
    return [note] if repeats else []
