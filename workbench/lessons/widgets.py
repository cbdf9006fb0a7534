"""The controls and the chart that the lessons use throughout."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import holoviews as hv
import ipywidgets
import pandas as pd

from workbench.plots.style import GRID, SERIES, framed, plain
from workbench.utils import display


def interact(**controls: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Decorate a function, so that its figure is shown under controls and drawn again when one changes.

    Parameters
    ----------
    **controls
        For each of the function's arguments, a `slider` or a list of choices.

    Returns
    -------
    callable
        The decorator, which gives the function back unchanged.
    """

    def show(draw: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(draw)
        def interruptible(**values: Any) -> Any:
            try:
                return draw(**values)
            except KeyboardInterrupt as error:  # ipywidgets shows it, so the kernel never sees it
                display.explain_interruption(error)
                raise

        display.show_control(ipywidgets.interactive(interruptible, {"auto_display": True}, **controls), "this figure")
        return draw

    return show


def prediction_field(text: str, keep: Callable[[str], None]) -> ipywidgets.Textarea:
    """Make a field for a student's guess.

    Parameters
    ----------
    text : str
        What it holds at first.
    keep : callable
        It gets the text after each change.

    Returns
    -------
    ipywidgets.Textarea
    """
    field = ipywidgets.Textarea(
        text,
        description="Your prediction",
        placeholder="Click here and type, and it is kept. Then click the next cell.",
        rows=2,
        style={"description_width": "initial"},
        layout={"width": "50em", "max_width": "98%"},
    )
    field.observe(lambda change: keep(change.new), "value")
    return field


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
