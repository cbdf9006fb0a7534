"""Nests and roosts: places where an animal lies as still as a collar does."""

import numpy as np

from workbench.tracks.screening.path import (
    DAY,
    GPS_ERROR,
    SAMPLE,
    AnimalPath,
    norm,
)
from workbench.tracks.screening.rests import FEWEST_TRIPS, GOOD_SCATTER, RADII, TRIP, is_still, scatter, stays

HOME_RADIUS, HOME_SHARE = 300, 0.2  # a home holds this share of the fixes within so many metres
NESTING, LONG_NESTING = 10 * DAY, 30 * DAY
POOR_SCATTER = 40  # m, the median error of a collar indoors
UNUSUAL_STAY_RATIO = 2  # times as long as any earlier stay


def is_home(path: AnimalPath, place: np.ndarray) -> bool:
    """Tell whether a path spends much of its time at a place, as at a nest or a roost."""
    sample = path.points[:: len(path) // SAMPLE + 1]
    return bool(len(sample)) and bool((norm(sample - place) <= GPS_ERROR).mean() >= HOME_SHARE)


def is_nest(piece: AnimalPath) -> bool:
    """Tell whether fixes in one place stay too long, and scatter too widely, for a collar on a shelf."""
    if piece.duration < NESTING or not is_still(piece):
        return False
    return scatter(piece) > (GOOD_SCATTER if piece.duration >= LONG_NESTING else POOR_SCATTER)


def has_its_home_elsewhere(path: AnimalPath, rest: slice) -> bool:
    """Tell whether the animal keeps coming back to one spot, as to a nest, and never stays long at any other."""
    before_rest = path[: rest.start]
    sample = before_rest.points[:: 3 * len(before_rest) // SAMPLE + 1]
    neighbours = (norm(sample[:, None] - sample) <= HOME_RADIUS).mean(axis=1)
    from_home = norm(path.points - sample[neighbours.argmax()])
    out, at_home = from_home[: rest.start] > TRIP, from_home[: rest.start] <= HOME_RADIUS
    returns = np.count_nonzero(np.diff(at_home[out | at_home].astype(int)) > 0)
    if neighbours.max() < HOME_SHARE or from_home[rest.start] <= TRIP or returns < FEWEST_TRIPS:
        return False
    firsts, durations = stays(before_rest, max(RADII))
    return path[rest].duration >= UNUSUAL_STAY_RATIO * durations[out[firsts[:-1]]].max(initial=0)
