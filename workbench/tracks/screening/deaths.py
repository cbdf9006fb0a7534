"""A last rest from which the animal never gets up."""

import numpy as np

from workbench.tracks.screening.homes import HOME_RADIUS, UNUSUAL_STAY_RATIO, is_home
from workbench.tracks.screening.path import (
    DAY,
    ENOUGH_FIXES,
    SHORT_RUN,
    AnimalPath,
    norm,
)
from workbench.tracks.screening.rests import GOOD_SCATTER, TRIP, Rest, is_still

LONGEST_LIVE_REST = 5 * DAY  # for which an animal may keep to its nest, or pass for a collar with a poor view
MOST_PLACES = 4  # in which a collar lies after a death, as scavengers and then people move it


def _comes_back(path: AnimalPath, rest: Rest) -> bool:
    """Whether the track leaves a rest and returns to it. A collar that is fetched does not."""
    from_rest = norm(path.points[rest.end :] - path.points[rest.end - 1])
    away = np.flatnonzero((from_rest[:-1] > TRIP) & (from_rest[1:] > TRIP))
    return bool(len(away)) and bool(from_rest[away[0] :].min() <= HOME_RADIUS)


def last_rests(path: AnimalPath, rests: list[Rest]) -> list[Rest]:
    """Pick the rests after which the collar hardly moves again, in order of time."""
    chain = []
    seconds_moving, fixes = 0.0, 0  # the seconds and the fixes of movement after a rest
    end = len(path)
    for rest in [rest for rest in rests if rest.start < len(path)][::-1][:MOST_PLACES]:
        after = path[rest.end : end]
        if not (is_still(after) and np.median(norm(after.points - path.points[rest.end - 1])) > TRIP):  # set down again
            seconds_moving += np.minimum(path.lags[rest.end - 1 : end], 2 * path.interval).sum()
            fixes += len(after)
        if (fixes > SHORT_RUN and seconds_moving > DAY) or _comes_back(path, rest):
            break
        chain.append(rest)
        end = rest.start
    return chain[::-1]


def is_death(path: AnimalPath, rest: Rest, fetched: bool) -> bool:
    """Tell whether a last rest is far longer than any that the animal got up from.

    If the collar was then `fetched`, an earlier den or two do not explain it.
    """
    seen_enough = min(rest.start, rest.end - rest.start) > ENOUGH_FIXES
    usual = rest.long_before if fetched else rest.longest_before
    at_home = is_home(path[: rest.start], path.points[rest.start])
    least = DAY if rest.scatter <= GOOD_SCATTER and not at_home else LONGEST_LIVE_REST
    return seen_enough and rest.seconds >= max(least, UNUSUAL_STAY_RATIO * usual)
