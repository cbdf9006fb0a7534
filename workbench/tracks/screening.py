"""Fixes that cannot be right, and endings that are no longer an animal's."""

import functools
import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

# A spike ends within this share of its shorter leg from where it began.
RETURN = 0.3
# The least length (m) and speed (m/s) of a spike: if it is out of character for the animal, and for any animal.
UNLIKE_ITSELF, UNLIKE_ANY = (1000, 2), (200, 70)
TOP_QUANTILE, TOP_MARGIN = 0.999, 1.5  # an animal's top speed, and by how much a spike must beat it
MIN_STEPS = 5  # to know an animal's character
HABIT = 0.1  # trips that make up more of the fixes than this, as a seabird's from its nest, are real
STILL_RADIUS, STILL_TIME, STILL_FIXES = 50, 86_400, 5
# A still ending is one more rest after this many, each this share of its length: by chance, the last may be longest.
OFTEN, AS_LONG = 2, 0.5
LEAP_LENGTH, LEAP_RATIO = 100_000, 50
LEAST_WORN = 1 / 3  # of the fixes. With fewer, what moved may be the collar on its way to a sedentary animal
BENCH_RADIUS = 200  # m, which holds nine in ten of the fixes of a collar that lies indoors


@dataclass
class Fixes:
    """In order of animal and time."""

    rows: np.ndarray  # of the table
    animal: np.ndarray
    seconds: np.ndarray
    points: np.ndarray  # [axis, fix]

    def without(self, drop: np.ndarray) -> Self:
        arrays = self.rows, self.animal, self.seconds, self.points
        return type(self)(*(array.compress(~drop, axis=-1) for array in arrays)) if drop.any() else self

    def distance(self, start: np.ndarray | slice, end: np.ndarray | slice) -> np.ndarray:
        between = self.points[:, end] - self.points[:, start]
        squares = np.einsum("ij,ij->j", between, between)
        return np.sqrt(squares, out=squares)

    @functools.cached_property
    def steps(self) -> np.ndarray:
        """Lengths from each fix to the next, NaN between animals."""
        lengths = self.distance(slice(-1), slice(1, None))
        lengths[self.animal[1:] != self.animal[:-1]] = np.nan
        return lengths


def repeats(fixes: Fixes) -> np.ndarray:
    """Of fixes that share an animal and a time, all but the one that lies best between the fixes around them."""
    again = np.r_[False, ~np.isnan(fixes.steps) & (fixes.seconds[1:] == fixes.seconds[:-1])]
    if not again.any():
        return again
    firsts, moment = np.flatnonzero(~again), np.cumsum(~again) - 1
    shared = np.flatnonzero(again | np.r_[again[1:], False])
    detour = np.zeros(len(shared))
    for side in -1, 1:
        beside = firsts[(moment[shared] + side).clip(0, len(firsts) - 1)]
        counts = (fixes.animal[beside] == fixes.animal[shared]) & (moment[beside] != moment[shared])
        detour += counts * fixes.distance(shared, beside)
    ranked = shared[np.lexsort((detour, moment[shared]))]
    again[ranked] = np.r_[False, np.diff(moment[ranked]) == 0]
    return again


def spikes(fixes: Fixes) -> np.ndarray:
    """Single fixes far from both neighbours, reached or left faster than the animal ever travels.

    A migration does not come straight back, so it is never one, however fast.
    """
    found, length = np.zeros(len(fixes.rows), bool), fixes.steps
    speed = length / np.maximum(np.diff(fixes.seconds), 1)
    if not (speed > UNLIKE_ITSELF[1]).any():
        return found
    reach = np.minimum(length[:-1], length[1:])
    tips = np.flatnonzero(reach > UNLIKE_ANY[0]) + 1
    tips = tips[fixes.distance(tips - 1, tips + 1) < RETURN * reach[tips - 1]]
    travel = speed.copy()
    travel[tips - 1] = travel[tips] = np.nan
    tips = tips[np.maximum(speed[tips - 1], speed[tips]) > UNLIKE_ITSELF[1]]
    for own in np.split(tips, np.flatnonzero(np.diff(fixes.animal[tips])) + 1) if len(tips) else ():
        start, end = np.searchsorted(fixes.animal, fixes.animal[own[0]] + np.arange(2))
        usual = travel[start : end - 1]
        usual = usual[~np.isnan(usual)]
        pace = np.maximum(speed[own - 1], speed[own])
        too_fast = pace > (TOP_MARGIN * np.quantile(usual, TOP_QUANTILE) if len(usual) else 0)
        odd = too_fast & (reach[own - 1] > UNLIKE_ITSELF[0])
        odd &= len(usual) >= MIN_STEPS and odd.sum() <= max(3, HABIT * (end - start))
        found[own[odd | (too_fast & (pace > UNLIKE_ANY[1]))]] = True
    at = np.flatnonzero(found)  # a good fix between two spikes looks like a third
    run_start = np.maximum.accumulate(np.where(np.diff(at, prepend=-2) > 1, at, 0))
    found[at[(at - run_start) % 2 == 1]] = False
    return found


def _still_before(fixes: Fixes, start: int, end: int) -> int:
    """Where the spell of lying still that leads up to `end` began; `end` if there is none."""
    if end - start < STILL_FIXES:
        return end
    place = np.median(fixes.points[:, end - STILL_FIXES : end], axis=1, keepdims=True)
    away = np.linalg.norm(fixes.points[:, start:end] - place, axis=0) > STILL_RADIUS
    since = start + np.flatnonzero(away & np.r_[True, away[:-1]]).max(initial=-1) + 1
    long_enough = end - since >= STILL_FIXES and fixes.seconds[end - 1] - fixes.seconds[since] >= STILL_TIME
    return int(since) if long_enough else end


def _often_as_still(fixes: Fixes, start: int, end: int, spell: slice) -> bool:
    """Whether the fixes from `start` to `end` hold several separate rests about as long as `spell`."""
    seconds = fixes.seconds[start:end]
    needed = max(STILL_TIME, AS_LONG * (fixes.seconds[spell.stop - 1] - fixes.seconds[spell.start]))
    count = max(3, int(AS_LONG * (spell.stop - spell.start)))
    if end - start < OFTEN * count:
        return False
    windows = pd.DataFrame(fixes.points[:, start:end].T).rolling(count)
    near = (windows.max() - windows.min()).to_numpy().max(axis=1) <= 2 * STILL_RADIUS
    rests, free = 0, 0
    for last in np.flatnonzero(near):
        first = min(last - count + 1, np.searchsorted(seconds, seconds[last] - needed, "right") - 1)
        if (
            first >= free
            and np.ptp(fixes.points[:, start + first : start + last + 1], axis=1).max() <= 2 * STILL_RADIUS
        ):
            rests, free = rests + 1, int(last)
            if rests == OFTEN:
                return True
    return False


def stationary_endings(fixes: Fixes) -> np.ndarray:
    """For each animal that ends by lying still, the fix at which that began. Lone GPS errors do not break it."""
    starts = np.flatnonzero(np.r_[True, fixes.animal[1:] != fixes.animal[:-1]])
    lasts = np.r_[starts[1:], len(fixes.rows)] - 1
    final = np.maximum(lasts[:, None] - np.arange(STILL_FIXES), starts[:, None])
    place = np.median(fixes.points[:, final], axis=2)
    nearby = np.linalg.norm(fixes.points[:, final] - place[:, :, None], axis=0) <= STILL_RADIUS
    found = []
    for one in np.flatnonzero(nearby.sum(axis=1) >= STILL_FIXES - 1):
        start, last = starts[one], lasts[one]
        since, spells = last + 1, []
        while (earlier := _still_before(fixes, start, since)) < since:  # scavengers drag a collar, and it lies again
            spells.append(slice(earlier, since))
            since = earlier
        if spells and not _often_as_still(fixes, start, since, max(spells, key=lambda one: one.stop - one.start)):
            found.append(since)
    return np.array(found, np.intp)


def leaps(length: np.ndarray) -> np.ndarray:
    """The fixes that end steps out of all proportion to the rest, as from the workshop to the study area."""
    far = np.flatnonzero(length > LEAP_LENGTH)
    return far[length[far] > LEAP_RATIO * np.nanquantile(length, 0.9)] + 1 if len(far) else far


def on_the_animal(points: np.ndarray) -> slice:
    """Of one collar's [fix, axis], all but those at either end where it lay still, a leap away from where it moved."""

    def moves(part: np.ndarray) -> bool:
        out = np.linalg.norm(part - np.median(part, axis=0), axis=1)
        return len(part) > 2 and np.quantile(out, 0.9, method="lower") > BENCH_RADIUS

    edges = [0, *leaps(np.linalg.norm(np.diff(points, axis=0), axis=1)), len(points)]
    moving = [span for span in itertools.pairwise(edges) if len(edges) > 2 and moves(points[slice(*span)])]
    start, end = (moving[0][0], moving[-1][1]) if moving else (0, 0)
    return slice(start, end) if end - start >= LEAST_WORN * len(points) else slice(0, len(points))
