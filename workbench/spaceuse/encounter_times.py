"""The times at which encounters are worked out."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.spaceuse.interpolation import Whereabouts
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, in_words, seconds

MAX_VALUES, USUAL_VALUES = 50_000_000, 5_000_000  # in a table of times and pairs, if asked for and if not
DAY = 86_400


def _span(herd: Sequence[Whereabouts]) -> tuple[float, float]:
    return min(one.animal.times[0] for one in herd), max(one.animal.times[-1] for one in herd)


def _check_size(herd: Sequence[Whereabouts], rows: float, remedy: str) -> None:
    if (values := rows * math.comb(len(herd), 2)) > MAX_VALUES:
        raise WorkbenchError(
            f"That is {values:,.0f} values, past the limit of {MAX_VALUES:,}. Select fewer animals, or {remedy}."
        )


def _regular(herd: Sequence[Whereabouts], every: Duration, name: str) -> np.ndarray:
    """Give evenly spaced times, counted from the first midnight and beginning at or just before the first fix."""
    (start, end), step = _span(herd), seconds(every, name)
    if step == math.inf:
        return np.array([start])
    start -= start % DAY % step
    _check_size(herd, (end - start) / step, f"raise {name} from {in_words(step)}")
    return start + step * np.arange((end - start) // step + 1)


def _parsed(times: Any) -> np.ndarray:
    single = isinstance(times, str | datetime.date | np.datetime64)
    try:
        given = pd.Index([times] if single else times)
        parsed = None if pd.api.types.is_numeric_dtype(given) else pd.to_datetime(given, utc=True, format="ISO8601")
    except (TypeError, ValueError):
        parsed = None
    if parsed is None or parsed.hasnans:
        raise WorkbenchError(f'times must be dates and times such as "2004-06-01 07:00", in UTC, not {times!r}.')
    return parsed.as_unit("us").asi8 / 1e6


def moments_at(herd: Sequence[Whereabouts], times: Any, every: Duration | None) -> np.ndarray:
    """Give the moments asked for, in seconds. The default is four to an interval, or fewer for a huge table."""
    if times is not None:
        if every is not None:
            raise WorkbenchError("Give times or every, not both.")
        _check_size(herd, len(moments := _parsed(times)), "give fewer times")
        return moments
    if every is None:
        (start, end), intervals = _span(herd), [one.animal.interval for one in herd]
        fine = np.quantile(intervals, 0.5, weights=[len(one.animal.times) for one in herd], method="inverted_cdf") / 4
        # An odd number of quarters, so that the moments still fall all along the steps.
        every = float(fine) * (int((end - start) / fine * math.comb(len(herd), 2) // USUAL_VALUES) + 1 | 1)
    return _regular(herd, every, "every")


def periods_of(herd: Sequence[Whereabouts], period: Duration | None) -> np.ndarray:
    """Give the time at which each period begins, in seconds. With no `period` there is one."""
    return _regular(herd, math.inf if period is None else period, "period")


def through(starts: np.ndarray, spans: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose times at which to integrate over spans that are each cut into so many `pieces`.

    Returns each time's span, the time itself, and the seconds that it stands for. The times crowd towards the ends
    of a span, where a bridge changes fastest.
    """
    pieces = pieces.astype(int)
    span = np.arange(len(spans)).repeat(pieces)
    place = np.arange(len(span)) - (np.cumsum(pieces) - pieces)[span]
    before, middle, after = ((1 - np.cos(np.pi * (place + part) / pieces[span])) / 2 for part in (0, 0.5, 1))
    return span, starts[span] + spans[span] * middle, spans[span] * (after - before)
