"""The four encounter probabilities of Benhamou's 2016 lecture, for every pair of animals."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd
import shapely

from workbench.paths.range_stability import settling
from workbench.spaceuse.densities import Estimate, warn_if_coarsened
from workbench.spaceuse.density import Density
from workbench.spaceuse.diffusion_coefficient import Diffusion
from workbench.spaceuse.encounter_times import integration_points, moments_at, periods_of
from workbench.spaceuse.interpolation import (
    PAIR,
    InterpolatedTrack,
    as_times,
    by_pair,
    interpolate,
    norm,
    pair_index,
    pairs_of,
    shared_moments,
)
from workbench.spaceuse.rice import FALL, rice_probability
from workbench.spaceuse.separation import Separation, separation
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.tracks.areas import Circle, area_of
from workbench.tracks.selection import known_ids
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError, seeded, whole_number
from workbench.utils.units import Duration, metres

MAX_DRAWS = 1_000_000  # points drawn at once
SURE_SDS = 6  # standard deviations from an area's edge, where no draw would cross it


class BridgeSettings(TypedDict, total=False):
    """The optional settings that every encounter probability takes."""

    diffusion: Diffusion
    gps_error: float
    max_gap: Duration | None
    activity: str | bool | None


def _interpolated(tracks: Tracks, bridges: BridgeSettings) -> list[InterpolatedTrack]:
    known = list(BridgeSettings.__annotations__)
    for name in bridges:
        if name not in known:
            raise WorkbenchError(f"There is no setting {name!r}. Bridges take {', '.join(known)}.")
    settings: dict[str, Any] = {"diffusion": None, "activity": None, **bridges}
    return interpolate(tracks, **settings)


def _pair_table(values: Any, index: pd.Index, herd: Sequence[InterpolatedTrack]) -> pd.DataFrame:
    """Make a table with a column for each pair, from values as [pair, row]."""
    table = pd.DataFrame(values.T, index, pair_index([track.animal.id for track in herd]), copy=False)
    table.attrs["diffusion"] = {track.animal.id: track.diffusion for track in herd}
    return table


def _simulated(
    shape: shapely.Geometry, mean: np.ndarray, sd: np.ndarray, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Estimate the chance that each Gaussian position lies in a shape, by drawing points."""
    probabilities = np.where(np.isnan(sd), np.nan, shapely.intersects_xy(shape, *mean))
    known = np.flatnonzero(sd > 0)
    edge = shapely.GeometryCollection([shape]).buffer(0).boundary
    shapely.prepare(edge)
    unsure = known[shapely.dwithin(edge, shapely.points(*mean[:, known]), SURE_SDS * sd[known])]
    for chunk in np.array_split(unsure, len(unsure) * draws // MAX_DRAWS + 1):
        x, y = mean[:, chunk, None] + sd[chunk, None] * rng.standard_normal((2, len(chunk), draws))
        probabilities[chunk] = shapely.contains_xy(shape, x, y).mean(axis=1)
    return probabilities


def _presence(tracks: Tracks, area: Any, seed: int) -> Callable[[InterpolatedTrack, np.ndarray, int], np.ndarray]:
    """Make a function that gives an animal's chance of being in the area at some times."""
    shape, rng = area_of(area, tracks.crs), np.random.default_rng(seeded(seed))

    def in_circle(track: InterpolatedTrack, times: np.ndarray, _: int) -> np.ndarray:
        centre = tracks.replace(tracks.fixes[:1].assign(x=shape.x, y=shape.y)).points.T[: len(track.points)]
        mean, variance = track.at(times)
        return rice_probability(shape.radius, norm(mean - centre), np.sqrt(variance))

    def in_polygon(track: InterpolatedTrack, times: np.ndarray, draws: int) -> np.ndarray:
        mean, variance = track._replace(points=tracks.xy[:, track.animal.rows]).at(times)
        return _simulated(shape, mean, np.sqrt(variance), draws, rng)

    return in_circle if isinstance(shape, Circle) else in_polygon


def _pair_products(chances: np.ndarray) -> np.ndarray:
    """Multiply each pair's chances, from [animal, row] to [pair, row]."""
    return np.vstack([chances[first] * chances[first + 1 :] for first in range(len(chances))])


def meeting_in_area(
    tracks: Tracks,
    area: Any,
    *,
    times: Any = None,
    every: Duration | None = None,
    draws: int = 1000,
    seed: int = 0,
    **bridges: Unpack[BridgeSettings],
) -> pd.DataFrame:
    """Compute the probability that two animals are both in an area at given times.

    This is the lecture's first definition of an encounter. The two are taken to move independently between
    fixes. A circle has an exact answer, from the Rice distribution, and polygons are simulated.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    area : tuple, shapely geometry or geopandas.GeoDataFrame
        A circle as (x, y, radius) in metres, or polygons. A GeoDataFrame may have any CRS. Other coordinates
        are in the tracks' CRS.
    times : str, datetime or sequence of these, optional
        The moments to evaluate, in UTC, such as "2004-06-01 07:00". Give this or `every`.
    every : float, str or timedelta, optional
        The time between moments, in seconds or as text such as "15min". By default there are four moments to
        the usual interval between fixes, or fewer if the table would pass 5 million values.
    draws : int, default 1000
        The number of positions simulated for each animal and time, for polygons. An animal's probability p then
        has a standard error of √(p (1 − p) / draws).
    seed : int or None, default 0
        The seed of the positions that are simulated for polygons. None takes a fresh one.
    **bridges
        Settings of the bridges between fixes:

        - ``gps_error`` is the standard deviation of a fix on each axis, in metres. The default is 0.
        - ``diffusion`` is D in m²/s, as one number or one for each id. By default it is each animal's own.
        - ``max_gap`` and ``activity`` are as in `bridge_density`.

    Returns
    -------
    pandas.DataFrame
        Probabilities, with a row for each `time` and a column for each pair (`first`, `second`). A value is NaN
        where one of the two was not tracked. ``attrs["diffusion"]`` holds each animal's D.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.meeting_in_area(herd, (0, 0, 300), every="1D").shape
    (5, 1)
    """
    herd = _interpolated(tracks, bridges)
    presence = _presence(tracks, area, seed)
    moments = moments_at(herd, times, every)
    draws = whole_number(draws, "draws", 1, MAX_DRAWS)
    chances = np.array([presence(track, moments, draws) for track in herd])
    return _pair_table(_pair_products(chances), as_times(moments), herd)


def _period_index(edges: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.searchsorted(edges, times, "right") - 1


def _period_means(period: np.ndarray, chances: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.minimum(np.bincount(period, chances * weights, len(totals)) / np.where(totals > 0, totals, np.nan), 1)


def _by_period(table: pd.DataFrame, period: Duration | None) -> pd.DataFrame | pd.Series:
    return table.iloc[0].rename("probability") if period is None else table


def sharing_area(
    tracks: Tracks, area: Any, *, period: Duration | None = None, seed: int = 0, **bridges: Unpack[BridgeSettings]
) -> pd.DataFrame | pd.Series:
    """Compute the product of the shares of time that two animals spend in an area.

    This is the lecture's second definition of an encounter. The two need not be there at the same time. Each
    share is of all the time for which that animal was tracked.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    area : tuple, shapely geometry or geopandas.GeoDataFrame
        A circle as (x, y, radius) in metres, or polygons. A GeoDataFrame may have any CRS. Other coordinates
        are in the tracks' CRS.
    period : float, str or timedelta, optional
        Give a value for each period of this length, in seconds or as text such as "7D". Periods are counted
        from the first midnight in UTC. By default the whole time is one period.
    seed : int or None, default 0
        The seed of the positions that are simulated for polygons. None takes a fresh one.
    **bridges
        Settings of the bridges between fixes:

        - ``gps_error`` is the standard deviation of a fix on each axis, in metres. The default is 0.
        - ``diffusion`` is D in m²/s, as one number or one for each id. By default it is each animal's own.
        - ``max_gap`` and ``activity`` are as in `bridge_density`.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        The product, from 0 to 1, for each pair (`first`, `second`). With `period`, it is a table with a row for
        the `time` at which each period starts, and a column for each pair. A value is NaN if the two were never
        tracked together. ``attrs["diffusion"]`` holds each animal's D.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.sharing_area(herd, (0, 0, 50_000)).round(3).tolist()
    [1.0]
    """
    herd = _interpolated(tracks, bridges)
    presence = _presence(tracks, area, seed)
    edges = periods_of(herd, period)
    shares = []
    for track in herd:
        moments, spans = shared_moments([track], edges)
        step, times, weights = integration_points(moments[:-1], spans, np.where(spans > 0, 16, 0))
        period_index = _period_index(edges, moments[step])
        chances = presence(track, times, max(4, 400_000 // max(len(times), 400)))
        shares.append(_period_means(period_index, chances, weights, np.bincount(period_index, weights, len(edges))))
    probabilities = _pair_products(np.array(shares))
    for row, pair in zip(probabilities, pairs_of(herd), strict=True):
        moments, spans = shared_moments(pair, edges)
        row[np.bincount(_period_index(edges, moments[:-1]), spans, len(edges)) == 0] = np.nan
    return _by_period(_pair_table(probabilities, as_times(edges), herd), period)


def _chance_within(relative: Separation, times: np.ndarray, distance: float) -> np.ndarray:
    mean, sd = relative.at(times)
    return rice_probability(distance, norm(mean), sd)


def meeting_within(
    tracks: Tracks,
    distance: float,
    *,
    times: Any = None,
    every: Duration | None = None,
    **bridges: Unpack[BridgeSettings],
) -> pd.DataFrame:
    """Compute the probability that two animals are within a distance of each other at given times.

    This is the lecture's third definition of an encounter. Pairs that travel together are recognised from their
    fixes, and allowed for.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    distance : float
        The greatest distance at which two animals count as together, in metres.
    times : str, datetime or sequence of these, optional
        The moments to evaluate, in UTC, such as "2004-06-01 07:00". Give this or `every`.
    every : float, str or timedelta, optional
        The time between moments, in seconds or as text such as "15min". By default there are four moments to
        the usual interval between fixes, or fewer if the table would pass 5 million values.
    **bridges
        Settings of the bridges between fixes:

        - ``gps_error`` is the standard deviation of a fix on each axis, in metres. The default is 0.
        - ``diffusion`` is D in m²/s, as one number or one for each id. By default it is each animal's own.
        - ``max_gap`` and ``activity`` are as in `bridge_density`.

    Returns
    -------
    pandas.DataFrame
        Probabilities, with a row for each `time` and a column for each pair (`first`, `second`). A value is NaN
        where one of the two was not tracked. ``attrs["diffusion"]`` holds each animal's D.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.meeting_within(herd, 100, times="2000-01-02 06:30", gps_error=10).shape
    (1, 1)
    """
    herd = _interpolated(tracks, bridges)
    distance = metres(distance, "distance")
    moments = moments_at(herd, times, every)
    probabilities = np.full((len(herd) * (len(herd) - 1) // 2, len(moments)), np.nan)
    tracked = [track.tracked(moments) for track in herd]
    for row, (i, j) in enumerate(pairs_of(range(len(herd)))):
        both = tracked[i] & tracked[j]
        if both.any():
            probabilities[row, both] = _chance_within(separation(herd[i], herd[j]), moments[both], distance)
    return _pair_table(probabilities, as_times(moments), herd)


def _time_within(first: InterpolatedTrack, second: InterpolatedTrack, distance: float, edges: np.ndarray) -> np.ndarray:
    moments, spans = shared_moments([first, second], edges)
    if not spans.any():
        return np.full(len(edges), np.nan)
    period_index = _period_index(edges, moments[:-1])
    # From one moment to the next μΔ is a straight line. Where it passes far off, there is nothing to add.
    relative = separation(first, second)
    means = relative.at(moments)[0]
    start, move = means[:, :-1], np.diff(means)
    length = norm(move)
    nearest = norm(start + move * np.clip(-(start * move).sum(axis=0) / np.maximum(length, 1e-9) ** 2, 0, 1))
    sd = relative.widest(moments[:-1])
    near = (spans > 0) & (nearest <= distance + FALL * sd)
    slivers = np.minimum(spans / min(first.animal.interval, second.animal.interval), 1)
    pieces = np.clip(np.ceil(8 * np.sqrt(slivers) + 2 * length / np.maximum(sd, distance / 20)), 1, 500)
    step, times, weights = integration_points(moments[:-1], spans, np.where(near, pieces, 0))
    chances = _chance_within(relative, times, distance)
    return _period_means(period_index[step], chances, weights, np.bincount(period_index, spans, len(edges)))


def time_within(
    tracks: Tracks, distance: float, *, period: Duration | None = None, **bridges: Unpack[BridgeSettings]
) -> pd.DataFrame | pd.Series:
    """Compute the share of time that two animals spend within a distance of each other.

    This is the lecture's fourth definition of an encounter: the share of `difference_density` that lies in a
    circle. Pairs that travel together are recognised from their fixes, and allowed for. Steps with a
    probability below 1e-16 are left out.

    Parameters
    ----------
    tracks : Tracks
        The fixes of 2 to 1,000 animals. They need not be fixed at the same moments.
    distance : float
        The greatest distance at which two animals count as together, in metres.
    period : float, str or timedelta, optional
        Give a value for each period of this length, in seconds or as text such as "7D". Periods are counted
        from the first midnight in UTC. By default the whole time is one period.
    **bridges
        Settings of the bridges between fixes:

        - ``gps_error`` is the standard deviation of a fix on each axis, in metres. The default is 0.
        - ``diffusion`` is D in m²/s, as one number or one for each id. By default it is each animal's own.
        - ``max_gap`` and ``activity`` are as in `bridge_density`.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        The share of the time tracked together, from 0 to 1, for each pair (`first`, `second`). With `period`,
        it is a table with a row for the `time` at which each period starts, and a column for each pair. A value
        is NaN if the two were never tracked together. ``attrs["diffusion"]`` holds each animal's D.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> wb.spaceuse.time_within(herd, 50_000).round(3).tolist()
    [1.0]
    """
    herd = _interpolated(tracks, bridges)
    distance = metres(distance, "distance")
    edges = periods_of(herd, period)
    probabilities = np.array(by_pair(functools.partial(_time_within, distance=distance, edges=edges), herd))
    return _by_period(_pair_table(probabilities, as_times(edges), herd), period)


def _known_id(tracks: Tracks, given: Any, name: str) -> Any:
    """Give an animal's id as the tracks hold it: 4049 is "4049" in a file."""
    try:
        return known_ids([given], tracks.animals.index)[0]
    except WorkbenchError as error:
        raise WorkbenchError(f"{name} must be one animal's id. {error}") from None


def difference_density(
    tracks: Tracks, first: Any, second: Any, *, cell: float | None = None, **bridges: Unpack[BridgeSettings]
) -> Density:
    """Estimate where one animal was in relation to another, while both were tracked (the difference UD).

    Parameters
    ----------
    tracks : Tracks
        Tracks that hold both animals.
    first : str or int
        The id of the animal whose position is described.
    second : str or int
        The id of the animal from which it is seen.
    cell : float, optional
        The side of the grid's cells, in metres. By default it suits the smoothing.
    **bridges
        Settings of the bridges between fixes:

        - ``gps_error`` is the standard deviation of a fix on each axis, in metres. The default is 0.
        - ``diffusion`` is D in m²/s, as one number or one for each id. By default it is each animal's own.
        - ``max_gap`` and ``activity`` are as in `bridge_density`.

    Returns
    -------
    Density
        The density of the position of `first`, in metres east and north of `second`. It has no CRS.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> difference = wb.spaceuse.difference_density(herd, 0, 1, cell=50)
    >>> difference.key, difference.kind
    ((0, 1), 'difference')
    """
    require_tracks(tracks)
    ids = [_known_id(tracks, first, "first"), _known_id(tracks, second, "second")]
    if ids[0] == ids[1]:
        raise WorkbenchError(f"A difference is between two animals, but first and second are both {first!r}.")
    tracks = tracks.select(ids)
    pair = sorted(_interpolated(tracks, bridges), key=lambda track: ids.index(track.animal.id))
    plane = tracks.xy_in(pair[0].animal.crs)
    pair = [track._replace(points=plane[:, track.animal.rows]) for track in pair]
    moments, spans = shared_moments(pair)
    if not spans.any():
        raise WorkbenchError(f"{first!r} and {second!r} were never tracked at the same time.")
    _, times, weights = integration_points(moments[:-1], spans, np.where(spans > 0, 12, 0))
    mean, sd = separation(pair[0], pair[1]).at(times)
    bandwidth = np.average(sd, weights=weights)
    facts = settling(mean, weights)._replace(fixes=len(moments)).facts()
    facts |= {"duration": spans.sum(), "bandwidth": bandwidth}
    default_cell = max(bandwidth / 4, float(np.median(norm(mean))) / 200) or 1.0
    estimate = Estimate((first, second), None, Kernels(mean[0], mean[1], sd, weights), default_cell, facts, [])
    density = estimate.gridded("difference", PAIR, cell, files=tracks.reading.files)
    warn_if_coarsened(density, cell, stacklevel=3)
    return density
