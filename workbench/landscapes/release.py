"""Where elk may be released."""

from typing import Any

import numpy as np

from workbench.landscapes.grid import Grid
from workbench.scenario.groups import Release
from workbench.utils.errors import WorkbenchError


def release_sites(release: Release, grid: Grid, known: np.ndarray) -> np.ndarray:
    """Return how many release sites each cell holds. Only cells with data hold any."""
    sites = np.zeros(grid.shape, np.int32)
    if name := next((name for name in ("points", "polygon", "file") if getattr(release, name)), None):
        _mark_places(sites, _places(release, grid), grid, known, f"release.{name}")
    else:
        name = "square"
        side = max(1, round(release.square * min(grid.shape)))
        top, left = (grid.rows - side) // 2, (grid.columns - side) // 2
        sites[top : top + side, left : left + side] = 1
    sites *= known
    if not sites.any():
        raise WorkbenchError(f"release.{name} covers no cell that has data. {_where_the_map_is(grid)}")
    return sites


def _where_the_map_is(grid: Grid) -> str:
    extent = "The map runs from ({:.0f}, {:.0f}) to ({:.0f}, {:.0f}).".format(*grid.bounds)
    return extent + (" Degrees go as [longitude, latitude], with release.crs EPSG:4326." if grid.crs else "")


def _places(release: Release, grid: Grid) -> Any:
    """Single points or polygons, in the map's coordinates."""
    import geopandas  # slow to import, and most runs use the square
    import shapely

    from workbench.landscapes.places import read_places
    from workbench.utils.projections import moved_shapes, parse_crs

    if release.file:
        places = read_places(release.file, "release.file")
        if grid.crs and not places.crs and not release.crs:
            raise WorkbenchError(f"release.file {release.file} has no CRS. Set release.crs, as in EPSG:26911.")
    else:
        places = geopandas.GeoSeries(
            shapely.points(release.points) if release.points else shapely.Polygon(release.polygon)
        )
    if release.crs:
        places = places.set_crs(parse_crs(release.crs, "release.crs"), allow_override=True)
    if places.crs and not grid.crs:
        raise WorkbenchError(
            "The release sites have a CRS, but a generated map is nowhere on Earth. Give plain metres."
        )
    places = places[~(places.isna() | places.is_empty)].explode()
    if not places.crs:
        return places
    on_map = moved_shapes(places.to_numpy(), places.crs, grid.crs)
    return geopandas.GeoSeries(on_map, index=places.index, crs=grid.crs)


def _mark_places(sites: np.ndarray, places: Any, grid: Grid, known: np.ndarray, name: str) -> None:
    from rasterio.features import rasterize

    from workbench.landscapes.rasters import affine

    kinds = set(places.geom_type)
    if kinds == {"Polygon"}:
        specks = places[places.area < grid.cell_size * places.length / 2]  # too thin to be sure of a cell's centre
        rasterize(places, out=sites, transform=affine(grid))
        if len(specks):
            rasterize(specks.representative_point(), out=sites, transform=affine(grid))
    elif kinds == {"Point"}:
        for number, (row, column) in enumerate(zip(*grid.cells(places.x, places.y), strict=True), 1):
            if not (0 <= row < grid.rows and 0 <= column < grid.columns and known[int(row), int(column)]):
                problem = f"Point {number} of {name} is off the map, or in a cell with no data."
                raise WorkbenchError(f"{problem} {_where_the_map_is(grid)}")
            sites[int(row), int(column)] += 1
    else:
        raise WorkbenchError(f"{name} must hold only points or only polygons, not {sorted(kinds) or 'nothing'}.")
