"""Kalman filters for two animals that share some of their movement.

Between two moments, a share of each animal's variance is its own, and the rest is common to both. An own share of 1
is independence, and one near 0 is a calf at heel. The two may also be drawn towards each other. A pair switches among
a few such regimes. The state is both positions, with one covariance for every axis.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.utils.kernels import inner, kernel, tight

# By regime. The first is independence.
OWN_SHARES = 1 / np.array([1, 4, 16, 128, 1024, 2, 6, 18, 64, 256, 2048])
ATTRACTIONS = np.array([0.0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])  # the rate at which a separation closes, per interval
PRIOR_VARIANCE = 1e12  # m², the variance of a position before its first fix
SWITCH = 0.05  # the chance, at first, that the regime is drawn afresh between two moments
EM_ROUNDS = 5  # of learning how common each regime is, and how often it changes
STUDENT_DF = 8  # of the Student's distribution that weighs a fix, since real steps have long tails


class PairFixes(NamedTuple):
    """The fixes of two animals, at every moment at which either has one."""

    points: np.ndarray  # [moment, animal, axis], NaN for an animal with no fix then
    variances: np.ndarray  # [moment, animal]: m² on each axis, of its movement since the moment before
    lags: np.ndarray  # by moment: the time since the one before, in intervals between fixes
    tracked: np.ndarray  # by moment: both were tracked since the one before
    error: float  # m², the variance of a fix on each axis


@tight
def _predict(mean: np.ndarray, covariance: np.ndarray, variances: np.ndarray, own: float, closing: float) -> float:
    """Go on by one moment, and return the share of the way that each is drawn towards the other.

    A covariance is [first's variance, second's variance, their covariance].
    """
    left = 1 / (1 + closing)  # of the separation
    pull = (1 - left) / 2
    for axis in range(mean.shape[1]):
        shift = pull * (mean[1, axis] - mean[0, axis])
        mean[0, axis] += shift
        mean[1, axis] -= shift
    first, second = covariance[0] - covariance[2], covariance[1] - covariance[2]
    drawn = pull**2 * (first + second)
    own *= left * (1 + left) / 2  # some of this step's own wandering is drawn back too
    common = (1 - own) * (variances[0] + variances[1]) / 2
    covariance[0] += drawn - 2 * pull * first + own * variances[0] + common
    covariance[1] += drawn - 2 * pull * second + own * variances[1] + common
    covariance[2] += pull * (first + second) - drawn + common
    return pull


@tight
def _update(mean: np.ndarray, covariance: np.ndarray, animal: int, point: np.ndarray, error: float) -> float:
    """Take in one fix, and return how likely it was, up to a constant."""
    other, total, square = 1 - animal, covariance[animal] + error, 0.0
    for axis in range(len(point)):
        innovation = point[axis] - mean[animal, axis]
        mean[animal, axis] += covariance[animal] / total * innovation
        mean[other, axis] += covariance[2] / total * innovation
        square += innovation**2
    covariance[other] -= covariance[2] ** 2 / total
    covariance[2] *= error / total
    covariance[animal] *= error / total
    return 1 / (total * (1 + square / ((STUDENT_DF - 2) * total)) ** (STUDENT_DF // 2 + 1))


@tight
def _blend(mean: np.ndarray, covariance: np.ndarray, other_mean: np.ndarray, other: np.ndarray, share: float) -> None:
    """Become the Gaussian that is most like a mixture with this share of another."""
    first = second = both = 0.0
    for axis in range(mean.shape[1]):
        a, b = other_mean[0, axis] - mean[0, axis], other_mean[1, axis] - mean[1, axis]
        first += a * a
        second += b * b
        both += a * b
        mean[0, axis] += share * a
        mean[1, axis] += share * b
    between = share * (1 - share) / 2  # on each of a plane's two axes
    covariance[0] += share * (other[0] - covariance[0]) + between * first
    covariance[1] += share * (other[1] - covariance[1]) + between * second
    covariance[2] += share * (other[2] - covariance[2]) + between * both


@kernel
def _likelihoods(fixes: PairFixes) -> np.ndarray:
    """Compute how well each regime predicts the fixes, as [moment, regime], with interacting Kalman filters."""
    count, regimes, axes = len(fixes.points), len(OWN_SHARES), fixes.points.shape[2]
    means, covariances = np.zeros((regimes, 2, axes)), np.zeros((regimes, 3))
    covariances[:, :2] = PRIOR_VARIANCE
    pooled_mean, pooled = np.zeros((2, axes)), np.zeros(3)
    chances, likelihoods = np.full(regimes, 1 / regimes), np.ones((count, regimes))
    for moment in range(count):
        weight = 0.0
        for regime in range(regimes):
            weight += chances[regime]
            _blend(pooled_mean, pooled, means[regime], covariances[regime], chances[regime] / weight)
        total = 0.0
        for regime in range(regimes):
            prior = (1 - SWITCH) * chances[regime] + SWITCH / regimes
            _blend(means[regime], covariances[regime], pooled_mean, pooled, SWITCH / regimes / prior)
            acting = regime if fixes.tracked[moment] else 0
            closing = ATTRACTIONS[acting] * fixes.lags[moment]
            _predict(means[regime], covariances[regime], fixes.variances[moment], OWN_SHARES[acting], closing)
            for animal in range(2):
                point = fixes.points[moment, animal]
                if not math.isnan(point[0]):
                    likelihoods[moment, regime] *= _update(
                        means[regime], covariances[regime], animal, point, fixes.error
                    )
            chances[regime] = prior * likelihoods[moment, regime]
            total += chances[regime]
        for regime in range(regimes):
            chances[regime] /= total
            likelihoods[moment, regime] /= total
    return likelihoods


@inner
def _forward_backward(
    likelihoods: np.ndarray, frequencies: np.ndarray, switch: float, chances: np.ndarray
) -> np.ndarray:
    """Fill in each regime's chance at each moment, and return the expected number of switches to each."""
    count, regimes = likelihoods.shape
    totals, before = np.zeros(count), frequencies
    for moment in range(count):
        for regime in range(regimes):
            prior = (1 - switch) * before[regime] + switch * frequencies[regime]
            chances[moment, regime] = prior * likelihoods[moment, regime]
            totals[moment] += chances[moment, regime]
        for regime in range(regimes):
            chances[moment, regime] /= totals[moment]
        before = chances[moment]
    backward, switches = np.ones(regimes), np.zeros(regimes)
    for moment in range(count - 1, -1, -1):
        redrawn = 0.0
        for regime in range(regimes):
            chances[moment, regime] *= backward[regime]
            backward[regime] *= likelihoods[moment, regime] / totals[moment]
            switches[regime] += switch * frequencies[regime] * backward[regime]
            redrawn += switch * frequencies[regime] * backward[regime]
        for regime in range(regimes):
            backward[regime] = (1 - switch) * backward[regime] + redrawn
    return switches


@kernel
def _regime_probabilities(likelihoods: np.ndarray) -> np.ndarray:
    """Compute each regime's probability as [moment, regime], from a hidden Markov chain fitted to this pair."""
    count, regimes = likelihoods.shape
    frequencies, switch, chances = np.full(regimes, 1 / regimes), SWITCH, np.empty((count, regimes))
    for _ in range(EM_ROUNDS):
        switches = _forward_backward(likelihoods, frequencies, switch, chances) + 1e-3
        frequencies, switch = switches / switches.sum(), min(switches.sum() / count, 0.5)
    return chances


def companionship(fixes: PairFixes) -> tuple[np.ndarray, np.ndarray]:
    """Estimate two animals' own share of their movement, and their attraction over the lag, up to each moment."""
    chances = _regime_probabilities(_likelihoods(fixes))
    own = np.exp(chances @ np.log(OWN_SHARES))  # a plain mean would let a slight doubt swamp a close bond
    return np.where(fixes.tracked, own, 1), chances @ ATTRACTIONS * fixes.lags * fixes.tracked


@kernel
def smoothed_separation(fixes: PairFixes, own: np.ndarray, closing: np.ndarray) -> tuple[np.ndarray, ...]:
    """Estimate the first animal's position less the second's, from all the fixes before and after.

    Parameters
    ----------
    fixes
        The fixes of both animals.
    own, closing
        The two arrays that `companionship` gives for them.

    Returns
    -------
    mean, variance, onward
        The separation in metres as [axis, moment], its variance on each axis, and its covariance with the next.
    """
    count, axes = len(fixes.points), fixes.points.shape[2]
    means, covariances = np.zeros((count, 2, axes)), np.zeros((count, 3))
    covariances[0, :2] = PRIOR_VARIANCE
    for moment in range(count):
        if moment:
            means[moment], covariances[moment] = means[moment - 1], covariances[moment - 1]
        _predict(means[moment], covariances[moment], fixes.variances[moment], own[moment], closing[moment])
        for animal in range(2):
            if not math.isnan(fixes.points[moment, animal, 0]):
                _update(means[moment], covariances[moment], animal, fixes.points[moment, animal], fixes.error)

    onward, predicted, ahead = np.zeros(count), np.zeros((2, axes)), np.zeros(3)
    for moment in range(count - 2, -1, -1):  # Rauch, Tung and Striebel's pass back through time
        now, then = covariances[moment], covariances[moment + 1]
        predicted[:], ahead[:] = means[moment], now
        pull = _predict(predicted, ahead, fixes.variances[moment + 1], own[moment + 1], closing[moment + 1])
        # The covariance of now with ahead, and then the gain, each as the matrix [[a, b], [c, d]].
        a, b = now[0] - pull * (now[0] - now[2]), now[2] + pull * (now[0] - now[2])
        c, d = now[2] + pull * (now[1] - now[2]), now[1] - pull * (now[1] - now[2])
        determinant = ahead[0] * ahead[1] - ahead[2] ** 2
        a, b = (a * ahead[1] - b * ahead[2]) / determinant, (b * ahead[0] - a * ahead[2]) / determinant
        c, d = (c * ahead[1] - d * ahead[2]) / determinant, (d * ahead[0] - c * ahead[2]) / determinant
        for axis in range(axes):
            first = means[moment + 1, 0, axis] - predicted[0, axis]
            second = means[moment + 1, 1, axis] - predicted[1, axis]
            means[moment, 0, axis] += a * first + b * second
            means[moment, 1, axis] += c * first + d * second
        onward[moment] = (a - c) * (then[0] - then[2]) + (b - d) * (then[2] - then[1])
        first, second, both = then[0] - ahead[0], then[1] - ahead[1], then[2] - ahead[2]
        now[0] += a * a * first + 2 * a * b * both + b * b * second
        now[1] += c * c * first + 2 * c * d * both + d * d * second
        now[2] += a * c * first + (a * d + b * c) * both + b * d * second
    variance = covariances[:, 0] + covariances[:, 1] - 2 * covariances[:, 2]
    return (means[:, 0] - means[:, 1]).T.copy(), variance, onward
