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
REACHED = "reached"
WITHIN_SPREAD = "within the spread of runs"
NOT_REACHED = "not reached"
VERDICTS = REACHED, WITHIN_SPREAD, NOT_REACHED  # from best to worst


class Target(NamedTuple):
    """What one scenario is calibrated to.

    `table` has a row for each pattern. The target runs from `low` to `high`, and a match from `least` to `most`.
    `error` is the target's standard deviation, on the scale of `stabilise_variance`.
    """

    table: pd.DataFrame
    days: int  # of the simulated tracks, that are compared with it
    notes: tuple[str, ...]


def stabilise_variance(pattern: str, values: Any) -> np.ndarray:
    """Put a pattern's values on a scale where runs differ by about as much at any level."""
    values = np.asarray(values, float)
    if pattern in SHARES:
        return np.arcsin(np.sqrt(values.clip(0, 1)))
    return np.log(values.clip(1e-2))


def first_days(tracks: Tracks, days: int) -> Tracks:
    """Return each animal's daily positions, up to so many days after its first."""
    daily = paths.daily(tracks)
    elapsed = daily.seconds - daily.seconds[daily.starts[daily.animal]]
    return daily.where(elapsed < (days + 0.5) * 86_400)


def _measure_target(tracks: Tracks, days: int) -> tuple[pd.DataFrame, int, list[str]]:
    """Return patterns, the days to compare and notes. Some patterns grow with time, so both sides need equal days."""
    patterns = paths.pattern_intervals(tracks)
    if math.isnan(patterns["value"]["displacement_mean"]):
        raise WorkbenchError("The target has no animal with positions on two days in a row.")
    last_days = [distances.last_valid_index() for _, distances in paths.net_displacement(tracks).items()]
    span = int(np.median(last_days))
    notes = []
    if span > days:
        patterns.loc[GROW_WITH_TIME] = paths.pattern_intervals(first_days(tracks, days)).loc[GROW_WITH_TIME]
        notes.append(f"The target's {', '.join(GROW_WITH_TIME)} are those of its first {days} days, the season's.")
    elif span < days:
        notes.append(f"The target's animals were followed for {span} days, so the model's first {span} are measured.")
    if missing := patterns.index[patterns["value"].isna()].tolist():
        notes.append(f"The target's tracks give no {' or '.join(missing)}.")
    return patterns.dropna(subset="value"), max(1, min(span, days)), notes


def _as_range(pattern: str, value: Any) -> tuple[float, float]:
    ends = tuple(value) if isinstance(value, tuple | list) else (value, value)
    if len(ends) == 2 and all(isinstance(end, Real) and not isinstance(end, bool) for end in ends):
        low = max(ends[0], 0)
        high = min(ends[1], 1 if pattern in SHARES else math.inf)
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


def _checked_tolerances(tolerances: Mapping[str, float] | None) -> dict[str, float]:
    given = {} if tolerances is None else _by_pattern(tolerances, "tolerances")
    for pattern, size in given.items():
        if not (isinstance(size, Real) and 0 < float(size) < math.inf):
            raise WorkbenchError(f"The tolerance of {pattern} must be a positive number, not {size!r}.")
    return TOLERANCES | given


def _target_row(pattern: str, value: Any, tolerance: float, interval: np.ndarray) -> tuple[float, ...]:
    """Make a row of a target's table. `interval` is the 95% interval of a measured value, or NaN."""
    low, high = _as_range(pattern, value)
    # The tolerance counts as two standard deviations, beside the luck of which animals were followed.
    if pattern in SHARES:
        slack = tolerance
        tolerance_sd = np.ptp(stabilise_variance(pattern, [low - tolerance, low + tolerance])) / 4
    else:
        slack = tolerance * low
        tolerance_sd = math.log1p(tolerance) / 2
    sampling_sd = np.nan_to_num(np.ptp(stabilise_variance(pattern, interval)) / 4)
    if low == high:
        least, most = _as_range(pattern, (np.fmin(low - slack, interval[0]), np.fmax(high + slack, interval[1])))
    else:  # a range is its own tolerance
        least, most = low, high
    return low, high, math.hypot(tolerance_sd, sampling_sd), least, most


def as_target(target: Any, days: int, tolerances: Mapping[str, float] | None = None) -> Target:
    """Make a target, for a season of so many days, from any of the things that `calibrate` takes as one."""
    tolerances = _checked_tolerances(tolerances)
    notes: list[str] = []
    measured = pd.DataFrame(columns=["value_low", "value_high"], dtype=float)
    if isinstance(target, Run):
        target = target.tracks()
    if isinstance(target, Tracks):
        measured, days, notes = _measure_target(target, days)
        target = measured["value"]
    elif isinstance(target, str):
        if target not in PAPER:
            raise WorkbenchError(
                f"There is no target {target!r}. The paper's landscapes are {', '.join(PAPER)}. "
                "For a file, use wb.read_tracks."
            )
        target = PAPER[target]
        if days != PAPER_DAYS:
            notes.append(f"The paper's patterns are of {PAPER_DAYS} days, and this season has {days}.")
    intervals = measured.reindex(list(PATTERNS))[["value_low", "value_high"]]
    rows = {
        pattern: _target_row(pattern, value, tolerances[pattern], intervals.loc[pattern].to_numpy())
        for pattern, value in _by_pattern(target, "The target").items()
        if not (isinstance(value, float) and math.isnan(value))  # as `patterns` leaves one that it cannot give
    }
    if not rows:
        raise WorkbenchError("The target has no pattern.")
    columns = ["low", "high", "error", "least", "most"]
    return Target(pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("pattern"), days, tuple(notes))


def _verdict(
    pattern: str, confirming: pd.Series, least: float, most: float, refining: pd.Series, residuals: pd.Series
) -> str:
    """Judge one pattern. A target may itself be one run, so it is out of reach only beyond the spread of runs."""
    if confirming.count() <= len(confirming) / 2:  # most had too few survivors to give the pattern
        return NOT_REACHED
    if least <= confirming.median() <= most:
        return REACHED
    values = stabilise_variance(pattern, confirming.dropna())
    low, high = stabilise_variance(pattern, [least, most])
    prediction_margin = margin(values.std(ddof=1), len(values)) * math.sqrt(len(values) + 1)
    # Now and then elk evolve quite another way of moving. A few runs miss it, but the search has many.
    observed_range = stabilise_variance(pattern, [refining.min(), refining.max()])
    unusual = (values.mean() + residuals).clip(*observed_range).dropna()
    spread = [values.mean() - prediction_margin, values.mean() + prediction_margin, *unusual]
    return WITHIN_SPREAD if min(spread) <= high and low <= max(spread) else NOT_REACHED


def fit_table(
    confirming: pd.DataFrame, target: pd.DataFrame, refining: pd.DataFrame, residuals: pd.DataFrame
) -> pd.DataFrame:
    """Compare runs at the best values with the target, pattern by pattern.

    Parameters
    ----------
    confirming : pandas.DataFrame
        The patterns of runs at the best values, with a column for each row of `target`.
    target : pandas.DataFrame
        The targets' tables, indexed by scenario and pattern.
    refining, residuals : pandas.DataFrame
        The patterns of the search's full runs at other values, and their `full_run_residuals`.

    Returns
    -------
    pandas.DataFrame
        The columns of `Calibration.fit`, indexed by scenario and pattern.
    """
    median = confirming.median()
    fit = target.drop(columns="error").rename(columns={"low": "target_low", "high": "target_high"})
    return fit.assign(
        model=median,
        model_min=confirming.min(),
        model_max=confirming.max(),
        error=median - median.clip(target["low"], target["high"]),
        verdict=[
            _verdict(key[1], confirming[key], row["least"], row["most"], refining[key], residuals[key])
            for key, row in target.iterrows()
        ],
    ).rename_axis(["scenario", "pattern"])
