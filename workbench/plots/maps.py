"""Maps of the land, and of the paths across it."""

import itertools
from typing import Any

import holoviews as hv
import numpy as np
import xarray as xr
from bokeh.models import CustomJSTickFormatter
from holoviews.operation import contours
from holoviews.plotting.util import linear_gradient

from workbench.engine.state import ALIVE
from workbench.landscapes.grid import thinning
from workbench.plots.style import FIGURE, GRASS, GREY, INK, PURPLE, VERMILION, plain
from workbench.runs import Replay, Run
from workbench.runs.generation import Generation
from workbench.runs.world import World

MAX_SIDE = 1000  # cells drawn
MAX_PATHS = 200


def map_frame(width: float, height: float, size: int) -> dict[str, Any]:
    """True to shape, with axes in km."""
    longest = max(width, height)
    return FIGURE | {
        "frame_width": max(60, round(size * width / longest)),
        "frame_height": max(60, round(size * height / longest)),
        "xlabel": "East (km)",
        "ylabel": "North (km)",
        "xformatter": CustomJSTickFormatter(code="return String(tick / 1000)"),
        "yformatter": CustomJSTickFormatter(code="return String(tick / 1000)"),
    }


def _thinned(layer: xr.DataArray, side: int) -> xr.DataArray:
    every = thinning(layer.shape, side)
    return layer[::every, ::every]


def image_of(layer: xr.DataArray) -> np.ndarray:
    """The layer as Bokeh holds it, south first."""
    return np.ascontiguousarray(layer.values[::-1])


def _image(layer: xr.DataArray, label: str, colours: Any, size: int = 400) -> hv.Image:
    layer = _thinned(layer, MAX_SIDE)
    image = hv.Image((layer.x.values, layer.y.values[::-1], image_of(layer)), ["x", "y"], "value")
    bar = {"title_text_font_style": "normal", "title_standoff": 8, "width": 12}
    return image.opts(cmap=colours, colorbar=True, clabel=label, colorbar_opts=bar, clipping_colors={"NaN": GREY}).opts(
        **map_frame(layer.x.size, layer.y.size, size)
    )


def ramp(*colours: str) -> list[str]:
    pairs = itertools.pairwise(colours)
    return [shade for start, end in pairs for shade in linear_gradient(start, end, 32)]


def vegetation(grass: xr.DataArray, most: float | None = None) -> hv.Image:
    """A map of grass, such as `replay.grass(day)`: its classes summed, or the one selected."""
    total = grass.sum("grass_class", skipna=False) if "grass_class" in grass.dims else grass
    return _image(total, "Usable grass (g/m²)", ramp(*GRASS)).opts(clim=(0, most or float(total.max()) or 1))


def landscape(source: Run | xr.Dataset) -> hv.Layout:
    """Forage, elevation and risk side by side, each titled with where it came from."""
    maps = source.maps if isinstance(source, Run) else source
    looks = {
        "forage": ("Peak forage (g/m²)", ramp(*GRASS)),
        "elevation": ("Elevation (m)", ramp("#3d3027", "#a08a6b", "#fbf8f1")),
        "risk": ("Predation risk", ramp("#fbf8f1", VERMILION, "#5c2100")),
    }
    images = [
        _image(maps[name], *look, size=190).opts(title=plain(f"{name.title()}: {maps[name].attrs['source']}"))
        for name, look in looks.items()
    ]
    return hv.Layout([image.redim(value=name) for image, name in zip(images, looks, strict=True)])


def elk_marks(world: World, generation: Generation | None) -> dict[str, dict[str, np.ndarray]]:
    """By label: the daily paths of survivors and of the lost, each as one line with gaps, and where survivors end."""
    if generation is None:
        x = y = np.empty((1, 0))
        alive = np.empty(0, bool)
    else:
        x, y = (axis[:, :MAX_PATHS] for axis in generation.positions(world))
        alive = generation.outcome["fate"][:MAX_PATHS] == ALIVE

    def line(axis: np.ndarray) -> np.ndarray:
        return np.pad(axis.T, ((0, 0), (0, 1)), constant_values=np.nan).astype(np.float32).ravel()

    return {
        "Lost": {"x": line(x[:, ~alive]), "y": line(y[:, ~alive])},
        "Survivors": {"x": line(x[:, alive]), "y": line(y[:, alive])},
        "Last day": {"x": x[-1, alive], "y": y[-1, alive]},
    }


def _risk_contours(risk: xr.DataArray) -> list[hv.Contours]:
    risk = _thinned(risk, 220)
    low, high = float(risk.min()), float(risk.max())
    if not low < high:
        return []
    image = hv.Image((risk.x.values, risk.y.values[::-1], image_of(risk)))
    lines = contours(image, levels=list(low + (high - low) * np.array([0.25, 0.5, 0.75]))).split(datatype="array")
    line = np.vstack([np.vstack([part[:, :2], [np.nan, np.nan]]) for part in lines] or [np.empty((0, 2))])
    return [hv.Curve(line, "x", "y", label="Risk").opts(color=VERMILION, line_width=1.2, line_dash="dashed")]


def season_map(world: World, generation: Generation | None, grass: xr.DataArray) -> hv.Overlay:
    marks = elk_marks(world, generation)
    most = float(world.maps["forage"].max()) * world.scenario.grass.usable_share
    west, south, east, north = world.grid.bounds
    layers = [
        vegetation(grass, most),
        *_risk_contours(world.maps["risk"]),
        hv.Curve(marks["Lost"], "x", "y", label="Lost").opts(color=PURPLE, line_width=1, alpha=0.45),
        hv.Curve(marks["Survivors"], "x", "y", label="Survivors").opts(color=INK, line_width=1, alpha=0.5),
        hv.Scatter(marks["Last day"], "x", "y", label="Last day").opts(color=INK, line_color="white", size=7),
    ]
    some = f" of {MAX_PATHS} elk" if world.scenario.evolution.elk > MAX_PATHS else ""
    return hv.Overlay(layers).opts(
        title=f"Grass and daily paths{some}",
        xlim=(west, east),
        ylim=(south, north),
        legend_position="bottom",
        **map_frame(grass.x.size, grass.y.size, 400),
    )


def season(run: Run | Replay, generation: int | None = None) -> hv.Overlay:
    """A generation's daily paths on the grass it left, with contours at a quarter, half and three quarters of risk."""
    replay = run if isinstance(run, Replay) else run.replay(generation)
    every = thinning(run.world.grid.shape, MAX_SIDE)
    figure = season_map(run.world, replay.end, replay.grass(run.world.scenario.season.days, every))
    return figure.opts(title=f"Generation {replay.generation:,}")
