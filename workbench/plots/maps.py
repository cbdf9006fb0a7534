"""Maps of the land."""

import itertools
from collections.abc import Iterable
from typing import Any

import holoviews as hv
import numpy as np
import xarray as xr
from bokeh.models import CustomJSTickFormatter
from bokeh.models.annotations.legends import ScaleBar
from holoviews.plotting.util import linear_gradient

from workbench.landscapes.grid import thinning
from workbench.plots.style import FIGURE, GRASS, GREY, plain
from workbench.runs import Run
from workbench.utils.errors import WorkbenchError, number, require, whole_number

MAX_SIDE = 1000  # cells drawn
LAND = {
    "forage": ("Peak forage (g/m²)", GRASS),
    "elevation": ("Elevation (m)", ["#7a6652", "#bba98d", "#fbf8f1"]),
    "risk": ("Predation risk", ["#fbf8f1", "#dcc3e3", "#a878b8"]),
}
COLOUR_BAR = {"title_text_font_style": "normal", "title_standoff": 8, "width": 12}


def scale_bar(plot: Any, _: Any) -> None:
    """Add a scale bar to a map whose coordinates are metres. This is a HoloViews hook."""
    if not any(isinstance(model, ScaleBar) for model in plot.state.center):
        options: dict[str, Any] = {
            "border_line_color": None,
            "background_fill_alpha": 0,
            "bar_length": 0.15,
            "label_text_font_size": "11px",
        }
        plot.state.add_layout(ScaleBar(unit="m", location="bottom_left", margin=4, padding=4, **options))


def _in_km(plot: Any, _: Any) -> None:
    """A hook, because a Bokeh model among the options would tie the figure to the first page that shows it."""
    plot.state.axis.formatter = CustomJSTickFormatter(code="return String(tick / 1000)")


def pixels(size: int) -> int:
    """Check the argument `size`, a figure's longer side in pixels."""
    return whole_number(size, "size, in pixels,", 60, 10_000)


def map_frame(width: float, height: float, size: int) -> dict[str, Any]:
    """Give the options of a map that is true to shape, with its axes in km and a longer side of `size` pixels."""
    longest = max(width, height)
    size = pixels(size)
    return FIGURE | {
        "hooks": [*FIGURE["hooks"], scale_bar, _in_km],
        "frame_width": max(60, round(size * width / longest)),
        "frame_height": max(60, round(size * height / longest)),
        "xlabel": "East (km)",
        "ylabel": "North (km)",
    }


def thinned(layer: xr.DataArray, side: int) -> xr.DataArray:
    """Keep every n-th row and column of a map, so that it has at most `side` cells along each side."""
    every = thinning(layer.shape, side)
    return layer[::every, ::every]


def image_of(layer: xr.DataArray) -> np.ndarray:
    """Give a map's values as Bokeh holds an image, with the southern row first."""
    return np.ascontiguousarray(layer.values[::-1])


def _image(layer: xr.DataArray, label: str, colours: Any, size: int = 400) -> hv.Image:
    layer = thinned(layer, MAX_SIDE)
    image = hv.Image((layer.x.values, layer.y.values[::-1], image_of(layer)), ["x", "y"], "value")
    return image.opts(
        cmap=colours, colorbar=True, clabel=label, colorbar_opts=COLOUR_BAR, clipping_colors={"NaN": GREY}
    ).opts(**map_frame(layer.x.size, layer.y.size, size))


def ramp(*colours: str) -> list[str]:
    """Give a smooth scale of colours that passes through these ones."""
    pairs = itertools.pairwise(colours)
    return [shade for start, end in pairs for shade in linear_gradient(start, end, 32)]


def require_maps(maps: Any, name: str, layers: Iterable[str]) -> None:
    """Refuse an argument that is not a run's maps, or that lacks one of these layers."""
    require(maps, name, xr.Dataset, "a run's maps")
    for layer in layers:
        if layer not in maps:
            raise WorkbenchError(f"This needs a run's maps, but {name} has no layer {layer!r}.")


def vegetation(grass: xr.DataArray, top: float | None = None) -> hv.Image:
    """Map the usable grass on one day.

    Parameters
    ----------
    grass : xarray.DataArray
        A map of grass in g/m², such as ``run.replay().grass(day)``. Its classes are summed, unless you have selected
        one.
    top : float, optional
        The top of the colour scale, in g/m², so that several days can share one. By default it is the map's highest
        value.

    Returns
    -------
    holoviews.Image
        The map, in kilometres. Cells with no data are grey.

    Examples
    --------
    >>> run = wb.evolve(wb.Scenario.preset("classroom").updated({"seed": 1}), generations=2, progress=False)
    >>> figure = wb.plots.vegetation(run.replay().grass(10))
    """
    require(grass, "grass", xr.DataArray, "a map, such as replay.grass(day)")
    total = grass.sum("grass_class", skipna=False) if "grass_class" in grass.dims else grass
    if total.dims != ("y", "x"):
        raise WorkbenchError(f"grass must be one map, with the dimensions y and x, but it has {total.dims}.")
    highest = float(total.max()) or 1
    top = highest if top is None else number(top, "top", 0, 1e9)
    return _image(total, "Usable grass (g/m²)", ramp(*GRASS)).opts(clim=(0, top))


def landscape(source: Run | xr.Dataset) -> hv.Layout:
    """Map a landscape's peak forage, elevation and predation risk, side by side.

    Parameters
    ----------
    source : Run or xarray.Dataset
        A run, or its `maps`.

    Returns
    -------
    holoviews.Layout
        The three maps, each titled with where it came from.

    Examples
    --------
    >>> run = wb.evolve(wb.Scenario.preset("classroom").updated({"seed": 1}), generations=2, progress=False)
    >>> forage, elevation, risk = wb.plots.landscape(run)
    """
    require(source, "source", Run | xr.Dataset, "a run, or its maps")
    maps = source.maps if isinstance(source, Run) else source
    require_maps(maps, "source", LAND)
    images = [
        _image(maps[name], label, ramp(*colours), size=190).opts(
            title=plain(f"{name.title()}: {maps[name].attrs['source']}")
        )
        for name, (label, colours) in LAND.items()
    ]
    return hv.Layout([image.redim(value=name) for image, name in zip(images, LAND, strict=True)])
