"""The table that every kind of source becomes, before its columns are recognised."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from workbench.io.columns import ChosenColumns

PLAIN_METRES = "metres"  # as a CRS: a plane that is nowhere on Earth
WGS84 = "EPSG:4326"
SEGMENT = "track_seg_id"  # a column that changes wherever the file says that a track is broken


@dataclass(frozen=True)
class Options:
    """The arguments of `read_fixes`, once they are checked."""

    chosen: ChosenColumns
    crs: Any = None
    zone: datetime.tzinfo | None = None
    dayfirst: bool | None = None
    time_format: str | None = None
    sep: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    layer: str | None = None


@dataclass
class Table:
    """One file's rows, and what else the file says about them."""

    rows: pd.DataFrame
    points: np.ndarray | None = None  # [x or y, row], from a geometry
    crs: Any = None  # the geometry's
    id_column: str | None = None  # if the format says which it is
    units: dict[str, str] = field(default_factory=dict)  # from a row under the header
    cut_short: int = 0  # 1 if the file ends in the middle of a row, which is not among `rows`
    notes: list[str] = field(default_factory=list)

    def label(self, column: str) -> str:
        """Give all that the file says about a column, in lower case."""
        return f"{column} {self.units.get(column, '')}".lower()

    def filled(self, columns: Iterable[str]) -> list[str]:
        """Leave out the columns that are blank throughout."""
        return [column for column in columns if self.rows[column].notna().any()]

    @property
    def is_saved(self) -> bool:
        """Whether it begins as `Tracks.save` writes, so that its first two columns need no guess."""
        return list(self.rows)[:2] == ["id", "time"]


def picked(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Give `values[..., rows]`, without a copy in the usual case of every row in its own order."""
    whole = len(rows) == values.shape[-1] and (rows[1:] > rows[:-1]).all()
    return values if whole else values.take(rows, axis=-1)


def in_order(rows: np.ndarray, animal: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Sort rows by animal, then time, then place in the file. Sorting times is slow, and seldom needed."""
    rows = rows[np.argsort(picked(animal, rows), kind="stable")]
    animal, times = picked(animal, rows), picked(times, rows).view(np.int64)
    backwards = (times[1:] < times[:-1]) & (animal[1:] == animal[:-1])
    return rows[np.lexsort((times, animal))] if backwards.any() else rows


def trimmed(values: pd.Series) -> pd.Series:
    """Give values as trimmed text, with blanks missing."""
    text = values.astype("string[pyarrow]").str.strip()
    return text.mask((text == "").fillna(False))


def sample_of(values: pd.Series) -> pd.Series:
    """Give up to 50 values that are not missing, from throughout a column."""
    sample = values.iloc[:: len(values) // 50 + 1].dropna()
    return sample if len(sample) > 10 else values.dropna().iloc[:50]
