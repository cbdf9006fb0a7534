"""Steps that are out of an animal's reach."""

from typing import NamedTuple

import numpy as np

from workbench.tracks.screening.path import (
    GPS_ERROR,
    SAMPLE,
    AnimalPath,
    Pace,
    norm,
)

MARGIN = 2.5  # times the top pace, for a leap
BRISK_MARGIN = 1.5  # times a brisk pace, for a step that is suspect only beside a collar lying still
RANGES = 10  # times the width of its range, for a leap however long it took


class Leaps(NamedTuple):
    """For each step of a path, whether it is out of the animal's reach, by three standards."""

    likely: np.ndarray
    sure: np.ndarray
    extreme: np.ndarray

    def backwards(self) -> "Leaps":
        """Give the leaps of the path with time reversed."""
        return Leaps(*(steps[::-1] for steps in self))


def find_leaps(path: AnimalPath, pace: Pace, trusted: np.ndarray) -> Leaps:
    """Judge every step against the pace and the range that the animal shows in its `trusted` steps."""
    rows = np.flatnonzero(trusted)
    seen = path[rows[:: len(rows) // SAMPLE + 1]].points
    extent = float(norm(np.ptp(seen, axis=0))) if len(seen) else np.inf

    def beyond(limit: float) -> np.ndarray:
        # In a long gap, an animal is held back by its range and not by its speed.
        return path.lengths > GPS_ERROR + np.minimum(limit * path.allowances, max(limit, RANGES * extent))

    return Leaps(
        beyond(pace.limit(BRISK_MARGIN, brisk=True)), beyond(pace.limit(MARGIN)), beyond(pace.limit(2 * MARGIN))
    )
