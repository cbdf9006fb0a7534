"""From anyone's collar file to screened Tracks."""

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.files import PathLike
from workbench.io import read_fixes
from workbench.io.times import parse_zone
from workbench.proj import is_centred
from workbench.tracks import projection, screening
from workbench.tracks.labels import flagged, outside_deployment
from workbench.tracks.saved import are_simulated, restored
from workbench.tracks.screening import Fixes
from workbench.tracks.tracks import Reading, Tracks


def read_tracks(
    source: PathLike | pd.DataFrame,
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
    """Read a collar file, and screen its fixes."""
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
    name, animal, ids, used, dropped = table.source, table.animal, table.ids, table.columns, table.dropped
    reasons, gone = flagged(table.others, animal), np.zeros(len(animal), bool)
    if deployments is not None:
        zone = parse_zone(timezone)
        reasons["outside_deployment"] = outside_deployment(deployments, animal, ids, table.time, zone, table.notes)
    for reason, marked in reasons.items():
        dropped[reason] = int((marked & ~gone).sum())
        gone |= marked
    if gone.all():
        counts = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
        raise WorkbenchError(f"No row is a usable fix: {counts}.")
    rows = np.flatnonzero(~gone)
    metric = projection.true_crs(table, rows)
    every = Fixes(rows, animal[rows], table.time[rows].view(np.int64) / 1e6, projection.points(table, rows, metric))

    repeated = screening.repeats(every)
    simulated = are_simulated(table.others)  # if so, its leaps and rests are its own
    sound, spikes = _without_spikes(every.without(repeated), 0 if simulated or table.dates_only else 3)
    kept = every if keep_suspect or table.dates_only else sound
    if kept is not every:
        dropped |= {"repeated_time": int(repeated.sum()), "spike": len(spikes)}
    table.notes += _screening_notes(int(repeated.sum()), ids[animal[spikes]], keep_suspect, table.dates_only)

    xy = kept.points
    if is_centred(metric):
        metric = projection.true_crs(table, kept.rows)  # it may have been only the spikes that fitted no plane
        xy = projection.projected(table, kept.rows, metric)

    def frame(rows: np.ndarray, xy: np.ndarray) -> pd.DataFrame:
        own = {"id": ids.take(animal[rows]), "time": pd.DatetimeIndex(table.time[rows], tz="UTC")}
        first = pd.DataFrame(own | {"x": xy[0], "y": xy[1]}, copy=False)
        return pd.concat([first, table.others.take(rows).reset_index(drop=True)], axis="columns")

    left_out = {reason: count for reason, count in dropped.items() if count}
    if simulated:
        notes = ("These tracks are simulated.", *table.notes)
        return restored(
            Tracks(frame(kept.rows, xy), metric, reading=Reading(name, used, left_out, notes, simulated=True))
        )
    still = sound.rows[screening.stationary_endings(sound)]
    since = pd.Series(pd.DatetimeIndex(table.time[still], tz="UTC"), ids[animal[still]], name="stationary_since")
    leaps = sound.rows[screening.leaps(sound.steps)]
    table.notes += _deployment_notes(since, pd.Series(table.time[leaps], ids[animal[leaps]]))
    spikes = spikes[:0] if keep_suspect else spikes
    suspect = frame(spikes, projection.projected(table, spikes, metric))
    reading = Reading(name, used, left_out, tuple(table.notes), suspect)
    return restored(Tracks(frame(kept.rows, xy), metric, since.to_frame(), reading))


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
