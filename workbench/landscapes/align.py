"""Putting rasters of any CRS, cell size and extent on one metric grid."""

import contextlib
import functools
import math
from typing import NamedTuple

import numpy as np
from rasterio import warp, windows
from rasterio.enums import Resampling
from rasterio.transform import rowcol

from workbench.landscapes.bands import Band, Bounds, Raster
from workbench.landscapes.grid import Grid
from workbench.landscapes.layers import choose_band, conversion, multiplier
from workbench.landscapes.rasters import affine, open_raster
from workbench.scenario import LAYERS
from workbench.scenario.groups import Landscape
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import crs_name, metric_crs, parse_crs, pyproj, transformer, without_datum_downloads


class Source(NamedTuple):
    """The band that a layer is read from, and where on Earth it lies."""

    layer: str
    raster: Raster
    band: Band
    crs: pyproj.CRS
    bounds: Bounds

    @property
    def name(self) -> str:
        """What messages call it."""
        return f"The {self.layer} raster {self.raster.name}"


def _source(layer: str, raster: Raster, land: Landscape) -> Source:
    band, name = choose_band(raster, layer, getattr(land, f"{layer}_band")), f"The {layer} raster {raster.name}"
    if raster.transform.is_identity:
        raise WorkbenchError(f"{name} does not say where its cells are. Export it with its georeferencing.")
    if raster.crs and raster.crs.geodetic_crs:  # a local CRS is nowhere on Earth
        crs = raster.crs
    elif land.crs:
        crs = parse_crs(land.crs, "landscape.crs")
    else:
        advice = "" if raster.format == "netCDF" else ", or put its .prj beside it"
        raise WorkbenchError(f"{name} has no CRS. Set landscape.crs, as in EPSG:26911{advice}.")
    source = Source(layer, raster, band, crs.to_2d(), raster.bounds)
    if not _is_on_earth(source.bounds, crs):
        raise WorkbenchError(f"{name} has coordinates that are not on Earth in its CRS, {crs_name(crs)}.")
    return source


def _is_on_earth(bounds: Bounds, crs: pyproj.CRS) -> bool:
    try:
        return bool(crs.geodetic_crs and (np.abs(_corners(bounds, crs)[1]) <= 91).all())
    except pyproj.exceptions.ProjError:
        return False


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


def resampled(values: np.ndarray, window: windows.Window, source: Source, grid: Grid) -> np.ndarray:
    """Put a quantity on the model's grid. Classes must have been turned into a quantity first.

    Forage and risk are averaged over each cell. Elevation is interpolated, or coarse pixels would be cliffs.

    Parameters
    ----------
    values : numpy.ndarray
        Pixels, with NaN for no data.
    window : rasterio.windows.Window
        Where they lie in the source's raster.
    source : Source
    grid : Grid

    Returns
    -------
    numpy.ndarray
        A value for each cell, or NaN where half of it or more has no data.
    """

    def warped(pixels: np.ndarray, resampling: Resampling) -> np.ndarray:
        reproject = functools.partial(
            warp.reproject,
            pixels,
            np.full(grid.shape, np.nan, np.float32),
            src_transform=windows.transform(window, source.raster.transform),
            src_crs=source.crs.to_wkt(),
            src_nodata=np.nan,
            dst_transform=affine(grid),
            dst_crs=grid.crs,
            dst_nodata=np.nan,
            resampling=resampling,
        )
        return without_datum_downloads(lambda: reproject()[0])

    cells = warped(values, Resampling.bilinear if source.layer == "elevation" else Resampling.average)
    if (missing := np.isnan(values)).any():  # an average ignores them, so a masked river would vanish
        cells[warped(missing.astype(np.float32), Resampling.average) >= 0.5] = np.nan
    return cells


def _layer(source: Source, grid: Grid, factor: float) -> np.ndarray:
    window = _window(source, grid)
    values = source.raster.read(source.band, window)
    return multiplier(source.band, values, source.layer, factor, source.name) * resampled(values, window, source, grid)


def read_aligned(land: Landscape, max_cells: int) -> tuple[Grid, dict[str, np.ndarray], dict[str, str]]:
    """Read the layers for which a landscape names a file, and put them on one grid.

    Parameters
    ----------
    land : Landscape
    max_cells : int
        The most cells that the grid may have.

    Returns
    -------
    grid : Grid
    layers : dict of numpy.ndarray
        By layer, in the model's units.
    converted_from : dict of str
        The file's own unit, for each layer that was converted.
    """
    with contextlib.ExitStack() as stack:
        paths = {layer: getattr(land, layer) for layer in LAYERS if getattr(land, layer)}
        sources = [_source(layer, stack.enter_context(open_raster(path)), land) for layer, path in paths.items()]
        grid = common_grid(sources, land.cell_size, max_cells)
        layers = {source.layer: _layer(source, grid, getattr(land, f"{source.layer}_factor")) for source in sources}
    converted_from = {
        source.layer: source.band.unit.text
        for source in sources
        if source.band.unit and conversion(source.band, source.layer) not in (None, 1)
    }
    return grid, layers, converted_from
