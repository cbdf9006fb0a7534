"""Maps of densities, home ranges and contacts."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
import shapely

from workbench import spaceuse
from workbench.plots import track_maps
from workbench.plots.maps import COLOUR_BAR, image_of, ramp
from workbench.plots.sides import animal_name
from workbench.plots.style import BLUE, INK, SERIES, VERMILION, own_axes, plain, require_table
from workbench.spaceuse.densities import require_densities
from workbench.spaceuse.density import KINDS, Levels, level_cutoffs, levels_of
from workbench.spaceuse.outlines import outline
from workbench.tracks import Tracks
from workbench.tracks.areas import area_of, as_shape
from workbench.utils.display import number
from workbench.utils.errors import require, whole_number
from workbench.utils.units import metres

MAX_VERTICES = 20_000  # of all the outlines on a map
MIN_VERTICES = 60  # of one of them
MAX_CONTACTS = 5000
SHOWN_SHARE = 0.99  # of a density's mass
LEGEND = {"legend_position": "bottom", "legend_cols": 4}


def _lines(shapes: Iterable[Any], max_points: int = MAX_VERTICES) -> np.ndarray:
    """Join the shapes' rings into one line with gaps, simplified until it has at most `max_points`."""
    rings = shapely.get_rings(shapely.get_parts(list(shapes)))
    rings = rings[np.argsort(-shapely.length(rings), kind="stable")[: max_points // 6]]
    tolerance = shapely.length(rings).sum() / max_points / 16
    while shapely.get_num_coordinates(rings).sum() > max_points:  # this ends, as a ring comes down to five points
        rings, tolerance = shapely.simplify(rings, tolerance, preserve_topology=False), 2 * tolerance
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    return np.insert(xy, np.flatnonzero(np.diff(ring)) + 1, np.nan, axis=0)


def _corners(shapes: Any) -> np.ndarray:
    return np.nan_to_num(shapely.total_bounds(shapes)).reshape(2, 2).T if len(shapes) else np.empty((2, 0))


def density(
    source: spaceuse.Density, level: Levels = (0.5, 0.95), circle: float | None = None, size: int = 400
) -> hv.Overlay:
    """Map one density, with its contours.

    Parameters
    ----------
    source : Density
        One density, such as ``ranges["YL58"]`` or the result of `wb.spaceuse.difference_density`.
    level : float or sequence of float, default (0.5, 0.95)
        The share of the density that a contour encloses, above 0 and up to 1. Several may be given.
    circle : float, optional
        The radius of a circle to draw around (0, 0), in metres, to mark a distance on a difference density.
    size : int, default 400
        The side of the map, in pixels, from 10 to 5,000.

    Returns
    -------
    holoviews.Overlay
        The map. Each cell is coloured by the contour that it lies on, and the legend gives the areas in km².

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> figure = wb.plots.spaceuse.density(ranges[0])
    """
    require(
        source,
        "source",
        spaceuse.Density,
        'one density, such as ranges["YL58"] (wb.plots.spaceuse.ranges maps several)',
    )
    size = whole_number(size, "size", 10, 5000)
    if circle is not None:
        circle = metres(circle, "circle")
    levels = sorted(levels_of(level))
    *thresholds, faintest = level_cutoffs(source.tiles, [*levels, max(SHOWN_SHARE, *levels)])[1]
    shapes = [outline(source.tiles, mass) for mass in thresholds]
    corners = _corners([outline(source.tiles, np.sqrt(thresholds[-1] * faintest))])
    frame = track_maps.square_around(corners + source.cell * np.array([-1, 1]), size)
    (west, east), (south, north) = frame["xlim"], frame["ylim"]
    grid = source.raster(size**2, (west, south, east, north))
    values = image_of(grid)
    ordered = np.sort(values[values > 0])
    fainter = np.append(0, np.cumsum(ordered))[np.searchsorted(ordered, values)]
    # Each cell takes the middle of the shares that it and its equals span.
    percent = np.ceil(100 * (ordered.sum() - fainter - values / 2) * grid.attrs["cell_size"] ** 2)
    percent = np.where(values > 0, percent, 100).astype(np.uint8)
    style = {"cmap": ramp("#08306b", BLUE, "#8cc3e0", "#e3f0f8"), "clim": (0, 99), "clipping_colors": {"max": "white"}}
    image = hv.Image((grid.x.values, grid.y.values[::-1], percent), ["x", "y"], "contour")
    layers = [image.opts(**style, colorbar=True, clabel="Contour (% of the mass)", colorbar_opts=COLOUR_BAR)]
    for share, shape, colour in zip(levels[::-1], shapes[::-1], itertools.cycle([INK, SERIES[4], SERIES[3]])):
        label = f"{100 * share:g}%: {number(source.area(share) / 1e6)} km²"
        layers.append(hv.Curve(_lines([shape], 4000), "x", "y", label=label).opts(color=colour, line_width=1))
    if circle is not None:
        ring = _lines([as_shape(area_of((0, 0, circle), None))])
        layers.append(hv.Curve(ring, "x", "y", label=f"Within {circle:g} m").opts(color=VERMILION, line_width=1.5))
    title = f"{animal_name(source.name)}: {KINDS[source.kind]}"
    if source.kind == "difference":
        title = "{}, seen from {}".format(*map(animal_name, source.key))
    return own_axes(layers, plain(title)).opts(title=plain(title), **LEGEND | frame)


def ranges(
    source: Mapping[Any, spaceuse.Density] | pd.DataFrame, level: float = 0.95, legend: bool = True
) -> hv.Overlay:
    """Map the outlines of several home ranges.

    Parameters
    ----------
    source : Densities, mapping of Density or geopandas.GeoDataFrame
        Densities, or a table from their `contours` or from `wb.spaceuse.convex_polygons`.
    level : float, default 0.95
        The share of each density that its outline holds. A table is drawn at the levels that it has.
    legend : bool, default True
        Whether to list more than eight ranges, up to 48. Pointing at one names it in any case.

    Returns
    -------
    holoviews.Overlay
        The map, with a colour for each range.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> figure = wb.plots.spaceuse.ranges(ranges)
    """
    levels = levels_of(level)
    if not (isinstance(source, pd.DataFrame) and {"level", "area", "geometry"} <= set(source)):
        require_densities(source, "source")
        source = spaceuse.Densities(source).contours(levels)
    keys = source.iloc[:, : source.columns.get_loc("level")].astype(str)
    codes, names = pd.factorize(pd.Series([", ".join(key) for key in keys.to_numpy()]))
    max_points = max(MAX_VERTICES // max(len(names), 1), MIN_VERTICES)
    lines = {name: _lines(source.geometry[codes == place], max_points) for place, name in enumerate(names)}
    layers = track_maps.line_for_each(lines, 1.3, legend)
    title = f"Home ranges at {' and '.join(f'{100 * share:g}%' for share in source['level'].unique())}"
    frame = track_maps.square_around(_corners(source.geometry), 440)
    return own_axes(layers or [hv.Curve([], "x", "y")], title).opts(
        title=title, **track_maps.legend_for(len(names)) | frame
    )


def meeting_area(tracks: Tracks, area: Any) -> hv.Overlay:
    """Map an area on top of the animals' paths, to check where it lies.

    Parameters
    ----------
    tracks : Tracks
        The animals whose paths are drawn.
    area : tuple, shapely geometry or geopandas.GeoDataFrame
        A circle as (x, y, radius) in metres, or polygons, as `wb.spaceuse.meeting_in_area` takes them.

    Returns
    -------
    holoviews.Overlay
        The paths, with the area's edge in black.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> figure = wb.plots.spaceuse.meeting_area(herd, (0, 0, 300))
    """
    paths = track_maps.tracks(tracks)
    edge = _lines([as_shape(area_of(area, tracks.crs))])
    layers = [*paths, hv.Curve(edge, "x", "y", label="The area").opts(color="black", line_width=2.5)]
    frame = track_maps.square_around(np.hstack([tracks.xy, edge[~np.isnan(edge[:, 0])].T]), 440)
    return own_axes(layers, "Area").opts(title="The area, and the paths", **LEGEND | frame)


def contacts(table: pd.DataFrame) -> hv.Overlay:
    """Map the places where animals were in contact.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `wb.spaceuse.contacts`.

    Returns
    -------
    holoviews.Overlay
        A dot for each contact, coloured by its duration in hours. At most 5,000 are drawn, taken evenly.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> figure = wb.plots.spaceuse.contacts(wb.spaceuse.contacts(herd, 100))
    """
    require_table(table, ["x", "y", "duration"], "wb.spaceuse.contacts")
    shown = table.iloc[:: len(table) // MAX_CONTACTS + 1].sort_values("duration")
    hours = shown["duration"] / 3600
    dots = hv.Points((shown["x"], shown["y"], hours), ["x", "y"], "hours")
    top = (hours.quantile(0.98) if len(hours) else 0) or 1
    style = {"color": "hours", "cmap": "viridis_r", "size": 4, "clim": (0, top), "clabel": "Duration (h)"}
    title = "1 contact" if len(table) == 1 else f"{len(table):,} contacts"
    if len(shown) < len(table):
        title += f", of which {len(shown):,} are drawn"
    frame = track_maps.square_around(shown[["x", "y"]].to_numpy(float).T, 400)
    return own_axes([dots.opts(**style, colorbar=True, colorbar_opts=COLOUR_BAR)], "Contacts").opts(
        title=title, **frame
    )
