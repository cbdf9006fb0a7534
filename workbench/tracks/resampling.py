"""One interval for animals whose collars keep several, so that their steps can be compared."""

import copy
import itertools
import math

import numpy as np
import pandas as pd

from workbench.tracks.position_error import error_in_steps
from workbench.tracks.sampling import TOLERANCE
from workbench.tracks.schedule import BURST_RATIO, rounded
from workbench.tracks.tracks import Tracks, require_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.kernels import kernel
from workbench.utils.units import Duration

MINUTE, HOUR, DAY = 60, 3600, 86_400
ROUND_INTERVALS = [
    *(2, 5, 10, 15, 30),
    *(MINUTE * minutes for minutes in (1, 2, 5, 10, 15, 30)),
    *(HOUR * hours for hours in (1, 2, 3, 4, 6, 12)),
    *(DAY * days for days in (1, 2, 4, 7, 14)),
]
MOST_ANIMALS = 0.9  # the interval must serve this share of them
COVERED = 1 / 3  # it serves an animal if its steps cover this share of the time that it was followed
ON_AVERAGE = 0.05  # and if their mean duration is within this share of it
FEWEST_STEPS = 10  # or turns. An interval that leaves an animal with fewer has gone too far for it
ERROR_SHARE = 0.05  # of the mean squared step, at most, which lengthens the mean step by about 2%
ERROR_MEMORY = 2 * MINUTE  # quicker fixes share much of their error, so it shows only at a longer interval
ENOUGH_STEPS = 30  # must be left by an interval that is chosen to outgrow the error


@kernel
def _chain(seconds: np.ndarray, starts: np.ndarray, interval: float, tolerance: float) -> np.ndarray:
    """Keep, after each kept fix, the one nearest to an interval later. If none is near enough, start again beyond."""
    kept = np.zeros(len(seconds), np.bool_)
    for animal in range(len(starts) - 1):
        fix, end = starts[animal], starts[animal + 1]
        while fix < end:
            kept[fix], due = True, seconds[fix] + interval
            fix += 1
            while fix < end and seconds[fix] < due - tolerance:
                fix += 1
            while fix + 1 < end and seconds[fix + 1] <= due + tolerance:
                if abs(seconds[fix + 1] - due) >= abs(seconds[fix] - due) and seconds[fix + 1] > seconds[fix]:
                    break
                fix += 1
    return kept


def _clock(tracks: Tracks) -> np.ndarray:
    """Give each fix's seconds. A sampled fix counts as being at its scheduled time."""
    if tracks.interval and "slot" in tracks.fixes:
        return tracks.fixes["slot"].dt.as_unit("us").astype("int64").to_numpy() / 1e6
    return tracks.seconds


def _rows_at(tracks: Tracks, clock: np.ndarray, interval: float) -> tuple[np.ndarray, np.ndarray]:
    """The fixes that are kept at an interval, and for each but the last whether a step leads to the next."""
    within_bursts = interval < np.nanmin(tracks.schedule.intervals) / BURST_RATIO
    rows = np.arange(len(clock)) if within_bursts else np.flatnonzero(tracks.schedule.leads)
    starts = np.searchsorted(rows, tracks.starts)
    rows = rows[_chain(clock[rows], starts, float(interval), TOLERANCE * interval + 1e-3)]
    on_time = np.diff(clock[rows]) <= (1 + TOLERANCE) * interval + 1e-3
    return rows, on_time & (np.diff(tracks.animal[rows]) == 0)


def _step_counts(tracks: Tracks, interval: float) -> np.ndarray:
    """Count, as [steps or turns, animal]. An animal whose steps would all be rather short or long has none."""
    rows, joined = _rows_at(tracks, tracks.seconds, interval)
    animal, lags = tracks.animal[rows[:-1]], np.diff(tracks.seconds[rows])
    steps = np.bincount(animal, joined, len(tracks.animals))
    turns = np.bincount(animal, joined & np.append(False, joined[:-1]), len(tracks.animals))
    seconds = np.bincount(animal, joined * lags, len(tracks.animals))
    return np.array([steps, turns]) * (np.abs(seconds - steps * interval) <= ON_AVERAGE * steps * interval)


def _multiples(interval: float) -> list[float]:
    """Longer intervals that fall on a schedule, and are round ones where they can be."""
    round_intervals = [
        float(candidate)
        for candidate in ROUND_INTERVALS
        if candidate > interval and abs(candidate / interval % 1) < 1e-9
    ]
    return (
        round_intervals
        if round_intervals and round_intervals[0] <= 4 * interval
        else [interval * 2**n for n in range(1, 11)]
    )


def _outgrows_error(seconds: np.ndarray, points: np.ndarray, interval: float) -> tuple[float, bool]:
    """The interval at which one animal's steps outgrow their error, 0 if they have none, and whether they ever do."""
    error, needed = 0.0, 0.0
    for longer in [interval, *_multiples(interval)]:
        if longer > max(interval, ERROR_MEMORY) and not error:
            break
        kept = _chain(seconds, np.array([0, len(seconds)]), longer, TOLERANCE * longer)
        joined = np.diff(seconds[kept]) <= (1 + TOLERANCE) * longer
        if joined.sum() < ENOUGH_STEPS:
            return needed, not error
        if longer <= max(interval, ERROR_MEMORY):
            error = max(error, error_in_steps(points[kept], seconds[kept], longer))
        needed = longer if error else 0.0
        if error and error <= ERROR_SHARE * (np.diff(points[kept], axis=0)[joined] ** 2).sum(axis=1).mean():
            return needed, True
    return needed, not error


def _above_error(tracks: Tracks) -> float:
    """The shortest interval at which most animals' steps are movement, and not GPS error or rounding."""
    if tracks.reading.simulated:
        return 0.0
    found = []
    for interval, (start, end) in zip(tracks.schedule.intervals, itertools.pairwise(tracks.starts), strict=True):
        if interval > 0:
            rows = start + np.flatnonzero(tracks.schedule.leads[start:end])
            found.append(_outgrows_error(tracks.seconds[rows], tracks.points[rows], interval))
    # A collar that never moves has no say, unless none does.
    needed = [interval for interval, ever in found if ever] or [interval for interval, _ in found]
    return float(np.quantile(needed, MOST_ANIMALS, method="inverted_cdf"))


def _candidates(tracks: Tracks, least: float) -> list[float]:
    """The collars' main intervals, and multiples of them that may suit more animals."""
    lags = np.diff(tracks.seconds[tracks.schedule.leads])
    lags = lags[tracks.schedule.joined[np.flatnonzero(tracks.schedule.leads)[1:] - 1] & (lags > 0)]
    animals_at = pd.Series(tracks.schedule.intervals).value_counts()
    by_animal = list({*animals_at.index[:6], animals_at.index.max()})
    by_time = pd.Series(lags).groupby(rounded(lags)).sum()
    common = by_time[by_time >= by_time.sum() / 10].index
    own = {*by_animal, *(lag for lag in common if (np.abs(lag / np.array(by_animal) - 1) > TOLERANCE).all())}
    shared = {shared_interval(list(pair)) for pair in itertools.combinations(by_animal, 2)}
    longer = {
        candidate
        for interval in by_animal
        for candidate in _multiples(interval)
        if candidate <= 12 * max(interval, least)
    }
    daily = [float(DAY)] if animals_at.index.min() < DAY else []  # which suits fixes at uneven times of day
    return sorted(
        candidate for candidate in {least, *daily, *own, *shared, *longer} if candidate >= least and candidate > 0
    )


def _keeps_to(tracks: Tracks, interval: float) -> bool:
    """Whether every fix comes one interval after the animal's last."""
    lags = np.diff(tracks.seconds)[np.diff(tracks.animal) == 0]
    return bool((np.abs(lags - interval) <= TOLERANCE * interval).all())


def _common_interval(tracks: Tracks) -> float:
    if np.isnan(tracks.schedule.intervals).all():
        raise WorkbenchError("No animal has two fixes at different times.")
    least = _above_error(tracks)
    shortest = float(np.nanmin(tracks.schedule.intervals))
    if _keeps_to(tracks, shortest) and least <= shortest:
        return shortest
    candidates = _candidates(tracks, least)
    steps, turns = np.array([_step_counts(tracks, interval) for interval in candidates]).swapaxes(0, 1)
    enough = steps >= np.minimum(FEWEST_STEPS, steps.max(axis=0))
    enough &= turns >= np.minimum(FEWEST_STEPS, turns.max(axis=0))
    covered = steps * enough * np.array(candidates)[:, None]
    # A long interval also spans the hours in which a collar is off, which is no reason to prefer it.
    followed = np.bincount(tracks.animal[:-1], np.diff(tracks.seconds) * tracks.schedule.followed, len(tracks.animals))
    serves = enough & (covered >= COVERED * np.minimum(covered.max(axis=0), followed))
    served = serves[:, steps.any(axis=0)].sum(axis=1)
    return candidates[int(np.argmax(served >= MOST_ANIMALS * served.max()))]


def usual_interval(tracks: Tracks) -> float:
    """Find the one interval at which to compare all the animals' steps.

    It is the shortest interval that gives steps for nine animals in ten, over at least a third of the time for which
    each was followed, and at which GPS error and rounding are at most 5% of the mean squared step. For sampled tracks,
    it is their own interval.

    Parameters
    ----------
    tracks : Tracks
        The animals to compare.

    Returns
    -------
    float
        The interval, in seconds.

    Examples
    --------
    >>> walk = wb.walks.correlated(2, 400, interval="15min", seed=1)
    >>> hourly = walk.fixes["time"].dt.minute == 0
    >>> wb.paths.usual_interval(walk.where(hourly | (walk.fixes["id"] == 0)))
    3600.0
    """
    require_tracks(tracks)
    if tracks.interval and tracks.interval < math.inf:
        return tracks.interval
    if "usual_interval" not in tracks.remembered:
        tracks.remembered["usual_interval"] = _common_interval(tracks)
    return tracks.remembered["usual_interval"]


def shared_interval(intervals: list[float], least: float = 0) -> float:
    """Give the shortest interval, of at least `least` seconds, that falls on each of several schedules."""
    longest = max(intervals, default=least)
    for multiple in itertools.count(max(math.ceil(least / longest), 1)):
        steps = multiple * longest / np.array(intervals)
        if (np.abs(steps - np.rint(steps)) <= ON_AVERAGE * steps).all():
            break
    return multiple * longest


def rows_at_one_interval(tracks: Tracks, every: Duration | None = None) -> tuple[Tracks, np.ndarray]:
    """Give the result of `at_one_interval`, and the row of `tracks.fixes` that each of its fixes was."""
    require_tracks(tracks)
    if (every is None and tracks.interval) or np.isnan(tracks.schedule.intervals).all():
        return tracks, np.arange(len(tracks.fixes))
    interval = usual_interval(tracks) if every is None else tracks._interval(every)
    if not tracks.interval and _keeps_to(tracks, interval):  # nothing need be copied, or worked out again
        resampled = copy.copy(tracks)
        resampled.fixes = tracks.fixes.assign(slot=tracks.fixes["time"])
        resampled.interval = interval
        return resampled, np.arange(len(tracks.fixes))
    rows = _rows_at(tracks, _clock(tracks), interval)[0]
    fixes = tracks.fixes.take(rows)
    slots = fixes["slot" if tracks.interval and "slot" in fixes else "time"]
    return tracks.replace(fixes.assign(slot=slots), interval), rows


def at_one_interval(tracks: Tracks, every: Duration | None = None) -> Tracks:
    """Thin tracks so that every step of every animal lasts the same time.

    After each fix, it keeps the one nearest to an interval later, if that is within an eighth of the interval. If not,
    there is a gap, and it goes on from the next fix beyond. Unlike ``Tracks.sample``, it follows a collar whose clock
    drifts, and does not put the animals' fixes at the same times. Nothing is interpolated.

    Parameters
    ----------
    tracks : Tracks
        The tracks to thin.
    every : str, float or timedelta, optional
        The interval, such as "2h", or a number of seconds. The default is the tracks' `usual_interval`.

    Returns
    -------
    Tracks
        Tracks with `interval` set. An animal whose collar never keeps this interval has fixes but no steps.

    Examples
    --------
    >>> walk = wb.walks.correlated(1, 48, interval="1h", seed=1)
    >>> thinned = wb.paths.at_one_interval(walk, "6h")
    >>> len(thinned.fixes), thinned.interval
    (9, 21600.0)
    """
    return rows_at_one_interval(tracks, every)[0]
