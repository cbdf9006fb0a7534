"""Where one animal is in relation to another: the lecture's μΔ(t) and σΔ(t).

The lecture adds the two bridges' variances, which is right for animals that move independently. Companions stray from
their straight lines together, so for them it is the separation that is bridged.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from workbench.spaceuse.companions import PairFixes, companionship, smoothed_separation
from workbench.spaceuse.interpolation import InterpolatedTrack
from workbench.utils.intervals import ratio
from workbench.utils.kernels import kernel

MIN_Z_SCORE = 3.5  # standard errors, by which two animals' headings must agree
NEAR = 2  # root mean square steps
PACE_TOLERANCE = 3  # the factor by which a few squared steps differ from the mean by chance alone
SLOWEST = 0.01  # of its mean diffusion, for an animal at rest
LEAST_VARIANCE = 1e-4  # m², which keeps the filters from dividing by zero


class Independent(NamedTuple):
    """The separation of two animals that each follow their own bridges."""

    first: InterpolatedTrack
    second: InterpolatedTrack

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return its mean as [axis, time] and its standard deviation, in metres, at times when both were tracked."""
        here, first_variance = self.first.at(times)
        there, second_variance = self.second.at(times)
        return here - there, np.sqrt(first_variance + second_variance)

    def widest(self, times: np.ndarray) -> np.ndarray:
        """Return a bound on the standard deviation, from each of these times to the next fix of either animal."""
        return np.sqrt(self.first.widest(times) + self.second.widest(times))


class Companions(NamedTuple):
    """The separation of two animals that travel together some of the time, with the methods of `Independent`."""

    moments: np.ndarray  # at which either has a fix
    mean: np.ndarray  # [axis, moment]
    variance: np.ndarray
    onward: np.ndarray  # the covariance with the next moment
    wandering: np.ndarray  # the variance that it gains from each moment to the next

    def _before(self, times: np.ndarray) -> np.ndarray:
        return np.clip(np.searchsorted(self.moments, times, "right") - 1, 0, len(self.moments) - 2)

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return its mean as [axis, time] and its standard deviation, in metres, at times when both were tracked."""
        before = self._before(times)
        share = np.clip((times - self.moments[before]) / (self.moments[before + 1] - self.moments[before]), 0, 1)
        mean = self.mean.take(before, axis=1) * (1 - share) + self.mean.take(before + 1, axis=1) * share
        ends = (1 - share) ** 2 * self.variance[before] + share**2 * self.variance[before + 1]
        between = share * (1 - share) * (2 * self.onward[before] + self.wandering[before])
        return mean, np.sqrt(np.maximum(ends + between, 0))

    def widest(self, times: np.ndarray) -> np.ndarray:
        """Return a bound on the standard deviation, from each of these times to the next fix of either animal."""
        before = self._before(times)
        return np.sqrt(
            np.maximum(self.variance[before], self.variance[before + 1]).clip(0) + self.wandering[before] / 4
        )


Separation: TypeAlias = Independent | Companions


@kernel
def _heading_agreement(
    times: np.ndarray, points: np.ndarray, bridged: np.ndarray, other_times: np.ndarray, other: np.ndarray, near: float
) -> float:
    """Compute the z score of the cosines between two animals' simultaneous steps: all, or those begun near."""
    sums, counts = np.zeros(2), np.zeros(2)
    here, before, after = np.zeros(len(points)), np.zeros(len(points)), 1
    first = np.searchsorted(times, other_times[0])
    for fix in range(first, np.searchsorted(times, other_times[-1], "right")):
        while other_times[after] < times[fix]:
            after += 1
        share = (times[fix] - other_times[after - 1]) / max(other_times[after] - other_times[after - 1], 1e-9)
        here, before = before, here
        for axis in range(len(points)):
            here[axis] = other[axis, after - 1] + share * (other[axis, after] - other[axis, after - 1])
        if fix == first or not bridged[fix - 1]:
            continue
        product = own_square = other_square = apart = 0.0
        for axis in range(len(points)):
            own_step, other_step = points[axis, fix] - points[axis, fix - 1], here[axis] - before[axis]
            product += own_step * other_step
            own_square += own_step**2
            other_square += other_step**2
            apart += (points[axis, fix - 1] - before[axis]) ** 2
        if own_square * other_square > 0:
            for test in range(2 if apart <= near**2 else 1):
                sums[test] += product / math.sqrt(own_square * other_square)
                counts[test] += 1
    return (sums / np.sqrt(np.maximum(counts, 1) / 2)).max()


def _without_bursts(track: InterpolatedTrack) -> InterpolatedTrack:
    """Thin bursts, within which position error would pass for movement that the other animal does not share."""
    if track.animal.starts_burst.all():
        return track
    return track._replace(
        animal=track.animal.without_bursts(), points=track.points.compress(track.animal.starts_burst, axis=1)
    )


def _travel_together(first: InterpolatedTrack, second: InterpolatedTrack) -> bool:
    """Tell whether the two head the same way more than chance explains, over the steps of the sparser track."""
    sparser, denser = sorted((first, second), key=lambda track: -track.animal.interval)
    if not (sparser.animal.bridged.any() and denser.animal.bridged.any()):
        return False
    near = NEAR * math.sqrt(np.mean(sparser.animal.lengths[sparser.animal.bridged] ** 2))
    times, bridged = sparser.animal.times, sparser.animal.bridged
    score = _heading_agreement(times, sparser.points, bridged, denser.animal.times, denser.points, near)
    return bool(score > MIN_Z_SCORE)


def _step_variances(track: InterpolatedTrack) -> np.ndarray:
    """Share out 2 D T by the pace around each step, or a separation at rest would pass for shared wandering."""
    animal = track.animal
    squares, time = (
        np.convolve(values * animal.bridged, [1, 2, 1])[1:-1] for values in (animal.lengths**2, animal.active)
    )
    pace = ratio(ratio(squares, time), ratio(squares.sum(), time.sum()))
    pace = np.clip(1, pace / PACE_TOLERANCE, pace * PACE_TOLERANCE)
    return 2 * track.diffusion * animal.active * np.where(animal.bridged, np.fmax(pace, SLOWEST), 1)


def _pair_fixes(first: InterpolatedTrack, second: InterpolatedTrack) -> tuple[np.ndarray, PairFixes]:
    """Merge two animals' fixes, from the last before both were collared to the first after."""
    pair = first, second
    start, end = max(track.animal.times[0] for track in pair), min(track.animal.times[-1] for track in pair)
    rows = [
        slice(np.searchsorted(track.animal.times, start, "right") - 1, np.searchsorted(track.animal.times, end) + 1)
        for track in pair
    ]
    moments = np.union1d(first.animal.times[rows[0]], second.animal.times[rows[1]])
    points, variances = np.full((len(moments), 2, len(first.points)), np.nan), np.zeros((len(moments), 2))
    for column, (track, own_rows) in enumerate(zip(pair, rows, strict=True)):
        points[np.searchsorted(moments, track.animal.times[own_rows]), column] = (
            track.points[:, own_rows].T - first.points[:, 0]
        )
        so_far = np.append(0, np.cumsum(_step_variances(track)))
        variances[1:, column] = np.diff(np.interp(moments, track.animal.times, so_far))
    middles = (moments[:-1] + moments[1:]) / 2
    tracked = np.append(False, first.tracked(middles) & second.tracked(middles))
    lags = np.diff(moments, prepend=moments[0]) / max(track.animal.interval for track in pair)
    error = max(first.gps_error**2, LEAST_VARIANCE)
    return moments, PairFixes(points, variances + LEAST_VARIANCE, lags, tracked, error)


def separation(first: InterpolatedTrack, second: InterpolatedTrack) -> Separation:
    """Model the position of one animal less that of another, between their fixes.

    Parameters
    ----------
    first, second
        The two animals, with their points in one space.

    Returns
    -------
    Independent or Companions
        They are taken as independent unless their steps show otherwise.
    """
    pair = _without_bursts(first), _without_bursts(second)
    if not _travel_together(*pair):
        return Independent(first, second)
    moments, fixes = _pair_fixes(*pair)
    own, closing = companionship(fixes)
    mean, variance, onward = smoothed_separation(fixes, own, closing)
    return Companions(moments, mean, variance, onward, (own * fixes.variances.sum(axis=1))[1:])
