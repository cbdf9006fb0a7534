"""Reading collar files into screened tracks."""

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
    """Read collar files as they came from the vendor, and set aside the fixes that are not a living animal's.

    The columns, the form of the dates and the CRS are recognised from each file. What a file leaves open is refused,
    with a message that names the argument that settles it.

    Parameters
    ----------
    source : str, pathlib.AnimalPath, list of paths or pandas.DataFrame
        A file, several files, a folder, or a DataFrame or GeoDataFrame. Files may be delimited text, Excel, GPX, KML,
        GeoJSON, shapefile, GeoPackage, Parquet or zip.
    crs : str, int or pyproj.CRS, optional
        The CRS of positions that name none, such as "EPSG:26911" or "EPSG:4326", or "metres" for a plane that is
        nowhere on Earth. By default, longitude and latitude are WGS 84, and x and y are metres on such a plane.
    timezone : str or datetime.tzinfo, optional
        The zone of times that name none, such as "America/Edmonton" or "-07:00". The default is UTC.
    dayfirst : bool, optional
        Whether 09.12.2015 is in December. By default the dates or their header must show their order.
    time_format : str, optional
        How times are written, in the codes of ``strftime``, such as "%d/%m/%Y %H:%M". If the date and the time are in
        two columns, give the date's format first. By default the usual forms are recognised.
    columns : dict, optional
        The column for any of "id", "time", "date", "lon", "lat", "x" and "y", as in ``{"id": "NAME"}``. With
        ``{"id": None}``, each file is one animal. By default columns are recognised by their names.
    sep : str, optional
        The character between a text file's columns. By default it may be a comma, semicolon, tab, bar or space.
    encoding : str, optional
        A text file's encoding, such as "cp1250". By default it may be UTF-8, UTF-16 with a byte-order mark, or
        Windows-1252.
    keep_suspect : bool, default False
        Whether to keep every fix that screening would set aside.
    deployments : dict, tuple or pandas.DataFrame, optional
        When each collar was on its animal. Give ``{"YL93": ("2004-05-01", None)}``, one (start, end) pair for all
        animals, or a DataFrame with `id`, `start` and `end` (or Movebank's `animal-id`, `deploy-on-date` and
        `deploy-off-date`), which may also name animals that are not in the files. The times are in `timezone`. An end
        date includes that day, and a datetime at midnight counts as a date. Fixes outside these periods are set aside
        even with `keep_suspect`, and those within them are screened as usual. By default no dates are imposed.
    sheet : str, optional
        The sheet of a workbook to read. It is needed only if several hold positions.
    layer : str, optional
        The layer of a GeoPackage or GPX file to read. It is needed only if several hold positions.

    Returns
    -------
    Tracks
        The fixes, in UTC and in metres. ``summary()`` says what was assumed, and ``reading.suspect`` lists the fixes
        that were set aside.

    Examples
    --------
    >>> with open("collars.csv", "w") as file:
    ...     print("Animal,Time,Longitude,Latitude", file=file)
    ...     print("YL93,2004-05-13 07:00,-115.5031,51.7012", file=file)
    ...     print("YL93,2004-05-13 09:00,-115.4987,51.7044", file=file)
    >>> elk = wb.read_tracks("collars.csv", timezone="America/Edmonton")
    >>> elk.fixes["time"].dt.hour.tolist(), elk.crs.to_epsg()
    ([13, 15], 32611)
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
        tracks = _screened(table, codes, keep_suspect)
        if not saved.has_saved_columns(tracks.fixes):
            return tracks
        fixes, animals, reading, interval = saved.unpack_saved_columns(tracks)
        return Tracks(fixes, tracks.crs, animals, reading, interval)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {table.source or 'the table'}. {error}") from error.__cause__


def _screened(table: FixTable, codes: np.ndarray, keep_suspect: bool) -> Tracks:
    """Screen a table into tracks. `codes` has the reasons that the user gave, and gains the others."""
    simulated = saved.are_simulated(table.others)  # if so, their leaps and rests are their own
    exempt = simulated | saved.are_screened(table.others, table.animal)
    deployed = codes == 0
    for reason, applies in marked(table.others, table.animal).items():
        codes[applies & ~exempt & (codes == 0)] = CODES[reason]
    _require_some(table, codes, deployed if keep_suspect else codes == 0)

    rows = np.flatnonzero(codes == 0 if (codes == 0).any() else deployed)
    crs = projection.true_crs(table, rows)
    points = projection.points(table, rows, crs)
    seconds = picked(table.time, rows).view(np.int64) / 1e6
    screening = screen(
        picked(table.animal, rows), seconds, np.ascontiguousarray(points.T), table.dates_only, picked(exempt, rows)
    )
    flagged = np.flatnonzero(screening.codes)
    codes[rows[flagged]] = np.where(codes[rows[flagged]], codes[rows[flagged]], screening.codes[flagged])

    kept = deployed if keep_suspect else codes == 0
    if not keep_suspect:
        _require_one_animal_each(table, codes)
    if is_centred(crs) or kept.sum() > len(rows):  # it may be only what was set aside that fits no plane
        rows = np.flatnonzero(kept)
        crs = projection.true_crs(table, rows)
        points = projection.projected(table, rows, crs)
    still_kept = picked(kept, rows)
    fixes = _fixes(table, np.flatnonzero(kept), points if still_kept.all() else points.compress(still_kept, axis=1))
    suspect = _suspects(table, np.flatnonzero(codes), codes, crs)
    notes = table.notes + _repeated_dates_note(table)
    if simulated:
        notes.insert(0, "These tracks are simulated.")
    animals = _stationary_since(table, codes)
    if keep_suspect:
        by_user = suspect["reason"] == "outside_deployment"
        notes += describe_suspects(suspect[~by_user], "Kept as asked")
        suspect = suspect[by_user].reset_index(drop=True)
    reading = Reading(table.source, table.columns, table.dropped, tuple(notes), simulated=simulated, files=table.files)
    if not simulated:
        reading = dataclasses.replace(reading, screened=bool(exempt.all()) or not keep_suspect)
    reading = reading._with_suspects(suspect, doubt_table(screening.doubts, table.ids))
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
    """Give these rows of the table, with the columns of `Tracks.fixes`."""
    ids = table.ids.take(picked(table.animal, rows))
    time = pd.DatetimeIndex(picked(table.time, rows), tz="UTC")
    standard = pd.DataFrame({"id": ids, "time": time, "x": xy[0], "y": xy[1]}, copy=False)
    others = table.others if len(rows) == len(table.others) else table.others.take(rows).reset_index(drop=True)
    return pd.concat([standard, others.rename(columns={"reason": "reason_in_file"})], axis="columns")


def _suspects(table: FixTable, rows: np.ndarray, codes: np.ndarray, crs: Any) -> pd.DataFrame:
    reasons = pd.Index(list(REASONS)).take(codes[rows] - 1)
    return _fixes(table, rows, projection.projected(table, rows, crs)).assign(reason=reasons)


def _stationary_since(table: FixTable, codes: np.ndarray) -> pd.DataFrame:
    """Give, by animal, the time of the fix at which its collar came to lie still for good."""
    still = np.flatnonzero(codes == CODES["stationary"])
    first = still[np.diff(table.animal[still], prepend=-1) != 0]
    last = np.maximum(first - 1, np.searchsorted(table.animal, table.animal[first]))
    since = pd.DatetimeIndex(table.time[last], tz="UTC")
    return pd.DataFrame({"stationary_since": since}, table.ids[table.animal[last]])


def _repeated_dates_note(table: FixTable) -> list[str]:
    """Give a note if fixes with no time of day share a date."""
    if not table.dates_only:
        return []
    repeats = np.count_nonzero((table.time[1:] == table.time[:-1]) & (np.diff(table.animal) == 0))
    note = (
        f"The dates have no time of day, and {repeats:,} repeat within an animal. All were kept, in the file's "
        "order, which may not be the order in which they were taken. Steps use the first of each date."
    )
    return [note] if repeats else []
