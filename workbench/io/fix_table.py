"""What reading gives: every row that has an animal, a time and a position."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.utils.projections import pyproj


@dataclass
class FixTable:
    """Fixes in order of animal, then time, then place in the file. None has been screened."""

    source: str  # the file's name
    animal: np.ndarray  # each fix's place in `ids`
    ids: pd.Index  # sorted
    time: np.ndarray  # datetime64[us], in UTC
    dates_only: bool  # the times have no time of day
    xy: np.ndarray  # [x or y, fix], in `crs`
    lon_lat: np.ndarray | None  # the same in WGS 84, if there is a CRS
    crs: pyproj.CRS | None
    preferred_crs: list[pyproj.CRS]  # for the tracks, if true to scale
    others: pd.DataFrame  # the file's other columns, a row for each fix, indexed from 0
    columns: dict[str, str]  # the file's column for each role
    dropped: dict[str, int]  # rows that are no fix, by reason
    notes: list[str]  # each assumption made, as a sentence
    files: tuple[Path, ...] = ()  # that were read
