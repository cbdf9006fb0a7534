"""The lecture's four encounter probabilities, for every pair of animals.

All take `diffusion` (m²/s; each animal's own unless given), `gps_error` (m, the SD on each axis), `max_gap` and
`activity`. Tables have a column for each pair, and NaN wherever one of the two was not tracked.
"""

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
from workbench.spaceuse.encounter_times import moments_at, periods_of, through
from workbench.spaceuse.interpolation import (
    PAIR,
    Whereabouts,
    as_times,
    by_pair,
    norm,
    pair_index,
    pairs_of,
    shared_moments,
    whereabouts,
)
from workbench.spaceuse.rice import FALL, rice_probability
from workbench.spaceuse.separation import Separation, separation
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.tracks.areas import Circle, area_of
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError, seeded, whole_number
from workbench.utils.units import Duration, metres

AT_ONCE = 1_000_000  # points drawn
SURE = 6  # standard deviations from an area's edge, where no draw would cross it


class Bridges(TypedDict, total=False):
    diffusion: Diffusion
    gps_error: float
    max_gap: Duration | None
    activity: str | bool | None


def _herd(tracks: Tracks, bridges: Bridges) -> list[Whereabouts]:
    if unknown := bridges.keys() - Bridges.__optional_keys__:
        raise WorkbenchError(
            f"There is no setting {unknown.pop()!r}. Bridges take {', '.join(Bridges.__annotations__)}."
        )
    settings: dict[str, Any] = {"diffusion": None, "activity": None, **bridges}
    return whereabouts(tracks, **settings)


def _table(values: Any, index: pd.Index, herd: Sequence[Whereabouts]) -> pd.DataFrame:
    """From [pair, row]."""
    table = pd.DataFrame(values.T, index, pair_index([one.animal.id for one in herd]), copy=False)
    table.attrs["diffusion"] = {one.animal.id: one.diffusion for one in herd}
    return table


def _simulated(
    shape: shapely.Geometry, mean: np.ndarray, sd: np.ndarray, draws: int, rng: np.random.Generator
) -> np.ndarray:
    found = np.where(np.isnan(sd), np.nan, shapely.intersects_xy(shape, *mean))
    known, edge = np.flatnonzero(sd > 0), shapely.GeometryCollection([shape]).buffer(0).boundary
    shapely.prepare(edge)
    unsure = known[shapely.dwithin(edge, shapely.points(*mean[:, known]), SURE * sd[known])]
    for at in np.array_split(unsure, len(unsure) * draws // AT_ONCE + 1):
        x, y = mean[:, at, None] + sd[at, None] * rng.standard_normal((2, len(at), draws))
        found[at] = shapely.contains_xy(shape, x, y).mean(axis=1)
    return found


def _presence(tracks: Tracks, area: Any, seed: int) -> Callable[[Whereabouts, np.ndarray, int], np.ndarray]:
    """What gives an animal's chance of being in the area at some times: Rice's for a circle, or else so many draws."""
    shape, rng = area_of(area, tracks.crs), np.random.default_rng(seeded(seed))

    def in_circle(one: Whereabouts, times: np.ndarray, _: int) -> np.ndarray:
        centre = tracks.replace(tracks.fixes[:1].assign(x=shape.x, y=shape.y)).points.T[: len(one.points)]
        mean, variance = one.at(times)
        return rice_probability(shape.radius, norm(mean - centre), np.sqrt(variance))

    def in_polygon(one: Whereabouts, times: np.ndarray, draws: int) -> np.ndarray:
        mean, variance = one._replace(points=tracks.xy[:, one.animal.rows]).at(times)
        return _simulated(shape, mean, np.sqrt(variance), draws, rng)

    return in_circle if isinstance(shape, Circle) else in_polygon


def _products(chances: np.ndarray) -> np.ndarray:
    """[pair, row] from [animal, row]."""
    return np.vstack([chances[first] * chances[first + 1 :] for first in range(len(chances))])


def meeting_in_area(
    tracks: Tracks,
    area: Any,
    *,
    times: Any = None,
    every: Duration | None = None,
    draws: int = 1000,
    seed: int = 0,
    **bridges: Unpack[Bridges],
) -> pd.DataFrame:
    """Definition 1: the chance that both are in `area`, at each of `times`, or else `every` so often.

    `area` is a circle (x, y, radius) or polygons. For polygons, each chance comes from `draws` simulated positions.
    """
    herd, inside = _herd(tracks, bridges), _presence(tracks, area, seed)
    moments, draws = moments_at(herd, times, every), whole_number(draws, "draws", 1, AT_ONCE)
    return _table(_products(np.array([inside(one, moments, draws) for one in herd])), as_times(moments), herd)


def _period(edges: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.searchsorted(edges, times, "right") - 1


def _means(period: np.ndarray, chances: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.minimum(np.bincount(period, chances * weights, len(totals)) / np.where(totals > 0, totals, np.nan), 1)


def _by_period(table: pd.DataFrame, period: Duration | None) -> pd.DataFrame | pd.Series:
    return table.iloc[0].rename("probability") if period is None else table


def sharing_area(
    tracks: Tracks, area: Any, *, period: Duration | None = None, seed: int = 0, **bridges: Unpack[Bridges]
) -> pd.DataFrame | pd.Series:
    """Definition 2: the product of the shares of their time that the two spend in `area`.

    Each share is of all the time that animal was tracked. It is a Series by pair, or with `period` a table.
    """
    herd, inside = _herd(tracks, bridges), _presence(tracks, area, seed)
    edges, shares = periods_of(herd, period), []
    for one in herd:
        moments, spans = shared_moments([one], edges)
        step, times, weights = through(moments[:-1], spans, np.where(spans > 0, 16, 0))
        which = _period(edges, moments[step])
        chances = inside(one, times, max(4, 400_000 // max(len(times), 400)))
        shares.append(_means(which, chances, weights, np.bincount(which, weights, len(edges))))
    found = _products(np.array(shares))
    for row, pair in zip(found, pairs_of(herd), strict=True):
        moments, spans = shared_moments(pair, edges)
        row[np.bincount(_period(edges, moments[:-1]), spans, len(edges)) == 0] = np.nan
    return _by_period(_table(found, as_times(edges), herd), period)


def _within(apart: Separation, times: np.ndarray, distance: float) -> np.ndarray:
    mean, sd = apart.at(times)
    return rice_probability(distance, norm(mean), sd)


def meeting_within(
    tracks: Tracks, distance: float, *, times: Any = None, every: Duration | None = None, **bridges: Unpack[Bridges]
) -> pd.DataFrame:
    """Compute the chance that two animals are within a distance of each other at given times (definition 3).

    Parameters
    ----------
    tracks
        Of two animals or more. Pairs that travel together are recognised from their fixes.
    distance
        In metres.
    times, every
        The moments in UTC, or the time between them. By default there are four to the usual interval between fixes.
    **bridges
        `diffusion` (m²/s), `gps_error` (m), `max_gap` and `activity`.

    Returns
    -------
    DataFrame
        A row for each time and a column for each pair, with NaN where one of the two was not tracked.
    """
    herd, distance = _herd(tracks, bridges), metres(distance, "distance")
    moments = moments_at(herd, times, every)
    found, tracked = (
        np.full((len(herd) * (len(herd) - 1) // 2, len(moments)), np.nan),
        [one.tracked(moments) for one in herd],
    )
    for row, (i, j) in enumerate(pairs_of(range(len(herd)))):
        both = tracked[i] & tracked[j]
        if both.any():
            found[row, both] = _within(separation(herd[i], herd[j]), moments[both], distance)
    return _table(found, as_times(moments), herd)


def _time_within(first: Whereabouts, second: Whereabouts, distance: float, edges: np.ndarray) -> np.ndarray:
    moments, spans = shared_moments([first, second], edges)
    if not spans.any():
        return np.full(len(edges), np.nan)
    which = _period(edges, moments[:-1])
    # From one moment to the next μΔ is a straight line. Where it passes far off, there is nothing to add.
    apart = separation(first, second)
    means = apart.at(moments)[0]
    start, move = means[:, :-1], np.diff(means)
    length = norm(move)
    nearest = norm(start + move * np.clip(-(start * move).sum(axis=0) / np.maximum(length, 1e-9) ** 2, 0, 1))
    sd = apart.widest(moments[:-1])
    near = (spans > 0) & (nearest <= distance + FALL * sd)
    slivers = np.minimum(spans / min(first.animal.interval, second.animal.interval), 1)
    pieces = np.clip(np.ceil(8 * np.sqrt(slivers) + 2 * length / np.maximum(sd, distance / 20)), 1, 500)
    step, times, weights = through(moments[:-1], spans, np.where(near, pieces, 0))
    return _means(which[step], _within(apart, times, distance), weights, np.bincount(which, spans, len(edges)))


def time_within(
    tracks: Tracks, distance: float, *, period: Duration | None = None, **bridges: Unpack[Bridges]
) -> pd.DataFrame | pd.Series:
    """Compute the share of their time tracked together that two animals spend within a distance (definition 4).

    Parameters
    ----------
    tracks
        Of two animals or more. Pairs that travel together are recognised from their fixes.
    distance
        In metres.
    period
        A duration, to have a share for each period of that length.
    **bridges
        `diffusion` (m²/s), `gps_error` (m), `max_gap` and `activity`.

    Returns
    -------
    Series or DataFrame
        By pair, or with `period` a row for each period and a column for each pair. A share is the mass of the
        difference UD in a circle.
    """
    herd, distance = _herd(tracks, bridges), metres(distance, "distance")
    edges = periods_of(herd, period)
    found = np.array(by_pair(functools.partial(_time_within, distance=distance, edges=edges), herd))
    return _by_period(_table(found, as_times(edges), herd), period)


def difference_density(
    tracks: Tracks, first: Any, second: Any, *, cell: float | None = None, **bridges: Unpack[Bridges]
) -> Density:
    """Estimate the difference UD: where one animal was in relation to another, while both were tracked.

    Parameters
    ----------
    tracks
        Tracks that hold both animals.
    first, second
        Their ids.
    cell
        The side of the grid's cells, in metres. By default it suits the smoothing.
    **bridges
        `diffusion` (m²/s), `gps_error` (m), `max_gap` and `activity`.

    Returns
    -------
    Density
        Of the position of `first`, in metres east and north of `second`.
    """
    require_tracks(tracks)
    if len((tracks := tracks.select([first, second])).animals) < 2:
        raise WorkbenchError(f"A difference is between two animals, and both of these are {first!r}.")
    pair = sorted(_herd(tracks, bridges), key=lambda one: one.animal.id != first)
    plane = tracks.xy_in(pair[0].animal.crs)
    pair = [one._replace(points=plane[:, one.animal.rows]) for one in pair]
    moments, spans = shared_moments(pair)
    if not spans.any():
        raise WorkbenchError(f"{first!r} and {second!r} were never tracked at the same time.")
    _, times, weights = through(moments[:-1], spans, np.where(spans > 0, 12, 0))
    mean, sd = separation(pair[0], pair[1]).at(times)
    bandwidth = np.average(sd, weights=weights)
    facts = settling(mean, weights)._replace(fixes=len(moments)).facts()
    facts |= {"duration": spans.sum(), "bandwidth": bandwidth}
    fine = max(bandwidth / 4, float(np.median(norm(mean))) / 200) or 1.0
    estimate = Estimate((first, second), None, Kernels(mean[0], mean[1], sd, weights), fine, facts, [])
    density = estimate.gridded("difference", PAIR, cell, files=tracks.reading.files)
    warn_if_coarsened(density, cell, stacklevel=3)
    return density
