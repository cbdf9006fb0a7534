"""The patterns that a calibration aims at, and how near counts as a match."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench import paths
from workbench.experiments.paper_patterns import PAPER
from workbench.paths.daily_patterns import PATTERNS
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.intervals import margin

SHARES = ("turns_forward", "turns_back", "returns")
# For a share, a difference. For the others, a part of the target.
TOLERANCES = dict.fromkeys(PATTERNS, 0.35) | dict.fromkeys(SHARES, 0.12) | {"displacement_mean": 0.25}
GROW_WITH_TIME = ["returns", "weibull_shape", "msd_growth"]
PAPER_DAYS = 150
VERDICTS = REACHED, WITHIN_SPREAD, NOT_REACHED = "reached", "within the spread of runs", "not reached"


class Target(NamedTuple):
    """`table` is by pattern: the target runs `low` to `high`, with an `error`, and a match `least` to `most`."""

    table: pd.DataFrame
    days: int  # of the simulated tracks, that are compared with it
    notes: tuple[str, ...]


def evened(pattern: str, values: Any) -> np.ndarray:
    """On a scale where runs differ by about as much at any level."""
    values = np.asarray(values, float)
    return np.arcsin(np.sqrt(values.clip(0, 1))) if pattern in SHARES else np.log(values.clip(1e-2))


def first_days(tracks: Tracks, days: int) -> Tracks:
    daily = paths.daily(tracks)
    return daily.where(daily.seconds - daily.seconds[daily.starts[daily.animal]] < (days + 0.5) * 86_400)


def _measured(tracks: Tracks, days: int) -> tuple[pd.DataFrame, int, list[str]]:
    """Returns and spread grow with the time watched, so both sides are measured over the same days."""
    found, watched = paths.pattern_intervals(tracks), paths.net_displacement(tracks).notna()
    if math.isnan(found["value"]["displacement_mean"]):
        raise WorkbenchError("The target has no animal with positions on two days in a row.")
    span, notes = int(np.median([column[column].index.max() for _, column in watched.items()])), []
    if span > days:
        found.loc[GROW_WITH_TIME] = paths.pattern_intervals(first_days(tracks, days)).loc[GROW_WITH_TIME]
        notes.append(f"The target's {', '.join(GROW_WITH_TIME)} are those of its first {days} days, the season's.")
    elif span < days:
        notes.append(f"The target's animals were followed for {span} days, so the model's first {span} are measured.")
    if missing := found.index[found["value"].isna()].tolist():
        notes.append(f"The target's tracks give no {' or '.join(missing)}.")
    return found.dropna(subset="value"), max(1, min(span, days)), notes


def _ends(pattern: str, value: Any) -> tuple[float, float]:
    ends = tuple(value) if isinstance(value, tuple | list) else (value, value)
    if len(ends) == 2 and all(isinstance(end, Real) and not isinstance(end, bool) for end in ends):
        low, high = max(ends[0], 0), min(ends[1], 1 if pattern in SHARES else math.inf)
        if low <= high and low < math.inf:
            return float(low), float(high)
    kind = "a share from 0 to 1" if pattern in SHARES else "a positive number"
    raise WorkbenchError(f"The target's {pattern} must be {kind}, or a range as (low, high), not {value!r}.")


def _by_pattern(values: Any, name: str) -> dict[str, Any]:
    if not isinstance(values, Mapping | pd.Series):
        raise WorkbenchError(f'{name} must be by pattern, as in {{"displacement_mean": ...}}, not {values!r}.')
    if unknown := [pattern for pattern in dict(values) if pattern not in PATTERNS]:
        raise WorkbenchError(f"{name} names {unknown[0]!r}. The patterns are {', '.join(PATTERNS)}.")
    return dict(values)


def _aim(pattern: str, value: Any, tolerance: float, interval: np.ndarray) -> tuple[float, ...]:
    """A row of a target's table. `interval` is the 95% interval of a measured value, or NaN."""
    low, high = least, most = _ends(pattern, value)
    if pattern in SHARES:
        slack, allowance = tolerance, np.ptp(evened(pattern, [low - tolerance, low + tolerance])) / 4
    else:
        slack, allowance = tolerance * low, math.log1p(tolerance) / 2
    if low == high:  # a range is its own tolerance
        least, most = _ends(pattern, (np.fmin(low - slack, interval[0]), np.fmax(high + slack, interval[1])))
    # The tolerance counts as two standard deviations, beside the luck of which animals were followed.
    return low, high, math.hypot(allowance, np.nan_to_num(np.ptp(evened(pattern, interval)) / 4)), least, most


def as_target(target: Any, days: int, tolerances: Mapping[str, float] | None = None) -> Target:
    """From a landscape of the paper by name, tracks, a run, or values and ranges by pattern."""
    tolerances, notes = TOLERANCES | _by_pattern(tolerances or {}, "tolerances"), list[str]()
    if wrong := [
        name for name, size in tolerances.items() if not (isinstance(size, Real) and 0 < float(size) < math.inf)
    ]:
        raise WorkbenchError(f"The tolerance of {wrong[0]} must be a positive number, not {tolerances[wrong[0]]!r}.")
    measured = pd.DataFrame(columns=["value_low", "value_high"], dtype=float)
    if isinstance(target, Run | Tracks):
        measured, days, notes = _measured(target.tracks() if isinstance(target, Run) else target, days)
        target = measured["value"]
    elif isinstance(target, str):
        if target not in PAPER:
            raise WorkbenchError(f"The paper's landscapes are {', '.join(PAPER)}. For a file, use wb.read_tracks.")
        target = PAPER[target]
        if days != PAPER_DAYS:
            notes.append(f"The paper's patterns are of {PAPER_DAYS} days, and this season has {days}.")
    intervals = measured.reindex(list(PATTERNS))[["value_low", "value_high"]]
    rows = {
        pattern: _aim(pattern, value, tolerances[pattern], intervals.loc[pattern].to_numpy())
        for pattern, value in _by_pattern(target, "The target").items()
        if not (isinstance(value, float) and math.isnan(value))  # as `patterns` leaves one that it cannot give
    }
    if not rows:
        raise WorkbenchError("The target has no pattern.")
    columns = ["low", "high", "error", "least", "most"]
    return Target(pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("pattern"), days, tuple(notes))


def _verdict(pattern: str, runs: pd.Series, least: float, most: float, made: pd.Series, departures: pd.Series) -> str:
    """Runs differ, and a target may itself be one run. It is out of reach only beyond their spread."""
    if runs.count() <= len(runs) / 2:  # most had too few survivors to give the pattern
        return NOT_REACHED
    if least <= runs.median() <= most:
        return REACHED
    values, (low, high) = evened(pattern, runs.dropna()), evened(pattern, [least, most])
    reach = margin(values.std(ddof=1), len(values)) * math.sqrt(len(values) + 1)
    # Now and then elk evolve quite another way of moving. A few runs miss it, but the search has many.
    seen = evened(pattern, [made.min(), made.max()])
    strays = (values.mean() + departures).clip(*seen).dropna()
    spread = [values.mean() - reach, values.mean() + reach, *strays]
    return WITHIN_SPREAD if min(spread) <= high and low <= max(spread) else NOT_REACHED


def absolute_fit(
    found: pd.DataFrame, target: pd.DataFrame, made: pd.DataFrame, departures: pd.DataFrame
) -> pd.DataFrame:
    """Of runs at one point, with a column for each of the target's rows: a scenario and a pattern.

    `made` and `departures` are of the search's full runs, at other points.
    """
    model = found.median()
    fit = target.drop(columns="error").rename(columns={"low": "target_low", "high": "target_high"})
    return fit.assign(
        model=model,
        model_min=found.min(),
        model_max=found.max(),
        error=model - model.clip(target["low"], target["high"]),
        verdict=[
            _verdict(key[1], found[key], row["least"], row["most"], made[key], departures[key])
            for key, row in target.iterrows()
        ],
    ).rename_axis(["scenario", "pattern"])
