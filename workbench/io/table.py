"""What every kind of source becomes before it is understood."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
HEAD_ROWS = 200  # searched for the header
PLAIN_METRES = "metres"  # as a CRS: a plane that is nowhere on Earth


@dataclass
class Table:
    rows: pd.DataFrame
    points: np.ndarray | None = None  # [x or y, row], from a geometry
    crs: Any = None  # the geometry's
    units: dict[str, str] = field(default_factory=dict)  # from a row under the header
    cut_short: int = 0  # 1 if the file ends in the middle of a row, which is not among `rows`
    notes: list[str] = field(default_factory=list)

    def label(self, column: str) -> str:
        """All that the file says about a column."""
        return f"{column} {self.units.get(column, '')}".lower()

    def filled(self, columns: Iterable[str]) -> list[str]:
        return [column for column in columns if self.rows[column].notna().any()]


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise WorkbenchError(f"It is past the limit of {limit:,} {unit}. Split it by animal or by year.")


def picked(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[..., rows]`, without a copy in the usual case of every row in its own order."""
    whole = len(rows) == values.shape[-1] and (rows[1:] > rows[:-1]).all()
    return values if whole else values.take(rows, axis=-1)


def unique_names(cells: Iterable[object]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column_{place}"
        while name in names:
            name = f"{name}_{place}"
        names[name] = None
    return list(names)


def unit_rows(below_header: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """Units and rules under a header. Even a failed fix has a date, so these are the rows with no number."""
    return list(
        itertools.takewhile(lambda row: not any(re.match(r"\W*\d|.*\d{4}", str(cell)) for cell in row), below_header),
    )


def units_of(names: list[str], rows: list[Sequence[object]]) -> dict[str, str]:
    return {name: str(unit) for name, unit in zip(names, rows[0] if rows else (), strict=False)}


def trimmed(values: pd.Series) -> pd.Series:
    """Trimmed, with blanks missing."""
    text = values.astype("string[pyarrow]").str.strip()
    return text.mask((text == "").fillna(False))
