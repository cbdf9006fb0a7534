"""Contacts as the collars saw them, and whether two animals are together more than their own routines explain."""

import math

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import halves_by_fix
from workbench.spaceuse.durations import finite_seconds
from workbench.spaceuse.interpolation import (
    PAIR,
    InterpolatedTrack,
    as_times,
    by_pair,
    interpolate,
    norm,
    pair_index,
    shared_moments,
)
from workbench.tracks import Tracks
from workbench.utils.errors import whole_number
from workbench.utils.intervals import ratio
from workbench.utils.kernels import kernel
from workbench.utils.units import Duration, metres

MIN_DAYS = 3  # in a window. In longer ones, two animals whose ranges move with the season seem to seek each other
MAX_DAILY_SAMPLES = 288


def _contacts(first: InterpolatedTrack, second: InterpolatedTrack, distance: float) -> tuple[np.ndarray, float]:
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
    duration = np.add.reduceat(halves_by_fix(spans)[close], opening)
    place = (here + there)[:, closest] / 2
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
    herd = interpolate(tracks, max_gap=max_gap)
    distance = metres(distance, "distance")
    per_pair = by_pair(lambda first, second: _contacts(first, second, distance)[0], herd)
    start, end, duration, closest, *place = np.hstack(per_pair)
    x, y = tracks.xy_of(np.column_stack(place)) if tracks.crs else place
    pairs = (
        pair_index(tracks.animals.index)
        .repeat([pair_contacts.shape[1] for pair_contacts in per_pair])
        .to_frame(index=False)
    )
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
    herd = interpolate(tracks, max_gap=max_gap)
    distance = metres(distance, "distance")

    def totals(first: InterpolatedTrack, second: InterpolatedTrack) -> tuple[float, int, float]:
        pair_contacts, together = _contacts(first, second, distance)
        return together / 3600, pair_contacts.shape[1], pair_contacts[2].sum() / 3600

    table = pd.DataFrame(by_pair(totals, herd), pair_index(tracks.animals.index), ["hours", "contacts", "share"])
    hours = table["hours"].where(table["hours"] > 0)
    counted = table["contacts"].where(hours.notna() | (table["contacts"] > 0)).astype("Int64")
    table = table.assign(contacts=counted, per_hour=table["contacts"] / hours, share=table["share"] / hours)
    return table[["hours", "contacts", "per_hour", "share"]]


def _positions_by_day(
    first: InterpolatedTrack, second: InterpolatedTrack, day: float, distance: float
) -> list[np.ndarray]:
    """Give each animal's positions as [axis, day, sample], at the same times of every day that both were tracked."""
    moments, spans = shared_moments([first, second])
    if not spans.any():
        return []
    samples = int(np.clip(round(day / min(first.animal.interval, second.animal.interval)), 1, MAX_DAILY_SAMPLES))
    moments = moments[:-1][spans > 0]
    # Animals released together are together at first, whatever they think of each other.
    released = norm(first.at(moments[:1])[0] - second.at(moments[:1])[0])[0] <= distance
    days = np.unique((moments - moments[0]) // day)[int(released) :]
    times = (moments[0] + day * (days[:, None] + np.arange(samples) / samples)).ravel()
    return [track.at(times)[0].reshape(len(track.points), len(days), samples) for track in (first, second)]


@kernel
def _shifted_counts(here: np.ndarray, there: np.ndarray, edges: np.ndarray, distance: float) -> np.ndarray:
    """Count [samples in contact or of both, window, shift], with the second's days rotated within each window."""
    counts = np.zeros((2, len(edges) - 1, edges[1]))  # the first window is the longest
    for window in range(len(edges) - 1):
        start, days = edges[window], edges[window + 1] - edges[window]
        for shift in range(days):
            close = seen = 0
            for day in range(days):
                other = start + (day + shift) % days
                for sample in range(here.shape[2]):
                    square = 0.0
                    for axis in range(len(here)):
                        square += (here[axis, start + day, sample] - there[axis, other, sample]) ** 2
                    close += square <= distance**2
                    seen += not math.isnan(square)
            counts[0, window, shift], counts[1, window, shift] = close, seen
    return counts


def _test_pair(pair: list[np.ndarray], distance: float, window: int) -> list[float]:
    """Test one pair. Windows are shifted independently, so the distribution of total contact is a convolution."""
    days = pair[0].shape[1] if pair else 0
    if days < MIN_DAYS:
        return [days, *[math.nan] * 4]
    windows = max(days // window, 1)
    lengths = days // windows + (np.arange(windows) < days % windows)
    close, seen = _shifted_counts(pair[0], pair[1], np.append(0, lengths.cumsum()), distance)
    usable = (seen[:, 0] > 0) & seen[:, 1:].any(axis=1)
    if not usable.any():
        return [days, *[math.nan] * 4]
    close, seen, lengths = close[usable], seen[usable], lengths[usable]
    shares = ratio(close, seen)  # or two collars that fail together would seem to seek each other
    scores = np.rint(shares * (seen.sum(axis=1) / lengths)[:, None])
    chances = np.ones(1)
    for window_scores in scores[close.any(axis=1)]:
        counts = np.bincount(window_scores[window_scores >= 0].astype(int))
        chances = np.convolve(chances, counts / counts.sum())
    score = int(scores[:, 0].sum())
    samples = seen[:, 0].sum()
    observed = close[:, 0].sum()
    expected = seen[:, 0] @ np.nanmean(shares[:, 1:], axis=1)
    p_seek = min(chances[score:].sum(), 1)
    p_avoid = min(chances[: score + 1].sum(), 1)
    return [days, observed / samples, expected / samples, p_seek, p_avoid]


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

    herd = interpolate(tracks, max_gap=max_gap)
    distance = metres(distance, "distance")
    day = finite_seconds(day, "day")
    window = MIN_DAYS if window is None else whole_number(window, "window", MIN_DAYS, 366)

    def test(first: InterpolatedTrack, second: InterpolatedTrack) -> list[float]:
        return _test_pair(_positions_by_day(first, second, day, distance), distance, window)

    rows = by_pair(test, herd)
    table = pd.DataFrame(rows, pair_index(tracks.animals.index), ["days", "observed", "expected", "p_seek", "p_avoid"])
    tested = table.dropna()
    significant = false_discovery_control(np.minimum(2 * tested[["p_seek", "p_avoid"]].min(axis=1), 1)) <= 0.05
    direction = np.where(tested["p_seek"] < tested["p_avoid"], "seek", "avoid")
    verdicts = np.where(significant, direction, "no evidence")
    return table.assign(verdict=pd.Series(verdicts, tested.index))
