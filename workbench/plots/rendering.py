"""Figures made ready for a page: rendered, fitted to its width, and on the same axes as their counterparts."""

from collections.abc import Sequence
from importlib import resources
from typing import Any

import holoviews as hv
from bokeh.models import CustomJS, FixedTicker, NoOverlap
from bokeh.models.annotations.legends import ColorBar, Legend, ScaleBar
from bokeh.util.serialization import convert_datetime_type, is_datetime_type

from workbench.plots.style import plain

FIT = resources.files(__package__).joinpath("fit.js").read_text(encoding="utf-8")
# A legend's entries wrap like words. `fit.js` sets the width.
WRAPPING_LEGEND = """
.bk-grid {display: flex; flex-wrap: wrap; gap: 0 12px !important; max-width: var(--legend-width)}
.bk-label {white-space: normal; overflow-wrap: anywhere}
"""


def rendered(figure: Any) -> list[Any]:
    """Turn a HoloViews figure into a Bokeh figure for each of its panels."""
    panels: list[Any] = [
        hv.render(one, backend="bokeh") for one in (figure if isinstance(figure, hv.Layout) else [figure])
    ]
    for panel in panels:
        panel.sizing_mode, panel.toolbar.autohide, panel.toolbar.active_scroll = None, True, None
    return panels


def fitted(panel: Any) -> Any:
    """Make a Bokeh figure narrow itself, in the browser, to fit the element of class "figures" that holds it."""
    if not panel.frame_width:
        return panel
    full = {
        "width": panel.frame_width,
        "height": panel.frame_height,
        "title": panel.title.text if panel.title else "",
        "labels": {axis.id: axis.axis_label for axis in panel.xaxis},
    }
    is_map = panel.frame_width == panel.frame_height or any(isinstance(one, ScaleBar) for one in panel.center)
    fit = CustomJS(code=FIT, module=False, args={"full": full, "is_map": is_map})
    panel.js_on_change("outer_width", fit)
    panel.styles = {"max-width": "none"}  # or a figure that is too wide would report the width of its box
    for axis in panel.axis:
        if isinstance(axis.ticker, FixedTicker):  # labels in any other order would all seem to overlap
            axis.ticker.ticks = sorted(axis.ticker.ticks)
        is_level = axis in panel.below and axis.major_label_orientation == "horizontal"
        axis.major_label_policy = NoOverlap(min_distance=5 if is_level else -2)
    for legend in panel.below:
        if isinstance(legend, Legend):
            legend.stylesheets = [WRAPPING_LEGEND, f":host {{--legend-width: {panel.frame_width}px}}"]
    return panel


def _ends(span: Any) -> tuple[float, float]:
    start, end = (convert_datetime_type(one) if is_datetime_type(one) else float(one) for one in (span.start, span.end))
    return start, end


def _set(span: Any, start: float, end: float) -> None:
    span.update(start=start, end=end, reset_start=start, reset_end=end)


def _same_limits(spans: list[Any]) -> None:
    starts, ends = zip(*map(_ends, spans), strict=True)
    for span in spans:
        _set(span, min(starts), max(ends))


def _same_length(spans: list[Any], centred: bool) -> None:
    longest = max(end - start for start, end in map(_ends, spans))
    for span in spans:
        start, end = _ends(span)
        start = (start + end - longest) / 2 if centred else start
        _set(span, start, start + longest)


def share_axes(panels: Sequence[Any], shared: Sequence[str]) -> None:
    """Give Bokeh figures of one kind the same axes.

    Parameters
    ----------
    panels : sequence of bokeh.plotting.figure
        They are changed in place.
    shared : sequence of str
        "x" and "y" are the same limits. "scale" is the same metres to a pixel, for square maps of different places, and
        "duration" the same time to a pixel, for different dates. "colours" is the same colour bar.
    """
    across, up = [panel.x_range for panel in panels], [panel.y_range for panel in panels]
    if "x" in shared:
        _same_limits(across)
    if "y" in shared:
        _same_limits(up)
    if "scale" in shared:
        _same_length(across + up, centred=True)
    if "duration" in shared:
        _same_length(across, centred=False)
    if "colours" in shared:
        mappers: list[Any] = [bar.color_mapper for panel in panels for bar in panel.right if isinstance(bar, ColorBar)]
        low, high = min(mapper.low for mapper in mappers), max(mapper.high for mapper in mappers)
        for mapper in mappers:
            mapper.update(low=low, high=high)


def titled(name: str, figure: Any) -> list[Any]:
    """Render a HoloViews figure, with a name above the title of each panel unless it is empty."""
    panels = rendered(figure)
    for panel in panels if name else []:
        panel.title.text = f"{plain(name)}\n{panel.title.text}"
    return panels
