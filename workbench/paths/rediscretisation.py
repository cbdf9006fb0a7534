"""Sampling a path in space."""

import math

import numpy as np
import pandas as pd

from workbench.paths.steps_and_turns import joined
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.kernels import kernel
from workbench.utils.units import Duration, metres

MAX_POINTS = 10_000_000


@kernel
def _equal_steps(
    points: np.ndarray, is_joined: np.ndarray, length: float, capacity: int
) -> tuple[np.ndarray, np.ndarray]:
    """The new points, each as the fix before it and the share of the way from there to the next."""
    fixes = np.empty(capacity, np.int64)
    shares = np.zeros(capacity)
    count = 0
    last = np.empty(3)
    for fix in range(len(points)):
        if fix == 0 or not is_joined[fix - 1]:
            fixes[count] = fix
            count += 1
            last[0], last[1], last[2] = points[fix]
        while fix < len(is_joined) and is_joined[fix]:
            before = after = along = 0.0
            for axis in range(3):
                before += (points[fix, axis] - last[axis]) ** 2
                after += (points[fix + 1, axis] - last[axis]) ** 2
                along += (points[fix + 1, axis] - points[fix, axis]) ** 2
            if after < length**2 * (1 - 1e-12) or along == 0:
                break
            closest = 0.5 * (before - after + along)
            share = min(1.0, (closest + math.sqrt(max(0.0, closest**2 + along * (length**2 - before)))) / along)
            fixes[count] = fix
            shares[count] = share
            count += 1
            for axis in range(3):
                last[axis] = points[fix, axis] + share * (points[fix + 1, axis] - points[fix, axis])
    return fixes[:count], shares[:count]


def rediscretise(tracks: Tracks, step_length: float, max_gap: Duration | None = None) -> Tracks:
    """Resample each path in steps of one length, so that its turns no longer depend on the animal's speed.

    Each new point is where the path first gets `step_length` away from the point before. What is left of the path
    before a gap, or before its end, is dropped.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    step_length : float
        The length of every new step, in metres. It may make up to ten million points.
    max_gap : duration, optional
        The longest time between fixes that the path continues across, in seconds or as text such as "3h". By default,
        the path starts afresh wherever a scheduled fix is missing.

    Returns
    -------
    Tracks
        The new points, with interpolated times. Their column `burst` numbers the stretches between gaps.

    References
    ----------
    Bovet and Benhamou (1988). Spatial analysis of animals' movements using a correlated random walk model. Journal of
    Theoretical Biology 131, 419–433.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> path = wb.paths.rediscretise(walk, step_length=25)
    >>> wb.paths.steps(path)["length"].round(3).unique().tolist()
    [25.0]
    """
    require_tracks(tracks)
    length = metres(step_length, "step_length")
    points = tracks.points
    is_joined = joined(tracks, max_gap)
    walked = np.linalg.norm(np.diff(points, axis=0), axis=1)[is_joined].sum()
    if walked / length > MAX_POINTS:
        raise WorkbenchError(f"Steps of {length:g} m could make over {MAX_POINTS:,} points. Raise step_length.")
    fix, share = _equal_steps(points, is_joined, length, int(1.001 * walked / length) + len(points))
    following = fix + (share > 0)
    x, y = tracks.xy_of(points[fix] + share[:, None] * (points[following] - points[fix]))
    time_after_fix = np.rint(1e6 * share * (tracks.seconds[following] - tracks.seconds[fix])).astype("timedelta64[us]")
    ids = tracks.fixes["id"].array.take(fix)
    times = tracks.fixes["time"].array.take(fix)
    fixes = pd.DataFrame({"id": ids, "time": times + time_after_fix, "x": x, "y": y, "burst": np.cumsum(share == 0)})
    return tracks.replace(fixes, interval=math.inf)
