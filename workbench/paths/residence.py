"""Time spent in a circle around each fix: residence time, visits and first-passage time.

The path is straight and steady between fixes, and every crossing of the circle is exact. A gap in the record is not
time spent anywhere. Nested bounding boxes around runs of steps let a search skip any run that lies wholly inside or
outside the circle.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.paths.steps_and_turns import STILL, joined
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.kernels import kernel, tight
from workbench.utils.threads import in_threads
from workbench.utils.units import Duration, metres, seconds, several

BOX_BITS = 3  # each box holds 2³ of the level below


@kernel
def _bounding_boxes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Boxes as [box, low or high, axis] around 8, 64, ... steps, and where each level starts among them."""
    levels, count = [0, 0], len(points) - 1
    while count > 1:
        count = ((count - 1) >> BOX_BITS) + 1
        levels.append(levels[-1] + count)
    boxes = np.empty((levels[-1], 2, 3))
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    for level in range(1, len(levels) - 1):
        for step in range(len(points) - 1):
            box = boxes[levels[level] + (step >> BOX_BITS * level)]
            for axis in range(3):
                box[0, axis] = min(box[0, axis], points[step, axis], points[step + 1, axis])
                box[1, axis] = max(box[1, axis], points[step, axis], points[step + 1, axis])
    return boxes, np.array(levels)


@tight
def _skip_steps(
    points: np.ndarray, boxes: np.ndarray, levels: np.ndarray, centre: int, step: int, radius: float
) -> int:
    """The end of the longest run from this step that stays on one side of the circle; the step itself if none does."""
    end, level = step, 1
    while level < len(levels) - 1 and step % (1 << BOX_BITS * level) == 0:
        box = levels[level] + (step >> BOX_BITS * level)
        nearest = furthest = 0.0
        for axis in range(3):
            below = boxes[box, 0, axis] - points[centre, axis]
            above = points[centre, axis] - boxes[box, 1, axis]
            nearest += max(below, above, 0.0) ** 2
            furthest += min(below, above) ** 2
        if nearest <= radius**2 <= furthest:
            break
        end = min(step + (1 << BOX_BITS * level), len(points) - 1)
        level += 1
    return end


@tight
def _squared_distance(points: np.ndarray, a: int, b: int) -> float:
    return (points[a, 0] - points[b, 0]) ** 2 + (points[a, 1] - points[b, 1]) ** 2 + (points[a, 2] - points[b, 2]) ** 2


@tight
def crossings(before: float, after: float, length: float, radius: float) -> tuple[float, float]:
    """Give the shares of a step at which its line enters and leaves a circle, or NaN if it misses.

    `before` and `after` are the squared distances of its ends from the centre, and `length` is its squared length.
    """
    closest = 0.5 * (before - after + length)
    half = math.sqrt(closest**2 + length * (radius**2 - before))
    return (closest - half) / length, (closest + half) / length


@kernel
def _residence_ahead(
    points: np.ndarray, times: np.ndarray, centres: np.ndarray, radius: float, max_absence: float, count_visits: bool
) -> np.ndarray:
    """From each centre onward: seconds inside until a long absence, and if asked, the count of later visits."""
    boxes, levels = _bounding_boxes(points)
    result = np.zeros((len(centres), 2))
    last = len(points) - 1
    for row, centre in enumerate(centres):
        step = centre
        last_exit = times[centre]
        inside, ever_out = True, False
        stay, returns = 0.0, 0
        while step < last and (count_visits or times[step] - last_exit <= max_absence):
            end = _skip_steps(points, boxes, levels, centre, step, radius)
            if end > step:
                enters, leaves = (0.0, 1.0) if inside else (1.0, 0.0)
            else:
                end, was_inside = step + 1, inside
                before, after = _squared_distance(points, step, centre), _squared_distance(points, end, centre)
                inside = after <= radius**2
                enters, leaves = crossings(before, after, _squared_distance(points, step, end), radius)
                enters = 0.0 if was_inside else max(enters, 0.0)
                leaves = 1.0 if inside else min(leaves, 1.0)
            ever_out |= not inside
            if enters <= leaves:
                lag = times[end] - times[step]
                absence = times[step] + enters * lag - last_exit
                returns += absence > max_absence + 1e-6
                if not returns:
                    stay += (leaves - enters) * lag
                last_exit = times[step] + leaves * lag
            step = end
        result[row, 0] = stay if ever_out else np.nan
        result[row, 1] = returns
    return result


@kernel
def _first_exits(points: np.ndarray, times: np.ndarray, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """From each centre onward: seconds until the path first reaches each radius, from the smallest up."""
    boxes, levels = _bounding_boxes(points)
    result = np.full((len(centres), len(radii)), np.nan)
    last = len(points) - 1
    for row, centre in enumerate(centres):
        step, ring = centre, 0
        while step < last and ring < len(radii):
            reached = _squared_distance(points, step + 1, centre)
            if reached >= radii[ring] ** 2:
                before = _squared_distance(points, step, centre)
                along = _squared_distance(points, step, step + 1)
                since = times[step] - times[centre]
                lag = times[step + 1] - times[step]
                while ring < len(radii) and reached >= radii[ring] ** 2:
                    result[row, ring] = since + lag * crossings(before, reached, along, radii[ring])[1]
                    ring += 1
            elif step > centre + 64:  # most passages are over before a box would help
                step = max(step, _skip_steps(points, boxes, levels, centre, step, radii[ring]) - 1)
            step += 1
    return result


def tracked_seconds(tracks: Tracks, max_gap: Duration | None = None) -> np.ndarray:
    """Give each fix's time on a clock that stops in a gap, but for as long as crossing it takes at the mean speed."""
    require_tracks(tracks)
    followed = tracks.schedule.followed if max_gap is None else joined(tracks, max_gap)
    gaps = np.flatnonzero(~followed & (np.diff(tracks.animal) == 0))
    if not len(gaps):
        return tracks.seconds
    lags = np.diff(tracks.seconds)
    lengths = np.linalg.norm(np.diff(tracks.points, axis=0), axis=1)
    time = np.bincount(tracks.animal[1:], followed * lags)[tracks.animal[gaps]]
    distance = np.bincount(tracks.animal[1:], followed * lengths)[tracks.animal[gaps]]
    crossing = lengths[gaps] * time / np.maximum(distance, STILL)
    lost = np.zeros(len(tracks.seconds))
    lost[gaps + 1] = np.maximum(lags[gaps] - crossing, 0)
    return tracks.seconds - lost.cumsum()


def _both_ways(
    tracks: Tracks, max_gap: Duration | None, search: Any, columns: int, max_circles: float, *args: object
) -> np.ndarray:
    """What `search` finds ahead of a fix, plus what it finds with time reversed, at up to `max_circles` an animal."""
    all_times = tracked_seconds(tracks, max_gap)
    all_points = tracks.points
    spans = itertools.pairwise(tracks.starts)
    animal_rows = [slice(start, end, max(1, math.ceil((end - start) / max_circles))) for start, end in spans]

    def one_way(task: tuple[slice, bool]) -> np.ndarray:
        rows, backwards = task
        points = all_points[rows.start : rows.stop] - all_points[rows.start]
        times = all_times[rows.start : rows.stop] - all_times[rows.start]
        centres = np.arange(0, len(times), rows.step)
        if backwards:
            points, times, centres = points[::-1].copy(), -times[::-1], len(times) - 1 - centres
        return search(points, times, centres, *args)

    result = np.full((len(all_times), columns), np.nan)
    halves = in_threads(one_way, itertools.product(animal_rows, (False, True)))
    for rows, ahead, behind in zip(animal_rows, halves[::2], halves[1::2], strict=True):
        result[rows] = ahead + behind
    return result


def circle_use(
    tracks: Tracks,
    radius: float,
    max_absence: Duration,
    count_visits: bool,
    max_circles: float = math.inf,
    max_gap: Duration | None = None,
) -> np.ndarray:
    """Give each fix's residence time and its number of visits, as two columns.

    Visits are counted only with `count_visits`, which searches the whole track. An animal with more than `max_circles`
    fixes has values at that many of them, evenly spaced, and NaN at the rest.
    """
    radius = metres(radius, "radius")
    absence = seconds(max_absence, "max_absence", zero=True)
    use = _both_ways(tracks, max_gap, _residence_ahead, 2, max_circles, radius, absence, count_visits)
    use[:, 1] += 1  # the visit in which the fix was taken
    return use


def residence_time(
    tracks: Tracks, radius: float, max_absence: Duration = 0, *, max_gap: Duration | None = None
) -> pd.Series:
    """Measure the time spent in a circle around each fix, before and after it, until the animal stays away.

    The path is taken to be straight and steady between fixes.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    radius : float
        The radius of the circle, in metres.
    max_absence : duration, default 0
        The longest that the animal may be outside the circle without ending its stay, in seconds or as text such as
        "2h".
    max_gap : duration, optional
        The longest time between fixes that counts in full. By default, that is up to two missed fixes in a row. A
        longer gap counts only for the time that crossing it would take at the animal's mean speed.

    Returns
    -------
    pandas.Series
        Seconds, for each row of `tracks.fixes`. It is NaN where the track begins or ends without having been outside
        the circle.

    References
    ----------
    Barraquand and Benhamou (2008). Animal movements in heterogeneous landscapes: identifying profitable places and
    homogeneous movement bouts. Ecology 89, 3336–3348.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> hours = wb.paths.residence_time(line, radius=100, max_absence="2h") / 3600
    >>> round(float(hours.median()))
    20
    """
    use = circle_use(tracks, radius, max_absence, count_visits=False, max_gap=max_gap)
    return pd.Series(use[:, 0], name="residence_time")


def visits(tracks: Tracks, radius: float, max_absence: Duration = 0, *, max_gap: Duration | None = None) -> pd.Series:
    """Count the separate visits that an animal makes, over its whole track, to a circle around each of its fixes.

    This takes time in proportion to the visits found, which for a resident grows with the square of its track's length.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    radius : float
        The radius of the circle, in metres.
    max_absence : duration, default 0
        The longest that the animal may be outside the circle within one visit, in seconds or as text such as "2h".
    max_gap : duration, optional
        The longest time between fixes that counts in full. By default, that is up to two missed fixes in a row. A
        longer gap counts only for the time that crossing it would take at the animal's mean speed.

    Returns
    -------
    pandas.Series
        The number of visits, for each row of `tracks.fixes`. It includes the visit in which the fix was taken.

    References
    ----------
    Benhamou and Riotte-Lambert (2012). Beyond the utilization distribution: identifying home range areas that are
    intensively exploited or repeatedly visited. Ecological Modelling 227, 112–116.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> int(wb.paths.visits(line, radius=100).max())
    1
    """
    use = circle_use(tracks, radius, max_absence, count_visits=True, max_gap=max_gap)
    return pd.Series(use[:, 1].astype(int), name="visits")


def lengths_given(lengths: Any, name: str) -> list[float]:
    """Check an argument that is one length in metres, or several."""
    checked = [metres(length, name) for length in several(lengths)]
    if not checked:
        raise WorkbenchError(f"{name} is empty. Give at least one length, in metres.")
    return checked


def first_passage_time(
    tracks: Tracks, radius: float | Sequence[float], *, max_gap: Duration | None = None
) -> pd.Series | pd.DataFrame:
    """Measure the time taken to cross a circle around each fix, from the last entry before it to the first exit after.

    The path is taken to be straight and steady between fixes.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    radius : float or sequence of float
        The radius of the circle, in metres, or several radii.
    max_gap : duration, optional
        The longest time between fixes that counts in full. By default, that is up to two missed fixes in a row. A
        longer gap counts only for the time that crossing it would take at the animal's mean speed.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        Seconds, for each row of `tracks.fixes`. Several radii give a column each, from the smallest up. It is NaN where
        the track begins or ends without having been outside the circle.

    References
    ----------
    Fauchald and Tveraa (2003). Using first-passage time in the analysis of area-restricted search and habitat
    selection. Ecology 84, 282–288.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> hours = wb.paths.first_passage_time(line, radius=[50, 100]) / 3600
    >>> hours.median().round().to_dict()
    {50.0: 10.0, 100.0: 20.0}
    """
    radii = np.unique(lengths_given(radius, "radius"))
    result = _both_ways(tracks, max_gap, _first_exits, len(radii), math.inf, radii)
    table = pd.DataFrame(result, columns=pd.Index(radii, name="radius"), copy=False)
    return table if np.ndim(radius) else table.iloc[:, 0].rename("first_passage_time")
