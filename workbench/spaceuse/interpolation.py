"""Where animals were at any moment: on the bridge between two fixes, and unknown in a gap."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import Animal, animals
from workbench.spaceuse.bridges import bridge_variance
from workbench.spaceuse.diffusion_coefficient import Diffusion, diffusion_of
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.threads import in_threads
from workbench.utils.units import Duration, metres

MAX_ANIMALS = 1000
PAIR = ["first", "second"]


class InterpolatedTrack(NamedTuple):
    """One animal's position at any time, as a Gaussian on the bridge between two fixes."""

    animal: Animal
    points: np.ndarray  # [axis, fix], where straight distances are true
    diffusion: float
    gps_error: float

    def _between(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the fix at or before each time, the next fix, and the share of the way between them, or NaN."""
        fixes = self.animal.times
        before = np.maximum(np.searchsorted(fixes, times, side="right") - 1, 0)
        after = np.minimum(before + 1, len(fixes) - 1)
        since = times - fixes[before]
        bridged = np.append(self.animal.bridged, False)[before] & (since > 0)
        duration = np.where(bridged, fixes[after] - fixes[before], np.nan)
        return before, after, np.where(since == 0, 0, since / duration)

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the mean position μ(t) as [axis, time], and the variance σ²(t). Both are NaN in a gap."""
        before, after, share = self._between(times)
        mean = self.points.take(before, axis=1) * (1 - share) + self.points.take(after, axis=1) * share
        moved = bridge_variance(self.diffusion, np.append(self.animal.active, 0)[before], share)
        return mean, moved + self.gps_error**2 * (share**2 + (1 - share) ** 2)

    def tracked(self, times: np.ndarray) -> np.ndarray:
        """Tell whether each time falls on a fix or on a bridged step."""
        return ~np.isnan(self._between(times)[2])

    def widest(self, times: np.ndarray) -> np.ndarray:
        """Give the greatest variance σ² within the steps that hold these times."""
        duration = np.append(self.animal.active, 0)[self._between(times)[0]]
        return self.diffusion * duration / 2 + self.gps_error**2


def interpolate(
    tracks: Tracks,
    diffusion: Diffusion = 0,
    gps_error: float = 0,
    max_gap: Duration | None = None,
    activity: str | bool | None = False,
) -> list[InterpolatedTrack]:
    """Check that the tracks hold pairs, and prepare each animal's bridges."""
    herd = animals(tracks, max_gap, activity)
    gps_error = metres(gps_error, "gps_error", zero=True)
    if not 2 <= len(herd) <= MAX_ANIMALS:
        raise WorkbenchError(f"Encounters need from 2 to {MAX_ANIMALS:,} animals, and these tracks have {len(herd):,}.")
    points = tracks.points[:, : 3 if tracks.crs else 2]
    interpolated = []
    for animal in herd:
        coefficient, _ = diffusion_of(animal, diffusion, None, gps_error=gps_error)
        interpolated.append(InterpolatedTrack(animal, points[animal.rows].T.copy(), coefficient, gps_error))
    return interpolated


def pairs_of(herd: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Yield every pair once, in the order that all tables of pairs use."""
    return itertools.combinations(herd, 2)


def by_pair(
    function: Callable[[InterpolatedTrack, InterpolatedTrack], Any], herd: Sequence[InterpolatedTrack]
) -> list[Any]:
    """Call a function on every pair in threads, and list the results in the order of `pairs_of`."""
    rows = in_threads(lambda index: [function(herd[index], other) for other in herd[index + 1 :]], range(len(herd) - 1))
    return list(itertools.chain.from_iterable(rows))


def pair_index(ids: Sequence[Any]) -> pd.MultiIndex:
    """Make the index of a table of pairs."""
    return pd.MultiIndex.from_tuples(list(pairs_of(ids)), names=PAIR)


def shared_moments(
    pair: Sequence[InterpolatedTrack], cuts: np.ndarray | Sequence[float] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """List the animals' fix times and the `cuts`, while all their collars ran.

    Also returns the seconds from each moment to the next, which are 0 where any of the animals was not tracked.
    """
    start, end = max(track.animal.times[0] for track in pair), min(track.animal.times[-1] for track in pair)
    all_times = [*(track.animal.times for track in pair), np.asarray(cuts, float)]
    moments = np.concatenate(
        [times[np.searchsorted(times, start) : np.searchsorted(times, end, "right")] for times in all_times]
    )
    moments.sort(kind="stable")
    moments = moments[np.diff(moments, prepend=-np.inf) > 0]
    middles = (moments[:-1] + moments[1:]) / 2
    return moments, np.diff(moments) * np.all([track.tracked(middles) for track in pair], axis=0)


def as_times(seconds: np.ndarray) -> pd.DatetimeIndex:
    """Convert seconds since 1970 to times in UTC."""
    return pd.DatetimeIndex(np.rint(np.asarray(seconds, float) * 1e6).astype("datetime64[us]"), tz="UTC", name="time")


def norm(vectors: np.ndarray) -> np.ndarray:
    """Compute the lengths of vectors that are given as [axis, ...]."""
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))
