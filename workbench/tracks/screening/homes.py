"""Nests and roosts: places where an animal lies as still as a collar does."""

import numpy as np

from workbench.tracks.screening.path import (
    DAY,
    GPS_ERROR,
    SAMPLE,
    Path,
    norm,
)
from workbench.tracks.screening.rests import FEWEST_TRIPS, GOOD_SCATTER, RADII, TRIP, is_still, scatter, stays

HOME_RADIUS, HOME_SHARE = 300, 0.2  # a home holds this share of the fixes within so many metres
NESTING, LONG_NESTING = 10 * DAY, 30 * DAY
POOR_SCATTER = 40  # m, the median error of a collar indoors
UNLIKE_ITSELF = 2  # times as long as any earlier stay


def is_home(path: Path, place: np.ndarray) -> bool:
    """Tell whether a path spends much of its time at a place, as at a nest or a roost."""
    some = path.points[:: len(path) // SAMPLE + 1]
    return bool(len(some)) and bool((norm(some - place) <= GPS_ERROR).mean() >= HOME_SHARE)


def is_nest(piece: Path) -> bool:
    """Tell whether fixes in one place stay too long, and scatter too widely, for a collar on a shelf."""
    if piece.duration < NESTING or not is_still(piece):
        return False
    return scatter(piece) > (GOOD_SCATTER if piece.duration >= LONG_NESTING else POOR_SCATTER)


def has_its_home_elsewhere(path: Path, rest: slice) -> bool:
    """Tell whether the animal keeps coming back to one spot, as to a nest, and never stays long at any other."""
    life = path[: rest.start]
    some = life.points[:: 3 * len(life) // SAMPLE + 1]
    neighbours = (norm(some[:, None] - some) <= HOME_RADIUS).mean(axis=1)
    from_home = norm(path.points - some[neighbours.argmax()])
    out, at_home = from_home[: rest.start] > TRIP, from_home[: rest.start] <= HOME_RADIUS
    returns = np.count_nonzero(np.diff(at_home[out | at_home].astype(int)) > 0)
    if neighbours.max() < HOME_SHARE or from_home[rest.start] <= TRIP or returns < FEWEST_TRIPS:
        return False
    firsts, durations = stays(life, max(RADII))
    return path[rest].duration >= UNLIKE_ITSELF * durations[out[firsts[:-1]]].max(initial=0)
