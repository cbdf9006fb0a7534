"""One animal's density, and what can be read from it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
import xarray as xr

from workbench.landscapes.grid import Grid
from workbench.spaceuse.animals import index_of
from workbench.spaceuse.outlines import outline, polygon_table
from workbench.spaceuse.tiles import Kernels, Tiles, sum_kernels
from workbench.spaceuse.writing import write_densities
from workbench.tracks.areas import area_of, as_shape
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, number, whole_number
from workbench.utils.files import PathLike
from workbench.utils.threads import in_threads
from workbench.utils.units import rectangle, several

if TYPE_CHECKING:
    import geopandas

Levels = float | Sequence[float]
KINDS = {
    "kernel": "kernel density",
    "ud": "utilisation distribution",
    "id": "intensity distribution",
    "rd": "recursion distribution",
    "difference": "difference distribution",
}
LONE_BANDWIDTH = 10.0  # m, about a GPS's error, for an animal that was seen in one place only
MAX_CELLS = 25_000_000  # of one density
USUAL_CELLS = 2_000_000  # of one density, if cell is not given


def levels_of(levels: Levels) -> list[float]:
    """Check one level or several, and give them as a list."""
    shares = several(levels)
    if not shares or not all(isinstance(share, Real) and 0 < float(share) <= 1 for share in shares):
        raise WorkbenchError(f"A level is a share above 0 and up to 1, such as 0.95, not {levels!r}.")
    return [float(share) for share in shares]


def one_level(level: float) -> float:
    """Check that there is exactly one level, and give it."""
    levels = levels_of(level)
    if len(levels) > 1:
        raise WorkbenchError(f"This takes one level, such as 0.95, not {level!r}.")
    return levels[0]


def round_down(length: float) -> float:
    """Round a length down to 1, 2, 2.5 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(length))
    return power * max(step for step in (0.5, 1, 2, 2.5, 5) if step * power <= length)


def level_cutoffs(tiles: Tiles, levels: Levels) -> tuple[np.ndarray, np.ndarray]:
    """Count the fullest cells that each level takes, and give a mass that parts them from the rest.

    As in R, the cell that crosses the level is left out, unless it is the only one.
    """
    mass = np.append(np.sort(tiles.mass[tiles.mass > 0])[::-1].astype(float), 0)
    running = np.cumsum(mass[:-1])
    counts = np.maximum(np.searchsorted(running, np.array(levels_of(levels)) * running[-1], side="right"), 1)
    return counts, (mass[counts - 1] + mass[counts]) / 2 * (1 - 1e-9)


@dataclass(frozen=True, eq=False, repr=False)
class Density:
    """One animal's use of space, as a probability density on a grid.

    Take one from the result of `bridge_density` or `kernel_density`, or from `difference_density`.

    Attributes
    ----------
    key : object
        The animal's id. It is a tuple of the id and labels if the track was split, or of two ids for a
        difference.
    kind : str
        One of "kernel", "ud", "id", "rd" and "difference".
    crs : pyproj.CRS or None
        The CRS of `grid` and `contour`. It is the tracks' CRS if that is true to scale within 0.5% where the
        animal lives, and otherwise its UTM zone.
    facts : dict
        The data and settings behind the estimate, named as in the columns of `Densities.areas`.
    notes : list of str
        Anything out of the ordinary, such as a rough D or a coarsened cell.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> density = wb.spaceuse.kernel_density(herd)[0]
    >>> density.key, density.kind
    (0, 'kernel')
    """

    key: Any  # the animal's id, with the part's labels if the track was split
    names: Sequence[str]  # of the key's parts
    kind: str
    crs: Any  # of the grid
    tracks_crs: Any
    tiles: Tiles
    sample: Kernels  # some of its kernels, in order of time
    facts: dict[str, Any]
    notes: Sequence[str]
    files: tuple[Path, ...] = ()  # the files that its tracks were read from
    _area_cache: dict[float, float] = field(default_factory=dict)

    @property
    def cell(self) -> float:
        """The side of the grid's cells, in metres."""
        return self.tiles.cell

    @property
    def name(self) -> str:
        """The animal's id as text, followed by any labels from splitting its track."""
        return ", ".join(map(str, self.key)) if len(self.names) > 1 else str(self.key)

    def area(self, level: Levels = 0.95) -> Any:
        """Compute the smallest area, in m², that holds a share of the density.

        The fullest cells are counted. As in R, the cell that crosses the level is left out.

        Parameters
        ----------
        level : float or sequence of float, default 0.95
            The share of the density to enclose, above 0 and up to 1. Several may be given.

        Returns
        -------
        float or pandas.Series
            The area in m². A sequence of levels gives a Series by level.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> density.area(0.5) < density.area(0.95)
        True
        """
        areas = level_cutoffs(self.tiles, level)[0] * self.cell**2
        if not np.ndim(level):
            return float(areas[0])
        return pd.Series(areas, pd.Index(levels_of(level), name="level"), name="area")

    def contour(self, level: Levels = 0.95) -> "geopandas.GeoDataFrame":
        """Draw the polygons that enclose a share of the density (isopleths).

        Parameters
        ----------
        level : float or sequence of float, default 0.95
            The share of the density to enclose, above 0 and up to 1. Several may be given.

        Returns
        -------
        geopandas.GeoDataFrame
            A row for each level, in the density's `crs`. The columns are `id`, any labels from `by`, `level`,
            `area` (m²) and `geometry`.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> density.contour([0.5, 0.95])["level"].tolist()
        [0.5, 0.95]
        """
        return contour_table([self], level, self.crs)

    def share(self, area: Any) -> float:
        """Compute the share of the density that lies in a circle or in polygons.

        Parameters
        ----------
        area : tuple, shapely geometry or geopandas.GeoDataFrame
            A circle as (x, y, radius) in metres, or polygons. A GeoDataFrame may have any CRS. Other coordinates
            are in the tracks' CRS.

        Returns
        -------
        float
            The share, from 0 to 1. A cell on the edge counts by the part of it that is inside.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> round(density.share((0, 0, 50_000)), 3)
        1.0
        """
        shape = as_shape(area_of(area, self.tracks_crs, self.crs))
        west, south, east, north = shape.bounds
        column, row, mass = self.tiles.cells()
        half = self.cell / 2
        x, y = column * self.cell, row * self.cell
        near = (x > west - half) & (x < east + half) & (y > south - half) & (y < north + half)
        x, y, mass = x[near], y[near], mass[near]
        inside = shapely.contains_xy(shape, x, y).astype(float)
        edge = shapely.contains_xy(shape.boundary.buffer(1.5 * half), x, y)
        boxes = shapely.box(x[edge] - half, y[edge] - half, x[edge] + half, y[edge] + half)
        inside[edge] = shapely.area(shapely.intersection(boxes, shape)) / self.cell**2
        return min(float(mass @ inside), 1.0)

    def raster(self, max_cells: float = MAX_CELLS, bounds: Sequence[float] | None = None) -> xr.DataArray:
        """Give the density per m² as a raster, of the whole range or a part of it.

        Parameters
        ----------
        max_cells : float, default 25,000,000
            The most cells in the raster. Past this, neighbouring cells are merged.
        bounds : sequence of float, optional
            The part to give, as (west, south, east, north) in metres of the density's `crs`. The default is all of
            it.

        Returns
        -------
        xarray.DataArray
            Density per m² by `y` and `x`, with north up and an empty rim of one cell. ``attrs["cell_size"]`` is in
            metres.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> density.raster(max_cells=2500).size <= 2500
        True
        """
        column, row, mass = self.tiles.cells()
        if bounds is not None:
            west, south, east, north = np.array(rectangle(bounds, "bounds")) / self.cell
            seen = (column >= west) & (column <= east) & (row >= south) & (row <= north)
            if not seen.any():
                raise WorkbenchError(f"The density of {self.name} has no cell within {bounds!r}, in its own `crs`.")
            column, row, mass = column[seen], row[seen], mass[seen]
        max_cells = max(number(max_cells, "max_cells", 0, math.inf), 9)
        west, north = column.min(), row.max()
        height, width = int(np.ptp(row)), int(np.ptp(column))
        merged = 1  # cells on the side of one cell of the raster
        while (height // merged + 3) * (width // merged + 3) > max_cells:
            merged += 1 + merged // 8
        rows, columns = height // merged + 3, width // merged + 3
        index = ((north - row) // merged + 1) * columns + (column - west) // merged + 1  # inside an empty rim
        size = merged * self.cell
        wkt = self.crs.to_wkt() if self.crs else None
        grid = Grid((west - 0.5) * self.cell - size, (north + 0.5) * self.cell + size, size, rows, columns, wkt)
        values = np.bincount(index, mass / size**2, rows * columns).reshape(rows, columns)
        attrs = {"long_name": KINDS[self.kind], "units": "m-2", "cell_size": size}
        if wkt:
            attrs["grid_mapping"] = "spatial_ref"
        return xr.DataArray(values, grid.empty_maps().coords, ("y", "x"), self.kind, attrs)

    @property
    def grid(self) -> xr.DataArray:
        """The whole density per m², as an xarray array with its CRS; cells are merged past 25 million."""
        return self.raster()

    def _area_from_first(self, share: float) -> float:
        """Compute the 95% area from this first share of the data, with the same smoothing."""
        if share not in self._area_cache:
            running = np.cumsum(self.sample.weight)
            first = self.sample.take(slice(np.searchsorted(running, (share - 1e-9) * running[-1]) + 1))
            tiles = sum_kernels(first, max(self.cell, self.sample.h.min() / 1.5), USUAL_CELLS)
            self._area_cache[share] = float(level_cutoffs(tiles, 0.95)[0][0] * tiles.cell**2)
        return self._area_cache[share]

    def area_curve(self, points: int = 10) -> pd.Series:
        """Compute how the 95% area grows as the data come in, with the smoothing held fixed.

        Parameters
        ----------
        points : int, default 10
            The number of equal shares of the data at which to measure the area, up to 1,000.

        Returns
        -------
        pandas.Series
            The 95% area in m², by the `share` of the data used, counted from the start of the track.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> density.area_curve(4).index.tolist()
        [0.25, 0.5, 0.75, 1.0]
        """
        points = whole_number(points, "points", 1, 1000)
        shares = pd.Index(np.arange(1, points + 1) / points, name="share")
        return pd.Series(in_threads(self._area_from_first, shares), shares, name="area")

    def _summary(self, level: Levels = (0.5, 0.95)) -> dict[str, Any]:
        """Give this density's row in a table of areas."""
        areas = {f"area_{100 * share:g}": area for share, area in self.area(levels_of(level)).items()}
        return areas | {
            "levelled_off": self.facts["levelled_off"],
            "growth": self._area_from_first(1) / self._area_from_first(0.5),
            **self.facts,
            "cell": self.cell,
            "notes": "; ".join(self.notes),
        }

    def save(self, path: PathLike, level: Levels = (0.5, 0.95), overwrite: bool = False) -> None:
        """Save the grid as a GeoTIFF, or its contours as a GeoPackage.

        Parameters
        ----------
        path : str or pathlib.Path
            The file to write. A name that ends in ".tif" gets the density per m², and one in ".gpkg" the contours.
        level : float or sequence of float, default (0.5, 0.95)
            The share of the density that a GeoPackage's contour encloses, above 0 and up to 1. Several may be
            given.
        overwrite : bool, default False
            Whether to replace a file that exists.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> density = wb.spaceuse.kernel_density(herd)[0]
        >>> density.save("density.tif")
        """
        levels = levels_of(level)
        write_densities(path, {"": self}, lambda: self.contour(levels), overwrite)

    def _repr_html_(self) -> str:
        return display.cell(repr(self).strip("<>"), pd.DataFrame([self._summary()], [self.name]))

    def __repr__(self) -> str:
        core, whole = self.area([0.5, 0.95]) / 1e6
        areas = f"50% in {core:.4g} km², 95% in {whole:.4g} km²"
        return f"<{KINDS[self.kind].capitalize()} of {self.name}: {areas}, {self.cell:g} m cells>"


def contour_table(densities: Sequence[Density], level: Levels, crs: Any) -> "geopandas.GeoDataFrame":
    """Make a table of polygons in `crs`, with a row for each density and level."""

    def outlines(density: Density) -> list[shapely.MultiPolygon]:
        return [outline(density.tiles, least) for least in level_cutoffs(density.tiles, level)[1]]

    owners, levels = zip(*itertools.product(densities, levels_of(level)), strict=True)
    shapes = list(itertools.chain.from_iterable(in_threads(outlines, densities)))
    keys = index_of([density.key for density in owners], densities[0].names)
    return polygon_table(keys, levels, shapes, [density.crs for density in owners], crs)
