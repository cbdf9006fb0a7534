"""One animal's fixes, and how far it can go between two of them, by the evidence of its other steps."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.tracks.schedule import median

HOUR, DAY = 3600, 86_400
OUTER = 0.1  # of the fixes at each end, which may not be the animal's
SHORT_RUN = 6  # fixes. So few can be wild together
ENOUGH_FIXES = 2 * SHORT_RUN  # more are needed to show a way of moving, or of lying still
GPS_ERROR = 100  # m. A fix that is out by less is an ordinary one, however slow the animal
FASTEST = 70  # m/s, which no animal keeps up
TOP, BRISK = 0.998, 0.99  # the quantiles of an animal's steps that are its top pace, and a brisk one
SAMPLE = 300  # fixes, evenly spread, that stand for a whole track
ENOUGH_STEPS = 100  # with so many, the longest step seen may be half of what the animal can do


def norm(vectors: np.ndarray) -> np.ndarray:
    """Give the length of each vector, along the last axis."""
    squares = vectors[..., 0] ** 2
    for axis in range(1, vectors.shape[-1]):  # summing along so short an axis would be several times slower
        squares += vectors[..., axis] ** 2
    return np.sqrt(squares)


def quantile(values: np.ndarray, share: float) -> float:
    """Give the value that this share of the others do not exceed, or 0 if there are none."""
    if not len(values):
        return 0.0
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])


@dataclass(frozen=True, eq=False)
class AnimalPath:
    """One animal's fixes in order of time."""

    seconds: np.ndarray
    points: np.ndarray  # [fix, axis], where straight distances are true metres
    interval: float  # its own, in seconds

    def __len__(self) -> int:
        return len(self.seconds)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        if isinstance(rows, slice):
            return type(self)(self.seconds[rows], self.points[rows], self.interval)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)(self.seconds[rows], self.points.take(rows, axis=0), self.interval)  # far quicker than []

    def backwards(self) -> Self:
        """Give the path with time reversed, so that one rule serves both of its ends."""
        return type(self)(-self.seconds[::-1], self.points[::-1], self.interval)

    def distance(self, start: Any, end: Any) -> np.ndarray:
        """Measure from fixes to fixes, in metres."""
        return norm(self.points.take(end, axis=0) - self.points.take(start, axis=0))

    def reach(self, seconds: float, share: float) -> float:
        """Give a quantile of the metres that the path gets in this time, or in half of its own if that is less."""
        starts = np.arange(SAMPLE) * len(self) // SAMPLE
        ends = np.searchsorted(self.seconds, self.seconds[starts] + min(seconds, self.duration / 2))
        within = ends < len(self)
        return quantile(self.distance(starts[within], ends[within]), share)

    @property
    def duration(self) -> float:
        """The seconds from the first fix to the last."""
        return float(self.seconds[-1] - self.seconds[0])

    @functools.cached_property
    def lags(self) -> np.ndarray:
        """The seconds from each fix to the next."""
        return np.diff(self.seconds)

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        """The metres from each fix to the next."""
        return norm(np.diff(self.points, axis=0))

    @functools.cached_property
    def strides(self) -> np.ndarray:
        """Each fix's metres from the next, or from one an hour later if fixes are so quick as to share their error."""
        fixes, ahead = np.arange(len(self)), max(int(min(HOUR, self.duration / 20) / self.interval), 1)
        return self.distance(fixes, np.where(fixes + ahead < len(self), fixes + ahead, np.maximum(fixes - ahead, 0)))

    @functools.cached_property
    def allowances(self) -> np.ndarray:
        """How many usual steps' worth each step may cover, on the most generous view of its time.

        In a longer time the animal may go straight on, and in a shorter one it may sprint.
        """
        intervals = self.lags / self.interval
        return np.maximum(np.maximum(intervals, np.sqrt(intervals)), 0.25)

    @functools.cached_property
    def from_centre(self) -> np.ndarray:
        """Each fix's metres from the median position."""
        return norm(self.points - [median(axis) for axis in self.points.T])


@dataclass(frozen=True)
class Pace:
    """An animal's longer steps, in metres for one of its intervals."""

    top: float
    brisk: float
    steps: int  # that these rest on
    interval: float

    @classmethod
    def of(cls, path: AnimalPath, trusted: np.ndarray) -> Self:
        """Measure the pace of the steps that are `trusted` to be the animal's."""
        paces = (path.lengths / path.allowances)[trusted]
        # The two longest steps never count, because a fault that is not yet found has a way out and a way back.
        top = min(TOP, 1 - 2 / (len(paces) - 1)) if len(paces) > ENOUGH_STEPS / 2 else TOP
        return cls(quantile(paces, top), quantile(paces, min(top, BRISK)), len(paces), path.interval)

    def limit(self, margin: float, brisk: bool = False) -> float:
        """Give the metres in one interval that are `margin` times its pace. Few steps make the margin wider."""
        pace, fastest = self.brisk if brisk else self.top, FASTEST * self.interval
        if self.steps <= SHORT_RUN:
            return max(fastest, margin * pace)
        return min(margin * (1 + ENOUGH_STEPS / self.steps) * pace, max(fastest, margin * pace))
