"""From anyone's collar file to Tracks, accounting for every row."""

import datetime
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.files import PathLike, existing_file
from workbench.proj import is_centred
from workbench.tracks import screening
from workbench.tracks.animals import read_ids, require_told_apart
from workbench.tracks.columns import Chosen, checked_choice, require_chosen
from workbench.tracks.labels import flagged, outside_deployment
from workbench.tracks.positions import read_positions
from workbench.tracks.saved import are_simulated, restored
from workbench.tracks.screening import Fixes
from workbench.tracks.sources import from_file, from_frame
from workbench.tracks.table import Table, picked, unique_names
from workbench.tracks.times import parse_zone, read_times
from workbench.tracks.tracks import Reading, Tracks

OWN_COLUMNS = ("id", "time", "x", "y")


def read_tracks(
    source: PathLike | pd.DataFrame,
    *,
    crs: Any = None,
    timezone: str | datetime.tzinfo | None = None,
    dayfirst: bool | None = None,
    columns: Mapping[str, Any] | None = None,
    keep_suspect: bool = False,
    deployments: Any = None,
    sheet: str | None = None,
    layer: str | None = None,
) -> Tracks:
    """Read delimited text (also gzipped), xlsx, GPX, a shapefile, GeoPackage, Parquet or a (Geo)DataFrame.

    `crs`, `timezone`, `dayfirst`, `columns`, `sheet` and `layer` settle what the file leaves open. `columns` maps
    any of id, time, date, lon, lat, x and y to a column. `deployments` is like {"YL93": ("2004-05-01", None)}.
    `keep_suspect` keeps spikes and repeated times. The result's `summary()` says what was assumed and dropped.
    """
    chosen, zone = checked_choice(columns), parse_zone(timezone)
    if dayfirst not in (None, True, False):
        raise WorkbenchError(f"dayfirst must be True or False, not {dayfirst!r}.")
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise WorkbenchError(f"Tracks are read from a file's path or a DataFrame, not a {type(source).__name__}.")
    path = None if isinstance(source, pd.DataFrame) else existing_file(source)
    name = path.name if path else ""
    try:
        table = from_file(path, chosen, sheet, layer) if path else from_frame(source)
        return _understood(table, name, chosen, crs, zone, dayfirst, keep_suspect, deployments)
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name or 'the table'}. {error}") from error.__cause__


def _understood(
    table: Table,
    name: str,
    chosen: Chosen,
    crs: Any,
    zone: datetime.tzinfo | None,
    dayfirst: bool | None,
    keep_suspect: bool,
    deployments: Any,
) -> Tracks:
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
    reasons |= {"no_id": animal < 0} | flagged(table.rows, animal)
    if deployments is not None:
        reasons["outside_deployment"] = outside_deployment(deployments, animal, ids, times.utc, zone, table.notes)
    rows, dropped = _usable(reasons, table.cut_short)
    rows = _in_order(rows, animal, times.utc)
    metric = positions.true_crs(rows)
    seconds = picked(times.utc, rows).view(np.int64) / 1e6
    every = Fixes(rows, picked(animal, rows), seconds, positions.points(rows, metric))

    repeated = screening.repeats(every)
    if "id" not in chosen and not times.dates_only and repeated.sum() > 1:
        require_told_apart(every, ids, id_column, table)
    simulated = are_simulated(table.rows)  # if so, its leaps and rests are its own
    sound, spikes = _without_spikes(every.without(repeated), 0 if simulated or times.dates_only else 3)
    kept = every if keep_suspect or times.dates_only else sound
    if kept is not every:
        dropped |= {"repeated_time": int(repeated.sum()), "spike": len(spikes)}
    table.notes += _screening_notes(int(repeated.sum()), ids[animal[spikes]], keep_suspect, times.dates_only)

    xy = kept.points
    if is_centred(metric):
        metric = positions.true_crs(kept.rows)  # it may have been only the spikes that fitted no plane
        xy = positions.projected(kept.rows, metric)
    used = ({"id": id_column} if id_column else {}) | times.columns | positions.columns
    others = table.rows.drop(columns=[*used.values(), *positions.redundant], errors="ignore")
    others.columns = unique_names(f"{column}_in_file" if column in OWN_COLUMNS else column for column in others)

    def frame(rows: np.ndarray, xy: np.ndarray) -> pd.DataFrame:
        own = ids.take(picked(animal, rows)), pd.DatetimeIndex(picked(times.utc, rows), tz="UTC"), *xy
        first = pd.DataFrame(dict(zip(OWN_COLUMNS, own, strict=True)), copy=False)
        return pd.concat([first, others.take(rows).reset_index(drop=True)], axis="columns")

    counts = {reason: count for reason, count in dropped.items() if count}
    if simulated:
        notes = ("These tracks are simulated.", *table.notes)
        return restored(
            Tracks(frame(kept.rows, xy), metric, reading=Reading(name, used, counts, notes, simulated=True))
        )
    still = sound.rows[screening.stationary_endings(sound)]
    since = pd.Series(pd.DatetimeIndex(times.utc[still], tz="UTC"), ids[animal[still]], name="stationary_since")
    leaps = sound.rows[screening.leaps(sound.steps)]
    table.notes += _deployment_notes(since, pd.Series(times.utc[leaps], ids[animal[leaps]]))
    spikes = spikes[:0] if keep_suspect else spikes
    suspect = frame(spikes, positions.projected(spikes, metric))
    reading = Reading(name, used, counts, tuple(table.notes), suspect)
    return restored(Tracks(frame(kept.rows, xy), metric, since.to_frame(), reading))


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


def _without_spikes(fixes: Fixes, rounds: int) -> tuple[Fixes, np.ndarray]:
    """Also the spikes' rows. One spike can hide another, so it looks again. A date alone gives no speed."""
    rows = fixes.rows[:0]
    for _ in range(rounds):
        if not (found := screening.spikes(fixes)).any():
            break
        rows, fixes = np.r_[rows, fixes.rows[found]], fixes.without(found)
    return fixes, rows


def _screening_notes(repeats: int, spiked: pd.Index, kept: bool, dates_only: bool) -> list[str]:
    notes, fate = [], "kept" if kept else "set aside (keep_suspect=True keeps them)"
    if repeats and dates_only:
        notes.append(
            f"The dates have no time of day, and {repeats:,} repeat within an animal. All were kept, in the file's "
            "order, which may not be the order in which they were taken."
        )
    elif repeats:
        notes.append(f"Fixes that repeat an animal's time were {fate}: {repeats:,}.")
    if len(spiked):
        counts = spiked.value_counts()
        whose = ", ".join(f"{count:,} of {one}" for one, count in counts.iloc[:8].items()) + ", …" * (len(counts) > 8)
        notes.append(f"Out-and-back spikes, too fast for the animal, were {fate}: {whose}.")
    return notes


def _deployment_notes(stationary: pd.Series, leaps: pd.Series) -> list[str]:
    def dated(times: pd.Series) -> str:
        return ", ".join(f"{one} ({time:%Y-%m-%d})" for one, time in times.iloc[:8].items()) + ", …" * (len(times) > 8)

    advice = "The fixes were kept. To leave them out, give deployments=."
    still = f"A stationary ending, as of a dropped collar or a death, begins for {dated(stationary)}. {advice}"
    moved = f"A leap of over 100 km, as of a collar tested or carried elsewhere, ends for {dated(leaps)}. {advice}"
    return [note for note, times in ((still, stationary), (moved, leaps)) if len(times)]
