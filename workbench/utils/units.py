"""Checking the lengths and durations that users pass."""

import contextlib
import datetime
import math
import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from workbench.utils.errors import WorkbenchError, number

SHORTEST, LONGEST = 1e-9, 1e12  # m, for any length that is given: their squares and powers then stay finite
Duration = float | str | datetime.timedelta | np.timedelta64


def seconds(duration: Duration, name: str, zero: bool = False) -> float:
    """Convert a duration to seconds, and refuse anything that is not a positive duration.

    Parameters
    ----------
    duration : float, str or timedelta
        A number of seconds, a timedelta, or text with a unit such as "3h".
    name : str
        The argument's name, for the message.
    zero : bool, default False
        Whether a duration of zero is allowed.

    Returns
    -------
    float
        Seconds. They may be infinite.
    """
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
        raise WorkbenchError(
            f'{name} must be a duration such as "3h", "1D" or a number of seconds, not {duration!r:.60}.'
        )
    return value


def metres(length: object, name: str, zero: bool = False) -> float:
    """Return the length called `name` as a float, and refuse it unless it is positive, or `zero` is allowed."""
    if (
        isinstance(length, bool)
        or not isinstance(length, Real)
        or not (0 < float(length) < math.inf or (zero and length == 0))
    ):
        raise WorkbenchError(f"{name} must be a positive number of metres, not {length!r:.60}.")
    return number(length, name, SHORTEST, LONGEST) if length else 0.0


def several(values: Any) -> list[Any]:
    """Turn an argument that takes one value, or any number of them, into a list."""
    values = values.tolist() if isinstance(values, np.ndarray) and not values.ndim else values
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def numbers(values: Any, name: str) -> np.ndarray:
    """Convert the argument called `name` to an array of floats, of any shape. Dates and durations are refused."""
    with contextlib.suppress(TypeError, ValueError):
        if (given := np.asarray(values)).dtype.kind in "iufO":
            return given.astype(float, copy=False)
    raise WorkbenchError(f"{name} must be numbers, not {values!r:.60}.")


def rectangle(edges: Any, name: str) -> tuple[float, float, float, float]:
    """Check the argument called `name`, and return it as (west, south, east, north)."""
    given = several(edges)
    finite = [float(edge) for edge in given if isinstance(edge, Real) and math.isfinite(edge)]
    if not len(finite) == len(given) == 4 or not (finite[0] < finite[2] and finite[1] < finite[3]):
        raise WorkbenchError(f"{name} must be (west, south, east, north), not {edges!r:.60}.")
    return finite[0], finite[1], finite[2], finite[3]


def moment(value: Any, name: str, zone: datetime.tzinfo | None, end: bool) -> np.datetime64:
    """Convert the start or the end of a period to a time in UTC.

    Parameters
    ----------
    value : str, datetime or None
        A date or a time. With None, the period is open on that side.
    name : str
        The argument's name, for the message.
    zone : datetime.tzinfo or None
        The zone of a value that names none. None is UTC.
    end : bool
        Whether this is the end, at which a date includes its whole day.

    Returns
    -------
    numpy.datetime64
        In microseconds.
    """
    if pd.isna(value) is True:
        return np.datetime64("9999" if end else "0001", "us")
    try:
        if not re.match(r"\d{4}-\d\d-\d\d", str(value)):
            raise ValueError(value)
        time = pd.Timestamp(value)
    except ValueError as error:
        raise WorkbenchError(
            f'{name} needs dates like "2004-05-01" or "2004-05-01 07:00", not {value!r:.60}.'
        ) from error
    is_date = ":" not in value if isinstance(value, str) else time == time.normalize()  # as pandas holds dates
    if end and is_date:  # the whole of that day
        time = time + pd.DateOffset(days=1) - pd.Timedelta(microseconds=1)
    time = time if time.tz else time.tz_localize(zone or "UTC", ambiguous=not end, nonexistent="shift_forward")
    return time.tz_convert(None).as_unit("us").to_datetime64()


def in_words(duration: float) -> str:
    """Write a number of seconds in the largest unit that leaves at least one, such as "1.5 h"."""
    for unit, size in ("d", 86_400), ("h", 3600), ("min", 60):
        if duration >= size:
            return f"{duration / size:.6g} {unit}"
    return f"{duration:.6g} s"
