"""Checking the lengths and durations that users pass."""

import datetime
import math
import re
from numbers import Real

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError

Duration = float | str | datetime.timedelta | np.timedelta64


def seconds(duration: Duration, name: str, zero: bool = False) -> float:
    """From a number of seconds, a timedelta, or text with a unit such as "3h"."""
    try:
        if isinstance(duration, Real) and not isinstance(duration, bool | np.timedelta64):
            value = float(duration)
        elif not isinstance(duration, str):
            value = pd.Timedelta(duration).total_seconds()
        elif re.search("[a-z:]", duration.lower()):
            spelt = re.sub(r"(?<![a-zA-Z])(d|H)\b", lambda unit: unit[0].swapcase(), duration)  # as pandas wants them
            value = pd.Timedelta(spelt).total_seconds()
        else:
            value = math.nan  # pandas would take "3" for nanoseconds
    except (TypeError, ValueError):
        value = math.nan
    if not (value > 0 or (zero and value == 0)):
        raise WorkbenchError(f'{name} must be a duration such as "3h", "1D" or a number of seconds, not {duration!r}.')
    return value


def metres(length: object, name: str, zero: bool = False) -> float:
    if (
        isinstance(length, bool)
        or not isinstance(length, Real)
        or not (0 < float(length) < math.inf or (zero and length == 0))
    ):
        raise WorkbenchError(f"{name} must be a positive number of metres, not {length!r}.")
    return float(length)


def in_words(duration: float) -> str:
    """Seconds, in the largest unit that leaves at least one."""
    unit, size = next(((u, s) for u, s in (("d", 86_400), ("h", 3600), ("min", 60)) if duration >= s), ("s", 1))
    return f"{duration / size:.6g} {unit}"
