"""Contacts as the collars saw them, and whether two animals are together more than their own routines explain."""

import math

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import around
from workbench.spaceuse.interpolation import (
    PAIR,
    Whereabouts,
    as_times,
    by_pair,
    norm,
    pair_index,
    shared_moments,
    whereabouts,
)
from workbench.tracks import Tracks
from workbench.utils.errors import whole_number
from workbench.utils.intervals import ratio
from workbench.utils.kernels import kernel
from workbench.utils.units import Duration, metres, seconds

FEWEST = 3  # days in a window. In longer ones, two animals whose ranges move with the season seem to seek each other
MAX_LOOKS = 288  # in a day


def _contacts(first: Whereabouts, second: Whereabouts, distance: float) -> tuple[np.ndarray, float]:
    """Find a pair's contacts as [start end duration closest place, contact], and their seconds tracked together."""
    moments, spans = shared_moments([first, second])
    here, there = first.at(moments)[0], second.at(moments)[0]
    apart = norm(here - there)
    close = np.flatnonzero(apart <= distance)
    if not len(close):
        return np.empty((4 + len(here), 0)), spans.sum()
    begins = (np.diff(close, prepend=-2) > 1) | (np.append(0, spans)[close] == 0)
    contact, opening = np.cumsum(begins), np.flatnonzero(begins)
    closest = close[np.lexsort((apart[close], contact))[opening]]
    start, end = moments[close[opening]], np.maximum.reduceat(moments[close], opening)
    duration, place = np.add.reduceat(around(spans)[close], opening), (here + there)[:, closest] / 2
    return np.array([start, end, duration, apart[closest], *place]), spans.sum()


def contacts(tracks: Tracks, distance: float, *, max_gap: Duration | None = None) -> pd.DataFrame:
    """List the occasions on which two animals were seen within a distance of each other.

    A contact is a run of fixes, of either animal, at which the two were that close. If the other animal has no
    fix at that moment, it is placed on the line between its own fixes.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    distance : float
        The greatest distance at which two animals count as together, in metres.
    max_gap : float, str or timedelta, optional
        The longest step during which an animal counts as tracked, in seconds or as text such as "6h". The
        default is that of `bridge_density`.

    Returns
    -------
    pandas.DataFrame
        A row for each contact, in order of time:

        - `first` and `second` are the two ids.
        - `start` and `end` are the times of the contact's first and last fix, in UTC.
        - `duration` is the time that its fixes stand for, in seconds.
        - `closest` is the least distance between the two, in metres.
        - `x` and `y` are the point midway between them at that moment, in the tracks' CRS.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> list(wb.spaceuse.contacts(herd, 100).columns)
    ['first', 'second', 'start', 'end', 'duration', 'closest', 'x', 'y']
    """
    herd, distance = whereabouts(tracks, max_gap=max_gap), metres(distance, "distance")
    found = by_pair(lambda first, second: _contacts(first, second, distance)[0], herd)
    start, end, duration, closest, *place = np.hstack(found)
    x, y = tracks.xy_of(np.column_stack(place)) if tracks.crs else place
    pairs = pair_index(tracks.animals.index).repeat([each.shape[1] for each in found]).to_frame(index=False)
    table = pairs.assign(start=as_times(start), end=as_times(end), duration=duration, closest=closest, x=x, y=y)
    return table.sort_values(["start", *PAIR], ignore_index=True)


def contact_rates(tracks: Tracks, distance: float, *, max_gap: Duration | None = None) -> pd.DataFrame:
    """Compute how often each pair of animals was seen in contact, and for what share of the time.

    Contacts are those that `contacts` lists. Brief meetings between fixes go unseen.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    distance : float
        The greatest distance at which two animals count as together, in metres.
    max_gap : float, str or timedelta, optional
        The longest step during which an animal counts as tracked, in seconds or as text such as "6h". The
        default is that of `bridge_density`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair (`first`, `second`). Rates are missing for a pair that was never tracked together.

        - `hours` is the time for which both were tracked.
        - `contacts` is the number of contacts, and `per_hour` that number divided by `hours`.
        - `share` is the share of those hours that they spent in contact.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.contact_rates(herd, 100)["hours"].tolist()
    [100.0]
    """
    herd, distance = whereabouts(tracks, max_gap=max_gap), metres(distance, "distance")

    def totals(first: Whereabouts, second: Whereabouts) -> tuple[float, int, float]:
        found, together = _contacts(first, second, distance)
        return together / 3600, found.shape[1], found[2].sum() / 3600

    table = pd.DataFrame(by_pair(totals, herd), pair_index(tracks.animals.index), ["hours", "contacts", "share"])
    hours = table["hours"].where(table["hours"] > 0)
    counted = table["contacts"].where(hours.notna() | (table["contacts"] > 0)).astype("Int64")
    table = table.assign(contacts=counted, per_hour=table["contacts"] / hours, share=table["share"] / hours)
    return table[["hours", "contacts", "per_hour", "share"]]


def _by_day(first: Whereabouts, second: Whereabouts, day: float, distance: float) -> list[np.ndarray]:
    """Give each animal's positions as [axis, day, sample], at the same times of every day that both were tracked."""
    moments, spans = shared_moments([first, second])
    if not spans.any():
        return []
    looks = int(np.clip(round(day / min(first.animal.interval, second.animal.interval)), 1, MAX_LOOKS))
    moments = moments[:-1][spans > 0]
    # Animals released together are together at first, whatever they think of each other.
    released = norm(first.at(moments[:1])[0] - second.at(moments[:1])[0])[0] <= distance
    days = np.unique((moments - moments[0]) // day)[int(released) :]
    times = (moments[0] + day * (days[:, None] + np.arange(looks) / looks)).ravel()
    return [one.at(times)[0].reshape(len(one.points), len(days), looks) for one in (first, second)]


@kernel
def _shifted(here: np.ndarray, there: np.ndarray, edges: np.ndarray, distance: float) -> np.ndarray:
    """Count [samples in contact or of both, window, shift], with the second's days rotated within each window."""
    counts = np.zeros((2, len(edges) - 1, edges[1]))  # the first window is the longest
    for window in range(len(edges) - 1):
        start, days = edges[window], edges[window + 1] - edges[window]
        for shift in range(days):
            close = seen = 0
            for day in range(days):
                other = start + (day + shift) % days
                for look in range(here.shape[2]):
                    square = 0.0
                    for axis in range(len(here)):
                        square += (here[axis, start + day, look] - there[axis, other, look]) ** 2
                    close, seen = close + (square <= distance**2), seen + (square >= 0)
            counts[0, window, shift], counts[1, window, shift] = close, seen
    return counts


def _test(pair: list[np.ndarray], distance: float, window: int) -> list[float]:
    """Test one pair. Windows are shifted independently, so the distribution of total contact is a convolution."""
    days = pair[0].shape[1] if pair else 0
    if days < FEWEST:
        return [days, *[math.nan] * 4]
    windows = max(days // window, 1)
    lengths = days // windows + (np.arange(windows) < days % windows)
    close, seen = _shifted(pair[0], pair[1], np.append(0, lengths.cumsum()), distance)
    usable = (seen[:, 0] > 0) & seen[:, 1:].any(axis=1)
    if not usable.any():
        return [days, *[math.nan] * 4]
    close, seen, lengths = close[usable], seen[usable], lengths[usable]
    shares = ratio(close, seen)  # or two collars that fail together would seem to seek each other
    scores, chances = np.rint(shares * (seen.sum(axis=1) / lengths)[:, None]), np.ones(1)
    for each in scores[close.any(axis=1)]:
        counts = np.bincount(each[each >= 0].astype(int))
        chances = np.convolve(chances, counts / counts.sum())
    score, looks, observed = int(scores[:, 0].sum()), seen[:, 0].sum(), close[:, 0].sum()
    expected = seen[:, 0] @ np.nanmean(shares[:, 1:], axis=1)
    return [days, observed / looks, expected / looks, min(chances[score:].sum(), 1), min(chances[: score + 1].sum(), 1)]


def shift_test(
    tracks: Tracks,
    distance: float,
    *,
    day: Duration = "1D",
    window: int | None = None,
    max_gap: Duration | None = None,
) -> pd.DataFrame:
    """Test whether two animals are together more, or less, than their own routines explain.

    One animal's days are rotated within short windows, so that each animal keeps its daily routine and its
    seasonal range. Every combination of shifts is counted, so nothing is random.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    distance : float
        The greatest distance at which two animals count as together, in metres.
    day : float, str or timedelta, default "1D"
        The length of the routine that the shifts keep, in seconds or as text.
    window : int, optional
        The number of days in a window, from 3 to 366. The default is 3. Longer windows suit only animals whose
        ranges stay put.
    max_gap : float, str or timedelta, optional
        The longest step during which an animal counts as tracked, in seconds or as text such as "6h". The
        default is that of `bridge_density`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair (`first`, `second`). A pair with under three days together has only `days`.

        - `days` is the number of days tracked together. The first is left out if the two begin it in contact,
          as after a release.
        - `observed` and `expected` are the share of time in contact, as it was and with days shifted.
        - `p_seek` and `p_avoid` are the shares of all combinations of shifts with at least, or at most, as much
          contact.
        - `verdict` is "seek", "avoid" or "no evidence". It is two-sided, at a false discovery rate of 5% among
          the pairs.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.shift_test(herd, 100)["verdict"].tolist()
    ['no evidence']
    """
    from scipy.stats import false_discovery_control  # slow to import

    herd, distance, day = whereabouts(tracks, max_gap=max_gap), metres(distance, "distance"), seconds(day, "day")
    window = FEWEST if window is None else whole_number(window, "window", FEWEST, 366)
    rows = by_pair(lambda first, second: _test(_by_day(first, second, day, distance), distance, window), herd)
    table = pd.DataFrame(rows, pair_index(tracks.animals.index), ["days", "observed", "expected", "p_seek", "p_avoid"])
    tested = table.dropna()
    found = false_discovery_control(np.minimum(2 * tested[["p_seek", "p_avoid"]].min(axis=1), 1)) <= 0.05
    verdicts = np.where(found, np.where(tested["p_seek"] < tested["p_avoid"], "seek", "avoid"), "no evidence")
    return table.assign(verdict=pd.Series(verdicts, tested.index))
