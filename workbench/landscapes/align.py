"""Putting rasters of any CRS, cell size and extent on one metric grid."""

import contextlib
import math
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rasterio import warp, windows
from rasterio.enums import Resampling
from rasterio.io import DatasetReader
from rasterio.transform import rowcol

from workbench.errors import WorkbenchError
from workbench.landscapes.grid import Grid
from workbench.landscapes.rasters import affine, open_raster, read_band
from workbench.proj import crs_name, metric_crs, parse_crs, pyproj, transformer
from workbench.scenario import LAYERS
from workbench.scenario.groups import Landscape

# Values beyond these are no-data codes that the file does not declare, or are in another unit.
PLAUSIBLE = {"forage": (0, 30_000), "elevation": (-500, 9000), "risk": (0, 1e6)}
LUSH = 1000  # g/m², which few grasslands reach anywhere
UNITS = {"forage": "g/m²", "elevation": "m", "risk": ""}

Bounds = tuple[float, float, float, float]


class Source(NamedTuple):
    layer: str
    raster: DatasetReader
    band: int
    crs: pyproj.CRS
    factor: float

    @property
    def name(self) -> str:
        return f"The {self.layer} raster {Path(self.raster.name).name}"

    @property
    def bounds(self) -> Bounds:
        """Whichever way up the raster is."""
        width, height = self.raster.width, self.raster.height
        x, y = np.array(self.raster.xy([0, height, 0, height], [0, 0, width, width], offset="ul"))
        return x.min(), y.min(), x.max(), y.max()


def _source(layer: str, raster: DatasetReader, land: Landscape) -> Source:
    band, name = getattr(land, f"{layer}_band"), f"The {layer} raster {Path(raster.name).name}"
    if band > raster.count if band else raster.count > 1:
        raise WorkbenchError(
            f"{name} has {raster.count} band{'s' * (raster.count > 1)}. "
            f"Set landscape.{layer}_band to the one to read, from 1 to {raster.count}."
        )
    if raster.transform.is_identity:
        raise WorkbenchError(f"{name} does not say where its cells are. Export it with its georeferencing.")
    own = raster.crs and pyproj.CRS(raster.crs).geodetic_crs  # a local CRS is nowhere on Earth
    if not own and not land.crs:
        raise WorkbenchError(f"{name} has no CRS. Set landscape.crs, as in EPSG:26911, or put its .prj beside it.")
    crs = pyproj.CRS(raster.crs) if own else parse_crs(land.crs, "landscape.crs")
    source = Source(layer, raster, band or 1, crs.to_2d(), getattr(land, f"{layer}_factor"))
    if not crs.geodetic_crs or not (np.abs(_corners(source.bounds, crs)[1]) <= 91).all():
        raise WorkbenchError(f"{name} has coordinates that are not on Earth in its CRS, {crs_name(crs)}.")
    return source


def _corners(bounds: Bounds, crs: pyproj.CRS) -> np.ndarray:
    """Longitudes and latitudes of the centre, then of the corners."""
    west, south, east, north = bounds
    x, y = [(west + east) / 2, west, east, east, west], [(south + north) / 2, south, south, north, north]
    return np.array(transformer(crs, 4326).transform(x, y))


def _reach(source: Source) -> float:
    """Metres from the centre to the furthest corner."""
    lon, lat = _corners(source.bounds, source.crs)
    return max(pyproj.Geod(ellps="WGS84").inv([lon[0]] * 5, [lat[0]] * 5, lon, lat.clip(-90, 90))[2])


def _moved(bounds: Bounds, old: pyproj.CRS, new: pyproj.CRS) -> Bounds:
    return bounds if old == new else transformer(old, new).transform_bounds(*bounds)


def _part_within(source: Source, bounds: Bounds, crs: pyproj.CRS) -> Bounds:
    """Of a raster, in its own CRS."""
    west, south, east, north = _moved(bounds, crs, source.crs)
    if source.crs.is_geographic:  # its longitudes may run past 180°
        east += 360 * (east < west)
        turns = round((source.bounds[0] + source.bounds[2] - west - east) / 720)
        west, east = west + 360 * turns, east + 360 * turns
    return _overlap((west, south, east, north), source.bounds, source)


def _overlap(a: Bounds, b: Bounds, source: Source) -> Bounds:
    west, south, east, north = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    if not (west < east and south < north):
        raise WorkbenchError(f"{source.name} does not overlap the other rasters. Check each one's CRS.")
    return west, south, east, north


def common_grid(sources: list[Source], cell_size: float, max_cells: int) -> Grid:
    """Over the ground that all the rasters cover."""
    smallest = min(sources, key=_reach)
    crs = metric_crs([source.crs for source in sources], *_corners(smallest.bounds, smallest.crs))
    bounds = _moved(smallest.bounds, smallest.crs, crs)
    for source in sources:
        if source is not smallest:
            bounds = _overlap(bounds, _moved(_part_within(source, bounds, crs), source.crs, crs), source)
    west, south, east, north = bounds
    rows, columns = (math.floor(side / cell_size + 1e-6) for side in (north - south, east - west))
    size = f"The rasters cover {east - west:,.0f} × {north - south:,.0f} m, which in cells of {cell_size:g} m is"
    if rows * columns > max_cells:
        raise WorkbenchError(
            f"{size} {rows * columns:,}, past the limit of {max_cells:,}. Crop them, or raise landscape.cell_size."
        )
    if min(rows, columns) < 2:
        raise WorkbenchError(f"{size} fewer than 2 × 2. Check their CRS, or lower landscape.cell_size.")
    return Grid(west, north, cell_size, rows, columns, crs.to_wkt())


def _window(source: Source, grid: Grid) -> windows.Window:
    """The pixels under the grid, and two more all round for interpolation."""
    west, south, east, north = _part_within(source, grid.bounds, pyproj.CRS(grid.crs))
    rows, columns = np.array(rowcol(source.raster.transform, [west, west, east, east], [south, north] * 2, op=float))
    spans = [(max(0, math.floor(at.min()) - 2), math.ceil(at.max()) + 2) for at in (rows, columns)]
    return windows.Window.from_slices(*spans).crop(*source.raster.shape)


def _check_values(source: Source, values: np.ndarray) -> None:
    low, high = PLAUSIBLE[source.layer]
    if np.isnan(values).all():
        raise WorkbenchError(f"{source.name} has no data where the rasters overlap.")
    for value in np.nanmin(values), np.nanmax(values):
        if not low <= float(value) * source.factor <= high:
            raise WorkbenchError(
                f"{source.name} holds {value:g}, but {source.layer} must be from {low:,} to {high:,.0f}"
                f"{' ' + UNITS[source.layer] if UNITS[source.layer] else ''}. If that value means no data, declare "
                f"it in the file. If the unit differs, set landscape.{source.layer}_factor."
            )
    if source.layer == "forage" and (least := float(np.nanmin(values)) * source.factor) > LUSH:
        problem = f"{source.name} is {least:,.0f} g/m² or more everywhere. Is it the right file, and in that unit?"
        warnings.warn(problem, stacklevel=1)


def resampled(source: Source, grid: Grid) -> np.ndarray:
    """Forage and risk are averaged over each cell. Elevation is interpolated, or coarse pixels would be cliffs."""
    window = _window(source, grid)
    values = read_band(source.raster, source.band, window)
    _check_values(source, values)

    def warped(pixels: np.ndarray, resampling: Resampling) -> np.ndarray:
        return warp.reproject(
            pixels,
            np.full(grid.shape, np.nan, np.float32),
            src_transform=source.raster.window_transform(window),
            src_crs=source.crs.to_wkt(),
            src_nodata=np.nan,
            dst_transform=affine(grid),
            dst_crs=grid.crs,
            dst_nodata=np.nan,
            resampling=resampling,
        )[0]

    cells = warped(values, Resampling.bilinear if source.layer == "elevation" else Resampling.average)
    if (missing := np.isnan(values)).any():  # an average ignores them, so a masked river would vanish
        cells[warped(missing.astype(np.float32), Resampling.average) >= 0.5] = np.nan
    return source.factor * cells


def read_aligned(land: Landscape, max_cells: int) -> tuple[Grid, dict[str, np.ndarray]]:
    """The layers for which the landscape names a file."""
    with contextlib.ExitStack() as stack:
        paths = {layer: getattr(land, layer) for layer in LAYERS if getattr(land, layer)}
        sources = [_source(layer, stack.enter_context(open_raster(path)), land) for layer, path in paths.items()]
        grid = common_grid(sources, land.cell_size, max_cells)
        return grid, {source.layer: resampled(source, grid) for source in sources}
