"""The controls and the chart that the lessons use throughout."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import holoviews as hv
import ipywidgets
import numpy as np
import pandas as pd

from workbench.plots.style import GRID, SERIES, framed, plain
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.units import several


def interact(**controls: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Decorate a function, so that its figure is shown under controls and drawn again when one changes.

    Parameters
    ----------
    **controls : slider or list
        For each of the function's arguments, a `slider` or a list of choices.

    Returns
    -------
    callable
        The decorator, which gives the function back unchanged.

    Examples
    --------
    >>> cosine = wb.lessons.slider("Mean cosine", [0, 0.5, 0.9], 0.5)
    >>> @wb.lessons.interact(c=cosine)  # doctest: +SKIP
    ... def draw(c):
    ...     return wb.plots.walks.paths(wb.walks.correlated(mean_cosine=c, seed=1))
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
    """Make a slider for `interact`. It acts when it is let go, so that dragging does not queue up runs.

    Parameters
    ----------
    label : str
        The words beside the slider.
    options : sequence
        The numbers or words that it can take, from left to right.
    start : float or str
        The option at which it starts.

    Returns
    -------
    ipywidgets.SelectionSlider
        The slider.

    Examples
    --------
    >>> wb.lessons.slider("Day", range(0, 31, 5), 25).value
    25
    """
    require(label, "label", str, "a few words to show beside the slider")
    options = several(options)
    if not options or not all(np.isscalar(option) for option in options):
        raise WorkbenchError("options must be a list of numbers or words.")
    if not np.isscalar(start) or start not in options:
        raise WorkbenchError(f"start must be one of the options, {options!r:.60}, not {start!r:.60}.")
    appearance = {"style": {"description_width": "14em"}, "layout": {"width": "36em"}}
    return ipywidgets.SelectionSlider(
        options=options, value=start, description=label, continuous_update=False, **appearance
    )


def curves(table: pd.DataFrame, x: str, y: str, title: str = "") -> hv.Overlay:
    """Draw a line for each column of a table, against its index.

    Parameters
    ----------
    table : pandas.DataFrame
        The values. The columns' names label the lines.
    x : str
        The label of the horizontal axis.
    y : str
        The label of the vertical axis, which starts at 0.
    title : str, optional
        The title of the chart. By default it has none.

    Returns
    -------
    holoviews.Overlay
        The chart.

    Examples
    --------
    >>> table = wb.walks.mean_squared_displacement(wb.walks.brownian(seed=1))
    >>> figure = wb.lessons.curves(table[["msd", "theory"]], "Steps", "Spread (m²)")
    """
    require(table, "table", pd.DataFrame, "a table with a column for each line")
    for name, text in {"x": x, "y": y, "title": title}.items():
        require(text, name, str, "text to label the chart with")
    layers = [
        hv.Curve((table.index, table[name]), "x", "y", label=plain(name)).opts(color=SERIES[n % len(SERIES)])
        for n, name in enumerate(table)
    ]
    frame = {"frame_width": 440, "frame_height": 260, "ylim": (0, None), "legend_position": "bottom"}
    return framed(layers, plain(title), x, y, **frame, **GRID)
