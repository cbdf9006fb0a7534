"""What a view needs in a notebook's cell: Panel's scripts and styles, sent with the view itself."""

import base64
import functools
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.models import ImportedStyleSheet, InlineStyleSheet
from panel.io.notebook import LOAD_MIME, load_notebook, replace_inline_css
from panel.io.resources import CDN_DIST, patch_stylesheet

from workbench.utils.display import show_control

ECHO_SCRIPT = Path(__file__).with_suffix(".js")


class _LocalStylesheets(dict[str, ImportedStyleSheet]):
    """Panel's cache of a document's stylesheets, by address, in which each of its own is already found."""

    def __bool__(self) -> bool:
        """Panel does not look in a cache that seems empty."""
        return True

    def __contains__(self, url: object) -> bool:
        if not super().__contains__(url):
            remote = ImportedStyleSheet(url=str(url))
            patch_stylesheet(remote, CDN_DIST)  # some are asked for by their address on Panel's own server
            local = replace_inline_css(remote)
            if not isinstance(local, InlineStyleSheet):
                return False
            encoded = base64.b64encode(local.css.encode()).decode()
            self[str(url)] = ImportedStyleSheet(url=f"data:text/css;charset=utf-8;base64,{encoded}")
        return True


class _OfflineColumn(pn.Column):
    """Panel inlines styles when it first shows a pane, but goes back to its web site whenever the pane changes."""

    def _get_model(self, doc: Document, *arguments: Any, **options: Any) -> Any:
        pn.state._stylesheets[doc] = _LocalStylesheets(pn.state._stylesheets.get(doc, {}))
        return super()._get_model(doc, *arguments, **options)


@functools.cache
def _scripts() -> list[dict[str, str]]:
    """Connect Panel to the kernel, and give the outputs that load it in the browser."""
    from IPython.utils.capture import capture_output

    with capture_output(stdout=False, stderr=False):  # it leaves BokehJS out if an earlier cell has sent it
        pn.extension("filedropper", inline=True)
    with capture_output(stdout=False, stderr=False) as sent:
        load_notebook(inline=True, enable_mathjax=False)
    outputs = [output.data for output in sent.outputs]
    largest = max(outputs, key=lambda data: len(data.get(LOAD_MIME, "")))
    del largest[LOAD_MIME]  # a second copy of the same 3 MB
    return [*outputs, {"application/javascript": ECHO_SCRIPT.read_text(encoding="utf-8")}]


def for_cell(layout: pn.viewable.Viewable) -> pn.Column:
    """Make a layout ready to be shown in the running cell, where it needs no other cell and no internet.

    Parameters
    ----------
    layout : Panel object

    Returns
    -------
    panel.Column
        What to display. Panel's scripts have been put in the cell's output.
    """
    import ipywidgets
    from IPython.display import publish_display_data

    # A view cannot tell that its kernel has stopped, but this unseen control can.
    show_control(ipywidgets.Box(layout={"display": "none"}), "this view's controls")
    for data in _scripts():
        publish_display_data(data)
    return _OfflineColumn(layout, sizing_mode="stretch_width", tags=["workbench-view"])
