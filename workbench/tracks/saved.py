"""What saved tracks keep besides their fixes. It is in columns, which any format holds and any program can read."""

import dataclasses
import math

import numpy as np
import pandas as pd

from workbench.tracks.screening import screen
from workbench.tracks.screening.marks import marked
from workbench.tracks.tracks import SPANS, Tracks

INTERVAL, SIMULATED, SCREENED, OF_ANIMAL = "tracks.interval", "tracks.simulated", "tracks.screened", "tracks.animal."
STATIONARY = "stationary_since"


def _would_lose_fixes(tracks: Tracks) -> bool:
    """Whether screening again would undo what the user restored, or take a den at the end of a part for a death."""
    if any(applies.any() for applies in marked(tracks.fixes, tracks.animal).values()):
        return True
    return bool(screen(tracks.animal, tracks.seconds, tracks.points, dates_only=False).codes.any())


def flattened(tracks: Tracks) -> pd.DataFrame:
    """The fixes, with those columns."""
    animals = tracks.animals.drop(columns=SPANS).add_prefix(OF_ANIMAL)
    if not tracks.reading.screened or animals.get(OF_ANIMAL + STATIONARY, pd.Series()).isna().all():
        animals = animals.drop(columns=OF_ANIMAL + STATIONARY, errors="ignore")  # the reader finds it afresh
    columns = dict(animals.take(tracks.animal).set_axis(tracks.fixes.index).items())
    whole = {INTERVAL: tracks.interval, SIMULATED: int(tracks.reading.simulated)}
    whole[SCREENED] = int(tracks.reading.screened and _would_lose_fixes(tracks))
    return tracks.fixes.assign(**columns, **{name: value for name, value in whole.items() if value})


def _throughout(rows: pd.DataFrame, column: str) -> float | None:
    """None unless every row has the same number, as when files of two kinds were joined."""
    values = pd.to_numeric(rows[column], errors="coerce").unique() if column in rows else []
    return float(values[0]) if len(values) == 1 and values[0] > 0 else None


def are_simulated(rows: pd.DataFrame) -> bool:
    return bool(_throughout(rows, SIMULATED))


def are_screened(rows: pd.DataFrame, animal: np.ndarray) -> np.ndarray:
    """Tell, for each row, whether all its animal's were saved as screened, so that what the user restored stays."""
    if SCREENED not in rows:
        return np.zeros(len(rows), bool)
    return (np.bincount(animal, pd.to_numeric(rows[SCREENED], errors="coerce") != 1) == 0)[animal]


def restored(tracks: Tracks) -> Tracks:
    """From tracks as they were read. A column that no longer fits them stays with the fixes."""
    fixes, reading = tracks.fixes, tracks.reading
    if not any(name.startswith("tracks.") for name in fixes):
        return tracks
    by_animal = fixes[[name for name in fixes if name.startswith(OF_ANIMAL)]].groupby(tracks.animal)
    own = by_animal.first().loc[:, (by_animal.nunique() <= 1).all()].set_axis(tracks.animals.index)
    if (interval := _throughout(fixes, INTERVAL)) and interval < math.inf:
        slots = pd.to_datetime(fixes.get("slot", pd.Series([None])), utc=True, format="ISO8601", errors="coerce")
        if slots.notna().all():
            fixes = fixes.assign(slot=slots.dt.as_unit("us"))
        else:
            note = (
                "These tracks were sampled, but the times in 'slot' have been changed. To mend that, sample them again."
            )
            interval, reading = None, dataclasses.replace(reading, notes=(*reading.notes, note))
    used = [*own, *[INTERVAL] * bool(interval), *[SIMULATED] * reading.simulated, SCREENED]
    animals = tracks.animals.assign(**{name.removeprefix(OF_ANIMAL): values for name, values in own.items()})
    if OF_ANIMAL + STATIONARY in own:
        since = pd.to_datetime(animals[STATIONARY], utc=True, format="ISO8601", errors="coerce")
        animals[STATIONARY] = since.dt.as_unit("us")
    if reading.suspect is not None:
        reading = dataclasses.replace(reading, suspect=reading.suspect.drop(columns=used, errors="ignore"))
    return Tracks(fixes.drop(columns=used, errors="ignore"), tracks.crs, animals, reading, interval)
