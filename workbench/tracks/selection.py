"""Checking the animals, dates and fixes that a user asks for."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd

from workbench.utils.errors import WorkbenchError
from workbench.utils.units import moment, several


def known_ids(ids: Any, known: pd.Index) -> pd.Index:
    """Pick the `known` ids that are asked for, and refuse any other. 4049 is "4049" in a file."""
    names, wanted = known.astype(str), several(ids)
    if unknown := [animal for animal in wanted if str(animal) not in names]:
        raise WorkbenchError(f"There is no animal {unknown[0]!r}. The first ids are {known[:5].tolist()}.")
    return known[names.isin([str(animal) for animal in wanted])]


def period(start: Any, end: Any) -> tuple[np.datetime64, np.datetime64]:
    """Give the first and last moments of a period in UTC. Either may be None, to leave it open."""
    first, last = moment(start, "start", None, end=False), moment(end, "end", None, end=True)
    if last < first:
        raise WorkbenchError(f"end, {end!r}, is before start, {start!r}.")
    return first, last


def overlaps(starts: pd.Series, ends: pd.Series, first: np.datetime64, last: np.datetime64) -> np.ndarray:
    """Tell whether each span of time has a moment from `first` to `last`."""
    starts, ends = (times.dt.tz_convert(None).to_numpy("M8[us]") for times in (starts, ends))
    return np.asarray((ends >= first) & (starts <= last))


def fix_mask(keep: Any, count: int) -> np.ndarray:
    """Turn the argument `keep` into True or False for each of `count` fixes, and refuse anything else."""
    with contextlib.suppress(TypeError, ValueError):
        values = np.asarray(keep)
        if values.shape == (count,) and values.dtype.kind in "biufO":
            return values.astype(bool, copy=False)
    raise WorkbenchError(f"keep must be True or False for each of the {count:,} fixes.")
