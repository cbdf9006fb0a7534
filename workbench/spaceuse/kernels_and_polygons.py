"""Home ranges from the fixes alone, taken as independent: kernel densities and minimum convex polygons."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import shapely

from workbench.spaceuse.animals import Animal, Parts, Split, animals, index_of, is_weighted_by_time
from workbench.spaceuse.densities import Densities, Estimate, grid_estimates
from workbench.spaceuse.density import LONE_BANDWIDTH, Levels, levels_of
from workbench.spaceuse.outlines import polygon_table
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.utils.units import metres

if TYPE_CHECKING:
    import geopandas


def _weights(animal: Animal, part: np.ndarray, by_time: bool) -> np.ndarray:
    return animal.time_weights[part] if by_time and animal.time_weights[part].any() else np.ones(part.sum())


def reference_bandwidth(xy: np.ndarray, weights: np.ndarray) -> float:
    """Compute σ n^(−1/6) in metres, where n is the effective number of fixes. It is 0 if they all coincide."""
    if np.count_nonzero(weights) < 2:
        return 0.0
    variance = np.trace(np.cov(xy - xy[:, :1], aweights=weights)) / 2
    return float(np.sqrt(variance) * (weights.sum() ** 2 / (weights**2).sum()) ** (-1 / 6))


def kernel_density(
    tracks: Tracks,
    *,
    bandwidth: float | None = None,
    cell: float | None = None,
    weights: str = "time",
    by: Split = None,
) -> Densities:
    """Estimate each animal's use of space with a Gaussian kernel on every fix (kernel density estimate).

    The order of the fixes plays no part. This corresponds to `kernelUD` in R's adehabitatHR.

    Parameters
    ----------
    tracks : Tracks
        The animals' fixes, from `wb.read_tracks`, a run or a walk.
    bandwidth : float, optional
        The kernels' standard deviation, in metres. The default is the reference bandwidth σ n^(−1/6), where n
        is the effective number of fixes. An animal that never moves gets 10 m.
    cell : float, optional
        The side of the grid's cells, in metres. The default is a round number, at most an eighth of the
        bandwidth.
    weights : {"time", "equal"}, default "time"
        Whether a fix counts for the time that it stands for, or all count alike, as they do in R.
    by : str, pandas.Series or list of these, optional
        Split each track by "season", "year", "month", a column of the fixes, or a Series with a label for each
        fix. By default each track is used whole.

    Returns
    -------
    Densities
        A `Density` for each id, or for each (id, label, ...) if `by` is given. Its method `areas` lists the
        areas and every setting that was used.

    References
    ----------
    Worton (1989). Kernel methods for estimating the utilization distribution in home-range studies. Ecology 70,
    164–168.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd, bandwidth=100)
    >>> list(ranges)
    [0, 1]
    >>> ranges[0].cell
    10.0
    """
    herd = animals(tracks)
    parts = Parts(tracks, by)
    by_time = is_weighted_by_time(weights)

    def estimates(animal: Animal) -> Iterator[Estimate]:
        for key, part in parts.of(animal):
            xy = animal.xy[:, part]
            weight = _weights(animal, part, by_time)
            h = reference_bandwidth(xy, weight) if bandwidth is None else metres(bandwidth, "bandwidth")
            notes = []
            if not h:
                h = LONE_BANDWIDTH
                notes.append("one place only, so the bandwidth is nominal")
            kernels = Kernels(xy[0], xy[1], np.full(len(weight), h), weight)
            yield Estimate(key, animal.crs, kernels, h / 8, animal.facts(part) | {"bandwidth": h}, notes)

    return grid_estimates(herd, estimates, "kernel", parts, cell)


def hull(animal: Animal, part: np.ndarray, level: float, by_time: bool) -> shapely.Geometry:
    """Draw the convex hull of the share `level` of the fixes nearest to their mean. It may be empty."""
    xy, weight = animal.xy[:, part].T, _weights(animal, part, by_time)
    distance = np.hypot(*(xy - np.average(xy, axis=0, weights=weight)).T)
    order = np.argsort(distance)
    weight_nearer = np.cumsum(weight[order]) - weight[order]
    within_level = weight_nearer <= level * weight_nearer[-1] * (1 + 1e-12)
    kept = xy[distance <= distance[order][within_level][-1]]
    shape = shapely.linestrings(np.vstack([kept, kept[:1]])).convex_hull
    return shape if shape.area else shapely.Polygon()


def convex_polygons(
    tracks: Tracks, level: Levels = 0.95, *, weights: str = "time", by: Split = None
) -> "geopandas.GeoDataFrame":
    """Compute each animal's minimum convex polygon (MCP).

    The polygon surrounds the fixes that lie nearest to the animal's mean position. This corresponds to `mcp` in
    R's adehabitatHR.

    Parameters
    ----------
    tracks : Tracks
        The animals' fixes, from `wb.read_tracks`, a run or a walk.
    level : float or sequence of float, default 0.95
        The share of the fixes to enclose, above 0 and up to 1. Several may be given.
    weights : {"time", "equal"}, default "time"
        Whether a fix counts for the time that it stands for, or all count alike, as they do in R.
    by : str, pandas.Series or list of these, optional
        Split each track by "season", "year", "month", a column of the fixes, or a Series with a label for each
        fix. By default each track is used whole.

    Returns
    -------
    geopandas.GeoDataFrame
        A row for each animal and level, in the tracks' CRS. A polygon is empty if its fixes enclose nothing.
        The columns are `id`, any labels from `by`, `level`, `area` (m²) and `geometry`.

    References
    ----------
    Mohr (1947). Table of equivalent populations of North American small mammals. American Midland Naturalist
    37, 223–249.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> polygons = wb.spaceuse.convex_polygons(herd, level=[0.5, 0.95])
    >>> list(polygons.columns), len(polygons)
    (['id', 'level', 'area', 'geometry'], 4)
    """
    herd = animals(tracks)
    parts = Parts(tracks, by)
    by_time = is_weighted_by_time(weights)
    rows = [
        (key, share, hull(animal, part, share, by_time), animal.crs)
        for animal in herd
        for key, part in parts.of(animal)
        for share in levels_of(level)
    ]
    keys, levels, shapes, planes = zip(*rows, strict=True)
    return polygon_table(index_of(keys, parts.names), levels, shapes, planes, tracks.crs)
