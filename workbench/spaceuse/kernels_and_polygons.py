"""Home ranges from the fixes alone, taken as independent: kernel densities and minimum convex polygons."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import shapely

from workbench.spaceuse.animals import Animal, Parts, Split, animals, by_time, index_of
from workbench.spaceuse.densities import Densities, Estimate
from workbench.spaceuse.density import LONE_BANDWIDTH, Levels, levels_of
from workbench.spaceuse.outlines import polygon_table
from workbench.spaceuse.tiles import Kernels
from workbench.tracks import Tracks
from workbench.utils.units import metres

if TYPE_CHECKING:
    import geopandas


def _weights(animal: Animal, part: np.ndarray, timed: bool) -> np.ndarray:
    return animal.stands_for[part] if timed and animal.stands_for[part].any() else np.ones(part.sum())


def reference_bandwidth(xy: np.ndarray, weights: np.ndarray) -> float:
    """σ n^(−1/6), where n is the number of equal fixes that would say as much. 0 if they all coincide."""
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
    """Each animal's location-based kernel density. The bandwidth is the reference one, unless given in metres."""
    herd, parts, timed = animals(tracks), Parts(tracks, by), by_time(weights)

    def estimates(animal: Animal) -> Iterator[Estimate]:
        for key, part in parts.of(animal):
            xy, weight, notes = animal.xy[:, part], _weights(animal, part, timed), []
            if bandwidth is not None:
                h = metres(bandwidth, "bandwidth")
            elif not (h := reference_bandwidth(xy, weight)):
                h, notes = LONE_BANDWIDTH, ["one place only, so the bandwidth is nominal"]
            kernels = Kernels(xy[0], xy[1], np.full(len(weight), h), weight)
            yield Estimate(key, animal.crs, kernels, h / 8, animal.facts(part) | {"bandwidth": h}, notes)

    return Densities.of(herd, estimates, "kernel", parts, cell)


def hull(animal: Animal, part: np.ndarray, level: float, timed: bool) -> shapely.Geometry:
    """Around the share `level` of the fixes that lie nearest to their mean. Empty if they enclose nothing."""
    xy, weight = animal.xy[:, part].T, _weights(animal, part, timed)
    out = np.hypot(*(xy - np.average(xy, axis=0, weights=weight)).T)
    order = np.argsort(out)
    nearer = np.cumsum(weight[order]) - weight[order]
    kept = xy[out <= out[order][nearer <= level * nearer[-1] * (1 + 1e-12)][-1]]
    shape = shapely.linestrings(np.vstack([kept, kept[:1]])).convex_hull
    return shape if shape.area else shapely.Polygon()


def convex_polygons(
    tracks: Tracks, level: Levels = 0.95, *, weights: str = "time", by: Split = None
) -> "geopandas.GeoDataFrame":
    """Each animal's minimum convex polygon at each level, with its `area` in m²."""
    herd, parts, timed = animals(tracks), Parts(tracks, by), by_time(weights)
    found = [
        (key, share, hull(animal, part, share, timed), animal.crs)
        for animal in herd
        for key, part in parts.of(animal)
        for share in levels_of(level)
    ]
    keys, each_level, shapes, planes = zip(*found, strict=True)
    return polygon_table(index_of(keys, parts.names), each_level, shapes, planes, tracks.crs)
