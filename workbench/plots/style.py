"""Colours that stay distinct to colour-blind eyes, and the look that all figures share."""

from collections.abc import Iterable
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.utils.errors import WorkbenchError

INK, BLUE, VERMILION, PURPLE, GREY = "#1b2a41", "#0072b2", "#d55e00", "#7b3294", "#c9c9c9"
SERIES = [BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", PURPLE, "#8c6d31"]
GRASS = ["#f7f4e4", "#dfe8b8", "#b9d795", "#8cc07a", "#5ea668"]


def _apply_style(plot: Any, _: Any) -> None:
    figure = plot.state
    figure.toolbar.logo = None
    figure.output_backend = "canvas"  # without a GPU, WebGL draws a few frames a second
    figure.axis.axis_label_text_font_style = "normal"
    figure.axis.minor_tick_line_color = None
    figure.outline_line_color = GREY
    figure.frame_align = False  # to line frames up in a grid, Bokeh clips figures
    for legend in figure.legend:
        legend.update(border_line_color=None, margin=0, spacing=14)


def own_axes(layers: list[Any], name: str) -> hv.Overlay:
    """Overlay layers on axes labelled with `name`, because figures side by side share any axis of the same label."""
    axes = {axis.name for layer in layers for axis in layer.dimensions()}
    return hv.Overlay(layers).redim.label(**{axis: f"{name} {axis}" for axis in axes})


def named(name: str) -> list[Any]:
    """Give the hooks that name a layer, so that a live view can find it and feed it data."""
    return [lambda plot, _: plot.handles["glyph_renderer"].update(name=name)]


def plain(text: object) -> str:
    """Make a user's text safe for a title, where braces would be a template's fields and $$ would open a formula."""
    return str(text).replace("{", "(").replace("}", ")").replace("$$", "$ $")


GRID: dict[str, Any] = {"show_grid": True, "gridstyle": {"grid_line_color": GREY, "grid_line_alpha": 0.4}}
FIGURE: dict[str, Any] = {"hooks": [_apply_style], "toolbar": "above", "fontsize": {"title": 11}}
PANEL: dict[str, Any] = FIGURE | {"frame_width": 230, "frame_height": 230, "shared_axes": False}


def framed(layers: list[Any], title: str, x: str, y: str, **options: Any) -> hv.Overlay:
    """Overlay layers as one panel of the usual size, with a title and the labels of its x and y axes."""
    return own_axes(layers, f"{title} {x} {y}").opts(title=title, xlabel=x, ylabel=y, **PANEL | options)


def banded(table: pd.DataFrame, name: str, colour: str, label: str = "", per: float = 1) -> list[Any]:
    """Give the layers that draw a column, divided by `per`, against the table's index and within its interval."""
    line = table[name].dropna() / per
    band = table[[f"{name}_low", f"{name}_high"]].dropna() / per
    area = hv.Area((band.index, *band.to_numpy().T), "x", ["y", "y2"]).opts(color=colour, alpha=0.18, line_alpha=0)
    curve = hv.Curve((line.index, line), "x", "y", label=label).opts(color=colour)
    return [area, curve] if len(band) else [curve]


def log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Give the ticks of a logarithmic axis, with their labels. On a short axis, Bokeh's own would run together."""
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 0.01)
    places = np.outer(decades, [1, 2, 5]).ravel() if high / low < 300 else decades[:: len(decades) // 8 + 1]
    return [(place, f"{place:g}") for place in places.tolist() if 0.99 * low <= place <= 1.01 * high]


def require_table(table: Any, columns: Iterable[str], source: str, name: str = "table") -> None:
    """Refuse the argument `name` unless it is a table with these columns. `source` is the call that makes one."""
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise WorkbenchError(f"This figure needs the table from {source}, but {name} is not that.")
