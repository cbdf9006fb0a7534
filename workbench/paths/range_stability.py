"""Whether an animal keeps to one range, shifts from one range to another, or does neither.

Home ranges and the verdict on movement at the large scale both ask here. The growth of a density's area cannot tell:
narrow kernels go on filling in a resident's range, and a migrant that comes back has been everywhere by half-time.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

STRETCHES, LOOKS = 8, 120  # of the time, and positions taken in each
MOST_DRIFT, FEWEST_FIXES = 0.5, 30  # of a range that has levelled off
BORDERLINE = 0.03  # in drift, by which another sampling of the same track may differ

# The limits on a shift were chosen on simulated animals and the Ya Ha Tinda elk.
MOST_RANGES = 4
APART = 5  # radii of a range, between the centres of two
PLACES = 120  # at which a track may be cut into ranges
AT_AN_END, BETWEEN = 2, 6  # of those places, in a range at least; a briefer absence is a trip
SEASON, SEASONAL_SHARE = 30 * 86_400, 0.15  # s in one stay, and the share of all the time in such stays


class Settling(NamedTuple):
    """What a track shows of its animal's range."""

    drift: float
    shifted: bool
    fixes: int

    @property
    def levelled_off(self) -> bool:
        """Whether the animal keeps to one range."""
        return self.drift <= MOST_DRIFT and not self.shifted and self.fixes >= FEWEST_FIXES

    @property
    def borderline(self) -> bool:
        """Whether another sampling of the track could decide otherwise."""
        return abs(self.drift - MOST_DRIFT) < BORDERLINE

    def facts(self) -> dict[str, Any]:
        """Return its columns in a table of areas."""
        return {"levelled_off": self.levelled_off, "drift": self.drift, "fixes": self.fixes}


def evenly(weights: np.ndarray, count: int) -> np.ndarray:
    """Choose `count` rows, in order, that each stand for an equal share of the total weight."""
    running = np.cumsum(weights)
    return np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])


def drift(xy: np.ndarray, weights: np.ndarray) -> float:
    """Give the share of the variance in position that lies between stretches of the time, and not within them.

    It is near 0 if each stretch covers the whole range. The furthest 5% are left out, as they are of a home range.
    """
    places = xy[:, evenly(weights, STRETCHES * LOOKS)]
    places -= np.median(places, axis=1, keepdims=True)
    out = np.linalg.norm(places, axis=0)
    kept = np.flatnonzero(out <= np.sort(out)[int(0.95 * len(out))])
    places, stretch = places[:, kept] - places[:, kept].mean(axis=1, keepdims=True), kept // LOOKS
    between = sum(np.bincount(stretch, axis) ** 2 for axis in places) / np.bincount(stretch)
    return float(between.sum() / ((places**2).sum() or 1))


def _cuts(places: np.ndarray) -> Iterator[list[int]]:
    """The edges of the two stretches that leave the least variance within them, then of three, and so on."""
    count = places.shape[1]
    sums = np.cumsum(np.column_stack([np.zeros(len(places)), places]), axis=1)
    edges = np.arange(count + 1)
    for_ends = (edges >= AT_AN_END) & (edges <= count - AT_AN_END)
    first = np.where(for_ends, (sums**2).sum(axis=0) / np.maximum(edges, 1), -np.inf)
    last = np.where(for_ends, ((sums[:, -1:] - sums) ** 2).sum(axis=0) / np.maximum(count - edges, 1), -np.inf)
    yield [0, int(np.argmax(first + last)), count]

    sizes = edges - edges[:, None]  # [start, end]
    squares = ((sums[:, None] - sums[:, :, None]) ** 2).sum(axis=0)
    middle = np.where(sizes >= BETWEEN, squares / np.maximum(sizes, 1), -np.inf)
    explained, starts = first, []
    for _ in range(MOST_RANGES - 2):
        totals = explained[:, None] + middle
        explained = totals.max(axis=0)
        starts.append(totals.argmax(axis=0))
        cuts = [int(np.argmax(explained + last))]
        for start in reversed(starts):
            cuts.insert(0, int(start[cuts[0]]))
        yield [0, *cuts, count]


def _radius(distances: np.ndarray) -> float:
    """The radius that holds two thirds of the time."""
    return float(np.sort(distances)[2 * len(distances) // 3])


def _separation(ranges: list[np.ndarray]) -> float:
    """The greatest distance between two ranges' centres, in radii of a range."""
    centres = np.array([np.median(one, axis=1) for one in ranges])
    out = [np.linalg.norm(one.T - centre, axis=1) for one, centre in zip(ranges, centres, strict=True)]
    # A long stay in a den or at a nest would shrink the common radius to nothing, so it is left out.
    widest = max(_radius(own) for own in out if len(own) >= sum(map(len, out)) / 10)
    radius = _radius(np.concatenate([own for own in out if _radius(own) >= widest / 10]))
    return float(np.linalg.norm(centres[:, None] - centres, axis=2).max() / radius) if radius else 0.0


def _settled_apart(places: np.ndarray, cuts: list[int]) -> bool:
    """Whether these stretches are far apart, and settled in themselves, as those of a free walk are not."""
    each = places.shape[1] // PLACES
    ranges = [places[:, each * start : each * end] for start, end in itertools.pairwise(cuts)]
    separation = _separation(ranges)
    if separation < APART:
        return False
    # A long stay shows best whether the animal settles, and the further apart the ranges, the less it has to.
    within = np.average([drift(one, np.ones(one.shape[1])) for one in ranges], weights=np.diff(cuts) ** 2)
    return bool(within <= MOST_DRIFT + min(separation / 100, 0.15))


def _seasonal(places: np.ndarray, duration: float) -> bool:
    """Whether the animal spends whole seasons in each of two ranges. Over several years, that is no drift."""
    if duration < 4 * SEASON:
        return False
    along = np.linalg.eigh(places @ places.T)[1][:, -1] @ places
    ends = np.quantile(along, [SEASONAL_SHARE / 2, 1 - SEASONAL_SHARE / 2])
    side = along > ends.mean()
    starts = np.flatnonzero(np.diff(side, prepend=~side[0]))
    stays = np.diff(starts, append=len(side)) / len(side)
    seasons = np.bincount(side[starts], stays * (stays * duration >= SEASON), 2)
    return seasons.min() >= SEASONAL_SHARE and _separation([places[:, side], places[:, ~side]]) >= APART


def settling(xy: np.ndarray, weights: np.ndarray) -> Settling:
    """Judge whether one animal keeps to a range, and whether it shifts to another.

    Parameters
    ----------
    xy
        Its positions in order of time, in metres, as [axis, fix].
    weights
        The seconds that each fix stands for.

    Returns
    -------
    Settling
        A shift may be one way, or there and back. An animal that wanders neither levels off nor shifts.
    """
    fixes, whole = len(weights), drift(xy, weights)
    if fixes < FEWEST_FIXES:
        return Settling(whole, False, fixes)
    places = xy[:, evenly(weights, STRETCHES * LOOKS)]
    places -= places.mean(axis=1, keepdims=True)
    cuts = _cuts(places.reshape(len(places), PLACES, -1).mean(axis=2))
    if whole <= MOST_DRIFT:  # an absence too brief to add drift is a trip, unless the track begins or ends with it
        cuts = itertools.islice(cuts, 1)
    shifted = any(_settled_apart(places, each) for each in cuts) or _seasonal(places, weights.sum())
    return Settling(whole, bool(shifted), fixes)
