"""The control and the chart that the lessons use throughout."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import ipywidgets
import pandas as pd

from workbench.plots.style import GRID, SERIES, framed, plain


def slider(label: str, options: Sequence[Any], start: Any) -> ipywidgets.SelectionSlider:
    """It acts when let go, so that dragging does not queue up runs."""
    look = {"style": {"description_width": "14em"}, "layout": {"width": "36em"}}
    return ipywidgets.SelectionSlider(options=options, value=start, description=label, continuous_update=False, **look)


def curves(table: pd.DataFrame, x: str, y: str, title: str = "") -> hv.Overlay:
    """A line for each column, against the index."""
    layers = [
        hv.Curve((table.index, table[name]), "x", "y", label=plain(name)).opts(color=SERIES[n % len(SERIES)])
        for n, name in enumerate(table)
    ]
    frame = {"frame_width": 440, "frame_height": 260, "ylim": (0, None), "legend_position": "bottom"}
    return framed(layers, plain(title), x, y, **frame, **GRID)
