"""Long rests: spells in which the fixes only scatter around one spot, while the animal would have gone far."""

from typing import NamedTuple

import numpy as np

from workbench.tracks.schedule import median
from workbench.tracks.screening.path import DAY, ENOUGH_FIXES, GPS_ERROR, HOUR, OUTER, SHORT_RUN, AnimalPath, quantile
from workbench.utils.kernels import kernel, tight

RADII = 200, 100, 50, 25  # m, which hold a collar's errors, from dense forest to open ground
STRAYS = 3  # fixes in a row outside the radius end a stay
EXAMINED = 3  # of the longest stays at each radius, besides those with which the track begins and ends
LARGE = 0.02  # of the fixes. A smaller rest matters only near an end of the track
GOOD_SCATTER = 20  # m, the median error of a collar with a fair view of the sky
CONTRAST = 5  # the animal gets this many times as far as a rest's scatter, in as much time
TRIP, FEWEST_TRIPS, TRIP_SHARE = 1000, 4, 0.01  # so many fixes this far from a resting place show that it is alive
MANY_TRIPS, OFTEN_AWAY = 10, 0.05  # no collar is wild in so large a share of its fixes


class Rest(NamedTuple):
    """The fixes from `start` up to `end`."""

    start: int
    end: int
    seconds: float
    scatter: float  # m
    longest_before: float  # seconds, of the animal's earlier stays in as small a place
    longest_after: float
    long_before: float  # the same, leaving out the two longest, which may be dens


@tight
def _point(points: np.ndarray, fix: int) -> tuple[float, float, float]:
    return points[fix, 0], points[fix, 1], points[fix, 2] if points.shape[1] > 2 else 0.0


@kernel
def _stays(points: np.ndarray, radius: float) -> np.ndarray:
    """Cut a path where it leaves the circle around its recent fixes: each stay's first fix, and then the end."""
    firsts, count, first = np.empty(len(points) + 1, np.int64), 0, 0
    while first < len(points):
        firsts[count], count = first, count + 1
        x, y, z = _point(points, first)
        last, inside, fix = first, 1, first + 1
        while fix < len(points) and fix - last <= STRAYS:
            next_x, next_y, next_z = _point(points, fix)
            dx, dy, dz = next_x - x, next_y - y, next_z - z
            if dx * dx + dy * dy + dz * dz <= radius * radius:
                last, inside = fix, inside + 1
                weight = 1 / inside
                x, y, z = x + weight * dx, y + weight * dy, z + weight * dz
            fix += 1
        first = last + 1
    firsts[count] = len(points)
    return firsts[: count + 1]


def stays(path: AnimalPath, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Cut a path into stays within a radius. Give each one's first fix and then the end, and each one's seconds."""
    firsts = _stays(np.ascontiguousarray(path.points), float(radius))
    return firsts, path.seconds[firsts[1:] - 1] - path.seconds[firsts[:-1]]


def scatter(path: AnimalPath) -> float:
    """Give the median distance of some fixes from their centre, in metres."""
    return median(path.from_centre)


def is_still(path: AnimalPath) -> bool:
    """Tell whether some fixes could all be a collar's errors around one spot."""
    if len(path) < 2:
        return False
    if scatter(path) > GPS_ERROR or (scatter(path) > GOOD_SCATTER and wanders(path, 1.25)):
        return False
    return not _makes_trips(path)


def wanders(path: AnimalPath, ratio: float) -> bool:
    """Tell whether fixes scatter further than `ratio` times what they move in an hour or two.

    Errors are drawn afresh in that time, so their ratio is 0.7. A slow walk's is far higher.
    """
    return scatter(path) > ratio * max(median(path.lengths), path.reach(min(2 * HOUR, path.duration / 10), 0.5))


def are_alike(distances: np.ndarray) -> bool:
    """Tell whether some trips are of about one length. Errors come in all sizes."""
    if len(distances) < MANY_TRIPS:
        return quantile(distances, 0.9) <= 3 * distances.min()
    return quantile(distances, 0.75) <= 2 * quantile(distances, 0.25)


def _makes_trips(path: AnimalPath) -> bool:
    """Whether the fixes far from a resting place are an animal's trips, and not lone errors."""
    away = path.from_centre > TRIP
    count = np.count_nonzero(away)
    if count < max(FEWEST_TRIPS, TRIP_SHARE * len(path)):
        return False
    in_runs = 3 * np.count_nonzero(away[:-1] & away[1:]) >= count
    return bool(in_runs or count >= OFTEN_AWAY * len(path) or are_alike(path.from_centre[away]))


def _log_density(distances: np.ndarray, usual: float) -> np.ndarray:
    """Of a point this far out, under a heavy-tailed law on the plane with this median distance."""
    return -2 * np.log(usual) - 2 * np.log1p((distances / usual) ** 2)


def _trimmed(stay: AnimalPath, usual_step: float) -> tuple[int, int]:
    """The run of fixes that is likeliest as errors around one spot, and not as the animal's steps."""
    gain = _log_density(stay.from_centre, max(scatter(stay), 0.1)) - _log_density(stay.strides, max(usual_step, 0.1))
    total = np.append(0, np.cumsum(gain))
    end = int(np.argmax(total - np.minimum.accumulate(total)))
    return int(np.argmin(total[: end + 1])), end


def _rest_in(path: AnimalPath, start: int, end: int, shortest: float) -> tuple[int, int] | None:
    """The rest that a stay holds, if it holds one."""
    if len(path) - (end - start) <= ENOUGH_FIXES:
        return None
    usual_step = median(np.concatenate([path.strides[:start], path.strides[end:]]))
    first, beyond = _trimmed(path[start:end], usual_step)
    rest = path[start + first : start + beyond]
    if len(rest) < SHORT_RUN or rest.duration < shortest or not is_still(rest):
        return None
    others = path[np.r_[:start, end : len(path)]]
    if others.reach(rest.duration, 0.75) <= CONTRAST * scatter(rest):
        return None
    return start + first, start + beyond


def find_rests(path: AnimalPath) -> list[Rest]:
    """Find an animal's longest rests.

    Parameters
    ----------
    path : AnimalPath

    Returns
    -------
    list of Rest
        In order of time. None overlap. Each lasts a day, or a twentieth of a shorter track.
    """
    shortest, rests = min(DAY, path.duration / 20), []
    for radius in RADII:
        firsts, durations = stays(path, radius)
        long = np.flatnonzero(durations >= shortest)
        if not len(long):  # so there is none in a smaller circle either
            break
        longest = long[np.argsort(-durations[long])[:EXAMINED]]
        at_an_end = long[(firsts[long] <= SHORT_RUN) | (firsts[long + 1] >= len(path) - SHORT_RUN)]
        for stay in np.union1d(longest, at_an_end):
            start, end = firsts[stay], firsts[stay + 1]
            inner = start > OUTER * len(path) and end < (1 - OUTER) * len(path)
            if end - start < SHORT_RUN or (inner and end - start < LARGE * len(path)):
                continue
            if rows := _rest_in(path, start, end, shortest):
                rest = path[slice(*rows)]
                third, _, before = np.sort(np.append(durations[:stay], [0, 0, 0]))[-3:]
                later = durations[stay + 1 :].max(initial=0)
                rests.append(Rest(*rows, rest.duration, scatter(rest), before, later, third))
    return _merged(rests)


def _merged(rests: list[Rest]) -> list[Rest]:
    """One rest can be found at several radii. The one at which it stands out most says how unusual it is."""
    merged: list[Rest] = []
    for rest in sorted(rests):
        if not merged or rest.start >= merged[-1].end:
            merged.append(rest)
            continue
        clearer = max(merged[-1], rest, key=lambda candidate: candidate.seconds / max(candidate.longest_before, 1))
        merged[-1] = clearer._replace(start=merged[-1].start, end=max(merged[-1].end, rest.end))
    return merged


def resting(rests: list[Rest], count: int) -> np.ndarray:
    """Mark each of so many fixes that is in a rest."""
    marks = np.zeros(count, bool)
    for rest in rests:
        marks[rest.start : rest.end] = True
    return marks
