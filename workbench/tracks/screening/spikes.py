"""Wild fixes within a track: a few at a time, out of the animal's reach, with the track going on as before."""

import dataclasses
from typing import NamedTuple

import numpy as np

from workbench.tracks.schedule import median
from workbench.tracks.screening.path import GPS_ERROR, SHORT_RUN, AnimalPath, Pace, quantile
from workbench.tracks.screening.rests import FEWEST_TRIPS, MANY_TRIPS, OFTEN_AWAY, TRIP_SHARE, are_alike, scatter

MARGIN = 2  # times the animal's top pace
RETURN = 0.4  # the track goes on from within this share of the distance out
COMMON = 0.1  # if there is a trip for every ten fixes, their steps are simply the animal's own
FASTEST_TRIP = 35  # m/s, there and back, so with no help from the wind
NEST = 300  # m. From so small a place, a few are enough
LONGEST_RUN = 2 * SHORT_RUN  # of wild fixes that are also far from one another


class Excursions(NamedTuple):
    """Runs of fixes away from the track, each between the fix that it leaves and the one that it comes back to."""

    leaves: np.ndarray
    returns: np.ndarray
    pace: np.ndarray  # what it would take to reach the nearest of its fixes, in metres for one interval

    def where(self, keep: np.ndarray) -> "Excursions":
        """Keep some of them."""
        return Excursions(*(column[keep] for column in self))

    def fixes(self, count: int) -> np.ndarray:
        """Mark each of so many fixes that is on one of them."""
        changes = np.bincount(self.leaves + 1, minlength=count) - np.bincount(self.returns, minlength=count)
        return np.cumsum(changes) > 0


def _is_journey(path: AnimalPath, leaves: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Whether each run's first and last fixes are on the way to its furthest. Wild fixes fall anywhere."""
    furthest, distance = leaves + 1 + out.argmax(axis=1), out.max(axis=1)
    on_the_way = np.ones(len(leaves), bool)
    for place in 0, out.shape[1] - 1:
        onward = path.distance(leaves + 1 + place, furthest)
        on_the_way &= (onward > 0.15 * distance) & (out[:, place] + onward < 1.2 * distance)
    return on_the_way


def find_excursions(path: AnimalPath, moving: np.ndarray) -> Excursions:
    """Find every short run that leaves the track abruptly and comes back, whether or not the animal could make it."""
    long = path.lengths > max(
        GPS_ERROR, 4 * quantile(path.lengths[moving], 0.5), quantile(path.lengths, 1 - 2 * COMMON)
    )
    starts, found = np.flatnonzero(long), []
    for size in range(1, LONGEST_RUN + 1):
        if size == SHORT_RUN + 1:  # from here on, only runs in which every step is a long one
            long &= path.lengths > quantile(path.lengths, 0.95)
            starts = np.flatnonzero(long)
            for later in range(1, size):
                starts = starts[long[np.minimum(starts + later, len(long) - 1)]]
        if size > SHORT_RUN:
            starts = starts[long[np.minimum(starts + size, len(long) - 1)]]
        if not len(starts):
            break
        leaves = starts[starts + size < len(long)]
        leaves = leaves[long[leaves + size]]
        returns = leaves + size + 1
        apart = path.distance(leaves, returns)
        near = apart < RETURN * np.minimum(path.lengths[leaves], path.lengths[returns - 1])
        if not near.any():
            continue
        leaves, returns, apart = leaves[near], returns[near], apart[near]
        run = leaves[:, None] + np.arange(1, size + 1)
        out = path.distance(leaves[:, None], run)
        away = np.minimum(out, path.distance(returns[:, None], run)).min(axis=1)
        pace = (away - GPS_ERROR) / np.minimum(path.allowances[leaves], path.allowances[returns - 1])
        abrupt = (apart < RETURN * away) & ~_is_journey(path, leaves, out)
        found.append(Excursions(leaves, returns, pace).where(abrupt))
    if not found:
        return Excursions(np.empty(0, int), np.empty(0, int), np.empty(0))
    excursions = Excursions(*map(np.concatenate, zip(*found, strict=True)))
    return excursions.where(np.lexsort((excursions.returns, excursions.leaves)))


def _separate(excursions: Excursions) -> Excursions:
    """The track between two excursions looks like a third, which sets out from a wild fix."""
    keep, back = np.zeros(len(excursions.leaves), bool), 0
    for index, (leaves, returns) in enumerate(
        zip(excursions.leaves.tolist(), excursions.returns.tolist(), strict=True)
    ):
        if leaves >= back:
            keep[index], back = True, returns
    return excursions.where(keep)


def _are_a_habit(path: AnimalPath, trips: Excursions, moving: np.ndarray) -> bool:
    """Whether enough trips set out from one place, as a bird's do from its nest."""
    count = len(trips.leaves)
    if count < FEWEST_TRIPS:
        return False
    spread = scatter(path[trips.leaves[0] : trips.returns[-1]])
    if spread > 2 * median(path.lengths[moving] if moving.any() else path.lengths):
        return False
    enough = spread <= NEST or count >= max(MANY_TRIPS, TRIP_SHARE * len(path))
    return enough and bool(trips.fixes(len(path)).mean() >= OFTEN_AWAY or are_alike(path.lengths[trips.leaves]))


def find_spikes(path: AnimalPath, trusted: np.ndarray) -> tuple[np.ndarray, np.ndarray, Pace]:
    """Find the wild fixes within an animal's track.

    Parameters
    ----------
    path : AnimalPath
    trusted : numpy.ndarray
        For each step, whether it is from the part of the track that is surely the animal moving.

    Returns
    -------
    wild, trips : numpy.ndarray
        For each fix, whether it is wild, and whether it would be if such trips were not a habit.
    pace : Pace
        The animal's own, without the wild fixes.
    """
    excursions = find_excursions(path, trusted)
    away = excursions.fixes(len(path))
    steady = trusted & ~away[:-1] & ~away[1:]
    pace = Pace.of(path, steady)
    beyond = _separate(excursions.where(excursions.pace > pace.limit(MARGIN)))
    trips = beyond.where(beyond.pace < FASTEST_TRIP * path.interval)
    if _are_a_habit(path, trips, steady):
        usual = quantile(trips.pace, 0.9)
        pace = dataclasses.replace(pace, top=max(pace.top, usual), brisk=max(pace.brisk, usual))
        is_wild = beyond.pace > pace.limit(MARGIN)
        return beyond.where(is_wild).fixes(len(path)), beyond.where(~is_wild).fixes(len(path)), pace
    return beyond.fixes(len(path)), np.zeros(len(path), bool), pace
