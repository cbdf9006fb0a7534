"""What saved tracks keep besides their fixes. It is in columns, which any format holds and any program can read."""

import dataclasses
import math

import numpy as np
import pandas as pd

from workbench.tracks.provenance import Reading
from workbench.tracks.screening import screen
from workbench.tracks.screening.marks import marked
from workbench.tracks.track_data import SPAN_COLUMNS, TrackData

PREFIX = "tracks."
INTERVAL = "tracks.interval"
SIMULATED = "tracks.simulated"
SCREENED = "tracks.screened"
ANIMAL_PREFIX = "tracks.animal."
STATIONARY = "stationary_since"


def _would_lose_fixes(tracks: TrackData) -> bool:
    """Whether screening again would undo what the user restored, or take a den at the end of a part for a death."""
    if any(applies.any() for applies in marked(tracks.fixes, tracks.animal).values()):
        return True
    return bool(screen(tracks.animal, tracks.seconds, tracks.points, dates_only=False).codes.any())


def table_to_save(tracks: TrackData) -> pd.DataFrame:
    """Give the fixes, with a column for each thing that is known of their animals or of the tracks as a whole."""
    animals = tracks.animals.drop(columns=SPAN_COLUMNS).add_prefix(ANIMAL_PREFIX)
    if not tracks.reading.screened or animals.get(ANIMAL_PREFIX + STATIONARY, pd.Series()).isna().all():
        animals = animals.drop(columns=ANIMAL_PREFIX + STATIONARY, errors="ignore")  # the reader finds it afresh
    columns = dict(animals.take(tracks.animal).set_axis(tracks.fixes.index).items())
    if tracks.interval:
        columns[INTERVAL] = tracks.interval
    if tracks.reading.simulated:
        columns[SIMULATED] = 1
    if tracks.reading.screened and _would_lose_fixes(tracks):
        columns[SCREENED] = 1
    return tracks.fixes.assign(**columns)


def _constant_value(rows: pd.DataFrame, column: str) -> float | None:
    """Give the positive number that every row has. Files of two kinds that were joined have none."""
    values = pd.to_numeric(rows[column], errors="coerce").unique() if column in rows else []
    return float(values[0]) if len(values) == 1 and values[0] > 0 else None


def are_simulated(rows: pd.DataFrame) -> bool:
    """Tell whether all the rows of a file were saved from simulated tracks."""
    return bool(_constant_value(rows, SIMULATED))


def are_screened(rows: pd.DataFrame, animal: np.ndarray) -> np.ndarray:
    """Tell, for each row, whether all its animal's were saved as screened, so that what the user restored stays."""
    if SCREENED not in rows:
        return np.zeros(len(rows), bool)
    return (np.bincount(animal, pd.to_numeric(rows[SCREENED], errors="coerce") != 1) == 0)[animal]


def has_saved_columns(fixes: pd.DataFrame) -> bool:
    """Tell whether fixes have any of the columns that `table_to_save` adds."""
    return any(name.startswith(PREFIX) for name in fixes)


def unpack_saved_columns(tracks: TrackData) -> tuple[pd.DataFrame, pd.DataFrame, Reading, float | None]:
    """Undo `table_to_save`. A column that no longer fits the tracks stays with the fixes.

    Parameters
    ----------
    tracks : TrackData
        The tracks as they were read, with the saved columns among their fixes.

    Returns
    -------
    fixes, animals, reading, interval
        The arguments of `Tracks` that have these names.
    """
    fixes, reading = tracks.fixes, tracks.reading
    by_animal = fixes[[name for name in fixes if name.startswith(ANIMAL_PREFIX)]].groupby(tracks.animal)
    of_animals = by_animal.first().loc[:, (by_animal.nunique() <= 1).all()].set_axis(tracks.animals.index)
    animals = tracks.animals.assign(**{name.removeprefix(ANIMAL_PREFIX): values for name, values in of_animals.items()})
    if ANIMAL_PREFIX + STATIONARY in of_animals:
        since = pd.to_datetime(animals[STATIONARY], utc=True, format="ISO8601", errors="coerce")
        animals[STATIONARY] = since.dt.as_unit("us")

    interval = _constant_value(fixes, INTERVAL)
    if interval and interval < math.inf:
        slots = pd.to_datetime(fixes.get("slot", pd.Series([None])), utc=True, format="ISO8601", errors="coerce")
        if slots.notna().all():
            fixes = fixes.assign(slot=slots.dt.as_unit("us"))
        else:
            note = (
                "These tracks were sampled, but the times in 'slot' have been changed. To mend that, sample them again."
            )
            interval = None
            reading = dataclasses.replace(reading, notes=(*reading.notes, note))

    unpacked = [*of_animals, SCREENED]
    if interval:
        unpacked.append(INTERVAL)
    if reading.simulated:
        unpacked.append(SIMULATED)
    if reading.suspect is not None:
        reading = dataclasses.replace(reading, suspect=reading.suspect.drop(columns=unpacked, errors="ignore"))
    return fixes.drop(columns=unpacked, errors="ignore"), animals, reading, interval
