"""When a collar takes its fixes: its interval, its bursts and its gaps. Every analysis asks here."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

STEADY = 1.5  # lags within this ratio of one another are all one schedule, with no fix missed
BURST_RATIO = 10  # a burst's fixes come at least this many times as often as the interval's
LONGEST_BURST = 1800  # s. A longer run of quick fixes is a schedule of its own
SURELY_QUICK = 60  # s
REGULAR = 1 / 3  # of the lags must be on a schedule, or there is none
AROUND = 25  # lags on one side, which show the schedule there
ALIKE, RUN = 0.1, 5  # so many lags in a row that differ by less are a schedule too, as of a collar's night
IRREGULAR = 5  # median lags make a gap, where there is no schedule
FOLLOWED = 3.5  # intervals: the path is followed past two missed fixes in a row, but not three


@dataclass(frozen=True, eq=False)
class Schedule:
    """When the animals of some tracks were fixed: their intervals, bursts and gaps.

    It is the attribute ``schedule`` of any `Tracks`, and every analysis takes its steps and gaps from it.

    Attributes
    ----------
    intervals : numpy.ndarray
        Each animal's own interval in seconds, in the order of ``Tracks.animals``. It is NaN for an animal with no two
        different times.
    leads : numpy.ndarray of bool
        For each fix, whether it is the first of its burst. A fix on its own counts as one.
    joined : numpy.ndarray of bool
        For each fix but the last, whether the next fix is the same animal's, with none missed between them.
    followed : numpy.ndarray of bool
        The same as `joined`, but allowing for two missed fixes in a row. Where it is false, nothing is known of the
        path.

    Examples
    --------
    >>> walk = wb.walks.correlated(1, 48, interval="1h", seed=1)
    >>> schedule = walk.where(walk.fixes.index != 10).schedule  # one fix is missed
    >>> schedule.intervals.tolist(), int((~schedule.joined).sum())
    ([3600.0], 1)
    """

    intervals: np.ndarray
    leads: np.ndarray
    joined: np.ndarray
    followed: np.ndarray

    @functools.cached_property
    def has_bursts(self) -> bool:
        """Whether any animal has a burst of quick fixes."""
        return not self.leads.all()


def rounded(lags: np.ndarray) -> np.ndarray:
    """Round each number of seconds to the coarsest unit that changes it by under 3%."""
    best = lags
    for unit in 1, 60, 300, 1800, 3600, 86_400:
        near = np.rint(lags / unit) * unit
        best = np.where(np.abs(near - lags) < 0.03 * lags, near, best)
    return best


def median(values: np.ndarray) -> float:
    """Give the middle value, or the lower of two. It is far quicker than NumPy's on a short array."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle])


def own_interval(lags: np.ndarray) -> float:
    """Find the recurring lag that covers most of one animal's time, so that neither bursts nor gaps set it.

    Parameters
    ----------
    lags : numpy.ndarray
        The seconds from each fix to the next.

    Returns
    -------
    float
        Seconds, or NaN if no lag is positive.
    """
    lags = lags[lags > 0]
    if not len(lags):
        return np.nan
    if lags.max() > STEADY * lags.min():
        lags = lags[~_switched_off(lags)]
        lag_class = np.rint(4 * np.log2(lags / median(lags))).astype(int)
        lag_class -= lag_class.min()
        counts = np.bincount(lag_class)
        recurs = counts >= min(RUN, counts.max())
        covered = np.bincount(lag_class, lags) * recurs
        # The lags of an uneven schedule spread over neighbouring classes, which count together.
        around = np.argmax(np.convolve(covered, [0.99, 1, 0.99])[1:-1])
        lags = lags[lag_class == np.argmax(covered * (np.abs(np.arange(len(covered)) - around) <= 1))]
    return float(rounded(np.array(median(lags))))


def _switched_off(lags: np.ndarray) -> np.ndarray:
    """Long lags next to more quick fixes than a burst has, as when a collar sleeps at night."""
    long = lags > IRREGULAR * median(lags)
    run = np.cumsum(long)
    working = np.bincount(run, lags * ~long) > LONGEST_BURST
    return long & (working[run] | working[run - 1])


def burst_leads(lags: np.ndarray, interval: float) -> np.ndarray:
    """Mark each of one animal's fixes that is not a later fix of a burst."""
    quick = lags * BURST_RATIO <= interval
    if quick.any() and (np.abs(lags[~quick] / interval - 1) <= ALIKE).mean() < REGULAR:
        quick &= lags <= SURELY_QUICK  # with no schedule, fixes also fall close together by chance
    if not quick.any():
        return np.ones(len(lags) + 1, bool)
    run = np.cumsum(~quick)
    brief = np.bincount(run, lags * quick) <= min(LONGEST_BURST, interval / 2)
    leads = np.append(True, ~(quick & brief[run]) & (lags > 0))
    for long_run in np.flatnonzero(~brief):  # a quicker schedule, which can have bursts of its own
        first, end = np.searchsorted(run, [long_run, long_run + 1])
        if not quick[first]:
            first += 1
        run_lags = lags[first:end]
        if run_lags.max() >= BURST_RATIO * run_lags.min():
            leads[first + 1 : end + 1] = burst_leads(run_lags, own_interval(run_lags))[1:]
    return leads


def _gaps(lags: np.ndarray) -> np.ndarray:
    """Mark the gaps among one animal's lags. Missed fixes only lengthen lags, so the short ones show its schedule."""
    if not len(lags) or lags.max() <= STEADY * lags.min():
        return np.zeros(len(lags), bool)
    from scipy.ndimage import percentile_filter  # slow to import, and simulated tracks have no gaps

    padded = np.pad(lags, AROUND - 1, mode="reflect")
    short = percentile_filter(padded, 20, AROUND)[AROUND // 2 :]
    scheduled = np.maximum(short[: len(lags)], short[AROUND - 1 :][: len(lags)])  # behind or ahead: it may change
    run = np.cumsum(np.abs(np.diff(np.log(lags), prepend=0)) > ALIKE)
    regular = (np.abs(np.log(lags / scheduled)) <= ALIKE) | (np.bincount(run)[run] >= RUN)
    if regular.mean() < REGULAR:
        return lags > IRREGULAR * np.median(lags)
    return ~regular & (lags > STEADY * scheduled)


def find_schedule(seconds: np.ndarray, starts: np.ndarray, breaks: np.ndarray, joined: np.ndarray | None) -> Schedule:
    """Work out the schedules of some animals from the times of their fixes.

    Parameters
    ----------
    seconds : numpy.ndarray
        Each fix's time, in order of animal and time.
    starts : numpy.ndarray
        Each animal's first fix, and then the end.
    breaks : numpy.ndarray
        For each fix but the last, whether the track is known to break after it.
    joined : numpy.ndarray or None
        Which fixes lead to the next, if that is known already, as in sampled tracks. They then have no bursts.

    Returns
    -------
    Schedule
    """
    lags, leads = np.diff(seconds), np.ones(len(seconds), bool)
    intervals = np.full(len(starts) - 1, np.nan)
    within = lags[~breaks]
    if len(within) and 0 < within.max() <= (1 + 1e-6) * within.min() and (joined is None or joined[~breaks].all()):
        intervals[np.diff(starts) > 1] = own_interval(within[:1])  # so thousands of walkers are no slower than one
        return Schedule(intervals, leads, ~breaks, ~breaks)
    no_gap, followed = np.zeros(len(lags), bool), np.zeros(len(lags), bool)
    for animal, (start, end) in enumerate(itertools.pairwise(starts)):
        steps = slice(start, end - 1)
        intervals[animal] = interval = own_interval(lags[steps])
        if joined is None:
            leads[start:end] = burst_leads(lags[steps], interval)
            rows = start + np.flatnonzero(leads[start:end])
            no_gap[steps] = True
            if 1 < len(rows) < end - start:
                intervals[animal] = interval = own_interval(np.diff(seconds[rows]))
            if interval > 0:
                no_gap[rows[1:] - 1] = ~_gaps(np.diff(seconds[rows]))
        else:
            no_gap[steps] = joined[steps]
        followed[steps] = no_gap[steps] | (lags[steps] <= FOLLOWED * interval)
    leads[1:] |= breaks
    return Schedule(intervals, leads, no_gap & ~breaks, followed & ~breaks)
