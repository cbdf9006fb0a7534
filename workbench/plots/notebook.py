"""A figure in a notebook's cell, which carries all that it needs to be drawn.

HoloViews' extension puts BokehJS in one cell's output, so every figure goes blank once that output is replaced or
cleared. It also fetches styles from the internet, and changes settings for the whole kernel.
"""

import base64
import functools
import gzip
import json
from pathlib import Path
from typing import Any

import bokeh
import holoviews as hv
from bokeh.embed import json_item
from bokeh.model import Model
from bokeh.models import Plot
from bokeh.models.widgets import TableWidget, Widget
from bokeh.util.paths import static_path

from workbench.plots.style import FIGURE

ELEMENT_SCRIPT = Path(__file__).with_suffix(".js")
OPTIONAL_LIBRARIES = {"bokeh-widgets": Widget, "bokeh-tables": TableWidget}
NOT_DRAWN = "Run this cell to draw its figure."  # it stays if Jupyter does not trust the notebook


def _packed(content: bytes, level: int) -> str:
    """Compressed, in characters that mean nothing to HTML."""
    return base64.b64encode(gzip.compress(content, level, mtime=0)).decode()


@functools.cache
def _packed_library(name: str) -> str:
    return _packed((static_path() / "js" / f"{name}.min.js").read_bytes(), level=6)


def _libraries_for(drawn: Model) -> list[str]:
    models = drawn.references()
    names = ["bokeh"]
    for name, kind in OPTIONAL_LIBRARIES.items():
        if any(isinstance(model, kind) for model in models):
            names.append(name)
    return names


def as_html(figure: hv.core.Dimensioned) -> str:
    """Render a figure as a piece of HTML that needs no other cell, no kernel and no internet.

    Parameters
    ----------
    figure : HoloViews object

    Returns
    -------
    str
        It holds a compressed copy of BokehJS, of about 0.5 MB, which a page unpacks only once.
    """
    drawn = hv.render(figure, backend="bokeh")
    stretches = False
    for plot in drawn.select({"type": Plot}):
        if plot.sizing_mode == "fixed":
            plot.sizing_mode = None  # or Bokeh warns of each figure that is sized by its frame
        stretches |= plot.sizing_mode not in (None, "stretch_height")
    libraries = _libraries_for(drawn)
    attributes = {
        "version": bokeh.__version__,
        "libraries": " ".join(libraries),
        "width": "auto" if stretches else "fit-content",
        "figure": _packed(json.dumps(json_item(drawn)).encode(), level=1),
    }
    attributes |= {name: _packed_library(name) for name in libraries}
    written = " ".join(f'data-{name}="{value}"' for name, value in attributes.items())
    script = ELEMENT_SCRIPT.read_text(encoding="utf-8")
    return f"<workbench-figure {written}>{NOT_DRAWN}</workbench-figure><script>{script}</script>"


def _needs_a_kernel(part: hv.core.Dimensioned) -> bool:
    return isinstance(part, hv.HoloMap) or bool(hv.streams.Stream.registry.get(part))


def _is_in_our_style(part: hv.core.Dimensioned) -> bool:
    hooks = hv.Store.lookup_options("bokeh", part, "plot").kwargs.get("hooks", [])
    return FIGURE["hooks"][0] in hooks


def _mime_bundle(figure: hv.core.Dimensioned) -> Any:
    """A user who has loaded HoloViews' extension keeps it for every figure of their own."""
    can_draw = type(figure) in hv.Store.registry["bokeh"] and not any(figure.traverse(_needs_a_kernel))
    if can_draw and any(figure.traverse(_is_in_our_style)):
        return {"text/html": as_html(figure)}
    data, metadata = figure._repr_mimebundle_()
    if can_draw and not data:
        return {"text/html": as_html(figure)}
    return data, metadata


def show_figures_in_cells() -> None:
    """Tell the running IPython kernel how to show a figure. Nothing is sent to the notebook until one is shown."""
    from IPython import get_ipython

    get_ipython().display_formatter.mimebundle_formatter.for_type(hv.core.Dimensioned, _mime_bundle)
