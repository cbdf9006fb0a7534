"""What saved tracks keep besides their fixes. It is in columns, which any format holds and any program can read."""

import math
from typing import Self

import numpy as np
import pandas as pd

from workbench.tracks.tracks import SPANS, Tracks

INTERVAL = "tracks.interval"  # in seconds; 0 if they were not sampled. Only `save` writes it
OF_ANIMAL = "animal."


def flattened(tracks: Tracks) -> pd.DataFrame:
    """The fixes, each with what is known of its animal."""
    animals = tracks.animals.drop(columns=SPANS).dropna(axis="columns", how="all").add_prefix(OF_ANIMAL)
    columns = dict(animals.take(tracks.animal).set_axis(tracks.fixes.index).items())
    return tracks.fixes.assign(**columns, **{INTERVAL: float(tracks.interval or 0)})


class Saved:
    """Those columns, taken out of a file's rows."""

    def __init__(self, interval: float, animals: pd.DataFrame) -> None:
        self.interval, self.animals = interval, animals

    @classmethod
    def among(cls, rows: pd.DataFrame) -> Self | None:
        """None unless all the rows were saved alike: fixes that were pasted in are screened like any others."""
        intervals = pd.to_numeric(rows[INTERVAL], errors="coerce").unique() if INTERVAL in rows else []
        if len(intervals) != 1 or not intervals[0] >= 0:
            return None
        return cls(float(intervals[0]), rows[[name for name in rows if name.startswith(OF_ANIMAL)]])

    @property
    def columns(self) -> list[str]:
        return [INTERVAL, *self.animals]

    def restored(self, tracks: Tracks, rows: np.ndarray) -> Tracks:
        """`rows` has each fix's row of the file."""
        animals = self.animals.take(rows[tracks.starts[:-1]]).set_axis(tracks.animals.index)
        animals = _with_times(animals.rename(columns=lambda name: name.removeprefix(OF_ANIMAL)), "stationary_since")
        fixes = _with_times(tracks.fixes, "slot")
        whole = self.interval == math.inf or ("slot" in fixes and fixes["slot"].notna().all())
        return Tracks(fixes, tracks.crs, animals, tracks.reading, self.interval if whole and self.interval else None)


def _with_times(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if name not in table:
        return table
    return table.assign(
        **{name: pd.to_datetime(table[name], utc=True, format="ISO8601", errors="coerce").dt.as_unit("us")}
    )
