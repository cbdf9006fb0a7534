"""Whether an animal keeps to one range, shifts from one range to another, or does neither.

Home ranges and the verdict on movement at the large scale both ask here. The growth of a density's area cannot tell:
narrow kernels go on filling in a resident's range, and a migrant that comes back has been everywhere by half-time.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

STRETCHES = 8  # into which a track's time is divided
POSITIONS_PER_STRETCH = 120
MOST_DRIFT = 0.5  # of a range that has levelled off
FEWEST_FIXES = 30  # likewise
BORDERLINE = 0.03  # in drift, by which another sampling of the same track may differ

# The limits on a shift were chosen on simulated animals and the Ya Ha Tinda elk.
MAX_RANGES = 4
MIN_SEPARATION = 5  # radii of a range, between the centres of two
SEGMENTS = 120  # of equal time, between which a track may be cut into ranges
SHORTEST_END_RANGE = 2  # segments in the first or last range
SHORTEST_MIDDLE_RANGE = 6  # segments in any other range; a briefer absence is a trip
SEASON = 30 * 86_400  # s in one stay
SEASONAL_SHARE = 0.15  # of all the time, in such stays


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
    places = xy[:, evenly(weights, STRETCHES * POSITIONS_PER_STRETCH)]
    places -= np.median(places, axis=1, keepdims=True)
    distances = np.linalg.norm(places, axis=0)
    kept = np.flatnonzero(distances <= np.sort(distances)[int(0.95 * len(distances))])
    places = places[:, kept] - places[:, kept].mean(axis=1, keepdims=True)
    stretch = kept // POSITIONS_PER_STRETCH
    between = sum(np.bincount(stretch, axis) ** 2 for axis in places) / np.bincount(stretch)
    return float(between.sum() / ((places**2).sum() or 1))


def _cuts(places: np.ndarray) -> Iterator[list[int]]:
    """The edges of the two stretches that leave the least variance within them, then of three, and so on."""
    count = places.shape[1]
    sums = np.cumsum(np.column_stack([np.zeros(len(places)), places]), axis=1)
    edges = np.arange(count + 1)
    for_ends = (edges >= SHORTEST_END_RANGE) & (edges <= count - SHORTEST_END_RANGE)
    first = np.where(for_ends, (sums**2).sum(axis=0) / np.maximum(edges, 1), -np.inf)
    last = np.where(for_ends, ((sums[:, -1:] - sums) ** 2).sum(axis=0) / np.maximum(count - edges, 1), -np.inf)
    yield [0, int(np.argmax(first + last)), count]

    sizes = edges - edges[:, None]  # [start, end]
    squares = ((sums[:, None] - sums[:, :, None]) ** 2).sum(axis=0)
    middle = np.where(sizes >= SHORTEST_MIDDLE_RANGE, squares / np.maximum(sizes, 1), -np.inf)
    explained, starts = first, []
    for _ in range(MAX_RANGES - 2):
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
    centres = np.array([np.median(positions, axis=1) for positions in ranges])
    distances = [
        np.linalg.norm(positions.T - centre, axis=1) for positions, centre in zip(ranges, centres, strict=True)
    ]
    # A long stay in a den or at a nest would shrink the common radius to nothing, so it is left out.
    widest = max(_radius(in_range) for in_range in distances if len(in_range) >= sum(map(len, distances)) / 10)
    radius = _radius(np.concatenate([in_range for in_range in distances if _radius(in_range) >= widest / 10]))
    return float(np.linalg.norm(centres[:, None] - centres, axis=2).max() / radius) if radius else 0.0


def _settled_apart(places: np.ndarray, cuts: list[int]) -> bool:
    """Whether these stretches are far apart, and settled in themselves, as those of a free walk are not."""
    per_segment = places.shape[1] // SEGMENTS
    ranges = [places[:, per_segment * start : per_segment * end] for start, end in itertools.pairwise(cuts)]
    separation = _separation(ranges)
    if separation < MIN_SEPARATION:
        return False
    # A long stay shows best whether the animal settles, and the further apart the ranges, the less it has to.
    within = np.average([drift(stretch, np.ones(stretch.shape[1])) for stretch in ranges], weights=np.diff(cuts) ** 2)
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
    return seasons.min() >= SEASONAL_SHARE and _separation([places[:, side], places[:, ~side]]) >= MIN_SEPARATION


def settling(xy: np.ndarray, weights: np.ndarray) -> Settling:
    """Judge whether one animal keeps to a range, and whether it shifts to another.

    Parameters
    ----------
    xy : numpy.ndarray
        Its positions in order of time, in metres, as [axis, fix].
    weights : numpy.ndarray
        The seconds that each fix stands for.

    Returns
    -------
    Settling
        A shift may be one way, or there and back. An animal that wanders neither levels off nor shifts.
    """
    fixes = len(weights)
    track_drift = drift(xy, weights)
    if fixes < FEWEST_FIXES:
        return Settling(track_drift, False, fixes)
    places = xy[:, evenly(weights, STRETCHES * POSITIONS_PER_STRETCH)]
    places -= places.mean(axis=1, keepdims=True)
    cuts = _cuts(places.reshape(len(places), SEGMENTS, -1).mean(axis=2))
    if (
        track_drift <= MOST_DRIFT
    ):  # an absence too brief to add drift is a trip, unless the track begins or ends with it
        cuts = itertools.islice(cuts, 1)
    shifted = any(_settled_apart(places, edges) for edges in cuts) or _seasonal(places, weights.sum())
    return Settling(track_drift, bool(shifted), fixes)
