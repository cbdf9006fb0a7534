"""The times at which encounters are worked out."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.spaceuse.durations import finite_seconds
from workbench.spaceuse.interpolation import InterpolatedTrack
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, in_words, seconds

MAX_VALUES = 50_000_000  # in a table of times and pairs
USUAL_VALUES = 5_000_000  # in such a table, if the times are not given
DAY = 86_400


def _time_span(herd: Sequence[InterpolatedTrack]) -> tuple[float, float]:
    return min(track.animal.times[0] for track in herd), max(track.animal.times[-1] for track in herd)


def _check_size(herd: Sequence[InterpolatedTrack], rows: float, remedy: str) -> None:
    values = rows * math.comb(len(herd), 2)
    if values > MAX_VALUES:
        raise WorkbenchError(
            f"That is {values:,.0f} values, past the limit of {MAX_VALUES:,}. Select fewer animals, or {remedy}."
        )


def _regular_times(herd: Sequence[InterpolatedTrack], every: Duration, name: str) -> np.ndarray:
    """Give evenly spaced times, counted from the first midnight and beginning at or just before the first fix."""
    start, end = _time_span(herd)
    step = seconds(every, name)
    if step == math.inf:
        return np.array([start])
    start -= start % DAY % step
    _check_size(herd, (end - start) / step, f"raise {name} from {in_words(step)}")
    return start + step * np.arange((end - start) // step + 1)


def _parsed_times(times: Any) -> np.ndarray:
    single = isinstance(times, str | datetime.date | np.datetime64)
    try:
        given = pd.Index([times] if single else times)
        parsed = None if pd.api.types.is_numeric_dtype(given) else pd.to_datetime(given, utc=True, format="ISO8601")
    except (TypeError, ValueError):
        parsed = None
    if parsed is None or parsed.hasnans:
        raise WorkbenchError(f'times must be dates and times such as "2004-06-01 07:00", in UTC, not {times!r}.')
    return parsed.as_unit("us").asi8 / 1e6


def moments_at(herd: Sequence[InterpolatedTrack], times: Any, every: Duration | None) -> np.ndarray:
    """Give the moments asked for, in seconds. The default is four to an interval, or fewer for a huge table."""
    if times is not None:
        if every is not None:
            raise WorkbenchError("Give times or every, not both.")
        moments = _parsed_times(times)
        _check_size(herd, len(moments), "give fewer times")
        return moments
    if every is not None:
        return _regular_times(herd, finite_seconds(every, "every"), "every")
    start, end = _time_span(herd)
    intervals = [track.animal.interval for track in herd]
    fix_counts = [len(track.animal.times) for track in herd]
    quarter = np.quantile(intervals, 0.5, weights=fix_counts, method="inverted_cdf") / 4
    quarters = int((end - start) / quarter * math.comb(len(herd), 2) // USUAL_VALUES) + 1
    if quarters % 2 == 0:  # with an odd number, the moments still fall all along the steps
        quarters += 1
    return _regular_times(herd, float(quarter) * quarters, "every")


def periods_of(herd: Sequence[InterpolatedTrack], period: Duration | None) -> np.ndarray:
    """Give the time at which each period begins, in seconds. With no `period` there is one."""
    return _regular_times(herd, math.inf if period is None else period, "period")


def integration_points(
    starts: np.ndarray, spans: np.ndarray, pieces: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose times at which to integrate over spans that are each cut into so many `pieces`.

    Returns each time's span, the time itself, and the seconds that it stands for. The times crowd towards the ends
    of a span, where a bridge changes fastest.
    """
    pieces = pieces.astype(int)
    span = np.arange(len(spans)).repeat(pieces)
    place = np.arange(len(span)) - (np.cumsum(pieces) - pieces)[span]
    before, middle, after = ((1 - np.cos(np.pi * (place + part) / pieces[span])) / 2 for part in (0, 0.5, 1))
    return span, starts[span] + spans[span] * middle, spans[span] * (after - before)
