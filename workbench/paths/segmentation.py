"""Intensive and extensive phases, from where the residence time changes along a path."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from workbench.paths.residence import residence_time, tracked_seconds
from workbench.paths.steps_and_turns import STILL, steps
from workbench.tracks import Tracks
from workbench.tracks.resampling import rows_at_one_interval
from workbench.utils.errors import number
from workbench.utils.units import Duration, metres, seconds

MODES = ["intensive", "extensive"]
NO_MODE = -1  # pandas' code for a missing category
DEFAULT_RADIUS = 2  # mean moves
DEFAULT_ABSENCE = 3  # usual lags between fixes
FEWEST_STEPS = 20  # steps
# Neighbours share a fix and its error, so they are alike even within one mode. Over the longer run of lags, a daily
# rhythm of rest and activity cancels out, where over the shorter it can hide the modes.
LAGS = range(2, 6), range(2, 26)
MIN_CONTRAST = 2  # the least ratio between the two modes' residence times
MIN_GAIN = 4.0  # that a change point must bring, on log residence times scaled to a variance of one
BLOCK = 2000  # fixes searched at once, which keeps the cost linear


def phases(
    tracks: Tracks, radius: float | None = None, max_absence: Duration | None = None, significance: float = 0.01
) -> pd.DataFrame:
    """Split each track into intensive and extensive phases, where the residence time changes along the path.

    Parameters
    ----------
    tracks : Tracks
        Any tracks. If they have not been sampled, they are first brought to their `usual_interval`, and each fix in
        between takes the mode of the one before.
    radius : float, optional
        The radius of the circle for residence time, in metres, and so the scale of a patch. By default it is twice the
        mean of all the animals' non-zero steps.
    max_absence : duration, optional
        The longest excursion from the circle that does not end a stay, in seconds or as text such as "2h". By default
        it is three times the median duration of a step.
    significance : float, default 0.01
        About the share of animals with only one mode that are split by mistake. A value of 1 skips that test.

    Returns
    -------
    pandas.DataFrame
        A row for each fix, with its `id`, `time`, `residence_time` (s), `phase` (counted from 1 in each animal) and
        `mode`, which is "intensive" or "extensive". An animal that does not show two modes has one phase, and its mode
        is missing. The table's `attrs` hold the `radius`, `max_absence`, `significance` and `interval` that were used.

    References
    ----------
    Barraquand and Benhamou (2008). Animal movements in heterogeneous landscapes: identifying profitable places and
    homogeneous movement bouts. Ecology 89, 3336–3348.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> modes = wb.paths.phases(walk, radius=50)
    >>> sorted(modes["mode"].dropna().unique())
    ['extensive', 'intensive']
    """
    significance = number(significance, "significance", 1e-12, 1)
    resampled, rows = rows_at_one_interval(tracks)
    table = _phases(resampled, radius, max_absence, significance)
    table.attrs["interval"] = resampled.interval
    if len(rows) == len(tracks.fixes):
        return table
    before = np.searchsorted(rows, np.arange(len(tracks.fixes)), "right") - 1
    return table.take(before).set_axis(tracks.fixes.index).assign(time=tracks.fixes["time"])


def _phases(tracks: Tracks, radius: float | None, max_absence: Duration | None, significance: float) -> pd.DataFrame:
    moves = steps(tracks).query("duration > 0")
    lengths = moves["length"][moves["length"] >= STILL]
    lag = float(moves["duration"].median()) if len(moves) else 1.0
    if radius is None:
        radius = DEFAULT_RADIUS * lengths.mean() if len(lengths) else 1
    if max_absence is None:
        max_absence = DEFAULT_ABSENCE * lag
    radius = metres(radius, "radius")
    max_absence = seconds(max_absence, "max_absence", zero=True)
    residence = _residence(tracks, radius, max_absence)

    speed = (moves["length"] / moves["duration"]).to_numpy()
    cosine = np.cos(moves["turn"].to_numpy())
    first_steps = np.searchsorted(moves.index, tracks.starts)
    critical_z = -ndtri(significance / 2 / len(LAGS))
    mode = np.full(len(residence), NO_MODE)
    for start, end, first, last in zip(
        tracks.starts[:-1], tracks.starts[1:], first_steps[:-1], first_steps[1:], strict=True
    ):
        if last - first < FEWEST_STEPS:
            continue
        if significance == 1 or max(_persistence(speed[first:last]), _persistence(cosine[first:last])) > critical_z:
            mode[start:end] = _classify(np.log(np.maximum(residence[start:end], lag / 100)))

    # A leap right across the circle, seen or in a gap, lands in another patch.
    changed_patch = (np.linalg.norm(np.diff(tracks.points, axis=0), axis=1) > 2 * radius) & (mode[1:] == 0)
    run = np.zeros(len(mode), int)
    run[1:] = ((np.diff(mode) != 0) | changed_patch).cumsum()
    table = tracks.fixes[["id", "time"]].assign(
        residence_time=residence,
        phase=run - run[tracks.starts[tracks.animal]] + 1,
        mode=pd.Categorical.from_codes(mode, MODES),
    )
    table.attrs = {"radius": radius, "max_absence": max_absence, "significance": significance}
    return table


def _residence(tracks: Tracks, radius: float, max_absence: float) -> np.ndarray:
    """A stay that the record cuts short would be missing, so each path is given a distant fix at either end."""
    if tracks.fixes.empty:
        return np.empty(0)
    clock = tracked_seconds(tracks).copy()
    clock -= clock[tracks.starts[tracks.animal]]
    ends = np.array([tracks.starts[:-1], tracks.starts[1:] - 1]).T.ravel()
    rows = np.sort(np.append(np.arange(len(clock)), ends), kind="stable")
    added = np.zeros(len(rows), bool)
    copies_before = np.arange(len(ends))
    is_last = copies_before % 2  # the added copy comes before a first fix, and after a last one
    added[ends + copies_before + is_last] = True
    time = pd.to_datetime((clock[rows] * 1e6).round().astype(np.int64), unit="us", utc=True)
    x, y = tracks.xy[:, rows]
    padded = pd.DataFrame({"id": tracks.animal[rows], "time": time, "x": x + added * 3 * radius, "y": y})
    return residence_time(Tracks(padded, tracks.crs), radius, max_absence, max_gap=math.inf).to_numpy()[~added]


def _persistence(values: np.ndarray) -> float:
    """The z score of the ranks' autocorrelation. Within one mode, steps and turns are independent draws.

    The residence times cannot show this: those of any random walk rise and fall in long runs.
    """
    ranks = pd.Series(values[np.isfinite(values)].round(7)).rank().to_numpy()  # rounding errors are not behaviour
    if len(ranks) < FEWEST_STEPS or not np.ptp(ranks):
        return 0.0
    scores = ranks**2 - (ranks**2).mean()  # squared, or rare fast journeys would be lost among the slow steps
    products = [sum((scores[lag:] * scores[:-lag]).sum() for lag in lags) / math.sqrt(len(lags)) for lags in LAGS]
    return max(products) / (scores**2).sum() * math.sqrt(len(ranks))


def _classify(logs: np.ndarray) -> np.ndarray | int:
    """Each fix's mode as an index of MODES, or NO_MODE for all if the log residence times have no two levels."""
    if not np.ptp(logs) >= math.log(MIN_CONTRAST):
        return NO_MODE
    segment_starts = _change_points(logs / logs.std())
    if len(segment_starts) == 1:
        return NO_MODE
    sizes = np.diff(segment_starts, append=len(logs))
    levels = np.add.reduceat(logs, segment_starts) / sizes
    # The segments go into the two classes that leave the least variance within them.
    order = np.argsort(levels)
    below = sizes[order].cumsum()[:-1]
    total = (sizes * levels)[order].cumsum()[:-1]
    contrast = (logs.sum() - total) / (len(logs) - below) - total / below
    best = np.argmax(below * (len(logs) - below) * contrast**2)
    if contrast[best] >= math.log(MIN_CONTRAST):
        return np.repeat(levels <= levels[order[best]], sizes)
    return NO_MODE


def _change_points(signal: np.ndarray) -> np.ndarray:
    """Where each stretch of steady mean starts, by seeded binary segmentation."""
    from changeforest import Control, changeforest

    segment_starts = []
    for rows in np.array_split(np.arange(len(signal)), math.ceil(len(signal) / BLOCK)):
        control = Control(minimal_relative_segment_length=1.5 / len(rows), minimal_gain_to_split=MIN_GAIN)
        segment_starts += [
            rows[0],
            *rows[changeforest(signal[rows, None], "change_in_mean", "sbs", control).split_points()],
        ]
    return np.array(segment_starts)
