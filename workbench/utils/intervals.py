"""The level of every interval, and the intervals that take animals, walkers or runs as independent replicates.

docs/intervals.md gives the methods, and how often each holds the truth in simulations.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

LEVEL = 0.95
TAIL = (1 - LEVEL) / 2
NORMAL = float(ndtri(1 - TAIL))  # standard errors on each side, when the error is known
FEWEST = 3  # animals or walkers, for an interval


class Estimate(NamedTuple):
    """A value and its 95% interval, as numbers or as arrays. A limit that cannot be given is NaN."""

    value: Any
    low: Any
    high: Any

    def columns(self, name: str) -> dict[str, Any]:
        """Return the three under the names that they have in a table."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def only_where(self, supported: Any) -> "Estimate":
        """Return the same value, with no interval wherever `supported` is false."""
        return Estimate(self.value, np.where(supported, self.low, np.nan), np.where(supported, self.high, np.nan))


def ratio(above: Any, below: Any) -> Any:
    """Divide, giving NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


def student(count: Any) -> Any:
    """Return the standard errors on each side of a mean of `count` replicates, or NaN if they are too few."""
    return np.where(count >= FEWEST, stdtrit(count - 1, 1 - TAIL), np.nan)


def pooled_student(sizes: np.ndarray) -> Any:
    """Return `student` for pooled animals with these numbers of values, where unequal tracks count as fewer."""
    if len(sizes) < FEWEST:
        return np.float64(np.nan)
    return student(max(sizes.sum() ** 2 / (sizes**2).sum(), FEWEST))


def margin(sd: Any, count: Any) -> Any:
    """Return half the width of Student's interval for a mean, or NaN with fewer than two values."""
    return stdtrit(count - 1, 1 - TAIL) * sd / np.sqrt(count)


def jackknife(statistic: Callable[..., Any], *totals: np.ndarray, log: bool = False) -> tuple[Any, Any]:
    """Compute a statistic of pooled animals, and its standard error from leaving out each animal in turn.

    Parameters
    ----------
    statistic
        A function of the sums over animals, with an argument for each of `totals`.
    *totals
        What each animal adds to those sums, with animals along the last axis.
    log
        Whether to give the error of the statistic's logarithm, which is a relative error.

    Returns
    -------
    value, error
        The error is NaN if there are too few animals.
    """
    count = totals[0].shape[-1]
    value = statistic(*(total.sum(axis=-1) for total in totals))
    if count < FEWEST:
        return value, value * np.nan
    leave_one_out = statistic(*(total.sum(axis=-1, keepdims=True) - total for total in totals))
    if log and (leave_one_out > 0).all():
        return value, np.sqrt((count - 1) * np.log(leave_one_out).var(axis=-1))
    error = np.sqrt((count - 1) * leave_one_out.var(axis=-1))
    return value, ratio(error, value) if log else error


def factor(reach: Any) -> Any:
    """Turn a margin on the log scale into a factor.

    This is the exponential to second order. The exponential itself makes the margins of three animals absurd.
    """
    return 1 + reach + reach**2 / 2


def positive_interval(value: Any, below: Any, above: Any, skew: float = 1) -> Estimate:
    """Give the interval of a positive quantity whose replicates have a long upper tail.

    A sample that misses the tail has both a low mean and a small error, so the interval reaches further up than down.

    Parameters
    ----------
    value
        The estimate.
    below, above
        Student's margin on each side, as a share of the value.
    skew
        The weight of the squared margin in the upper limit. 1 suits exponential replicates.

    Returns
    -------
    Estimate
        It stays above zero, and tends to Student's interval as the margins shrink.
    """
    return Estimate(value, value / factor(below), value * (1 + above + skew * above**2))


def share_interval(share: Any, reach: Any, trials: Any) -> Estimate:
    """Give the interval of a share of trials that come in clusters, such as the turns of several animals.

    It is the exact binomial interval for the number of independent trials that would give the same margin, or for
    the real number if that is smaller.

    Parameters
    ----------
    share
        The estimate, from 0 to 1.
    reach
        Student's margin, from the differences between clusters.
    trials
        The number of trials in all.

    Returns
    -------
    Estimate
        It stays within 0 and 1.
    """
    independent = np.fmin(trials, ratio(share * (1 - share) * NORMAL**2, reach**2))
    hits, misses = share * independent, (1 - share) * independent
    low = np.where(hits > 0, betaincinv(hits, misses + 1, TAIL), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses, 1 - TAIL), 1)
    return Estimate(share, low, high).only_where(np.isfinite(reach))
