"""Tables and figures on a view's page: they fit any width, and are never old without looking it."""

import html
from collections.abc import Iterable
from typing import Any

import pandas as pd
import panel as pn

from workbench.app.components import elements
from workbench.plots.rendering import fitted
from workbench.report import tables
from workbench.report.page import Block

TABLES = ":host {--table-font: 12px; overflow-wrap: break-word; min-width: 0} :host > div {min-width: 0}" + tables.STYLE
WORKING = """
:host {position: sticky; top: 52px; z-index: 50; height: 0; overflow: visible; pointer-events: none}
p {width: fit-content; margin: 4px auto; padding: 4px 14px; border-radius: 14px; background: #1b2a41; color: white}
"""
# Without this, a figure that is too wide would widen the box that it is to fit.
OWN_WIDTH = {"contain": "inline-size"}
SHRINKS = ":host {min-width: 0 !important}"  # Panel would hold a layout to the widths of its fixed parts
CLIPPED = {"overflow-x": "clip"}  # Bokeh leaves empty boxes where data lie outside a figure


def text(markup: str = "", **layout: Any) -> pn.pane.HTML:
    """Show HTML that may hold tables from `report.tables`. Escape whatever a user wrote."""
    return pn.pane.HTML(markup, stylesheets=[elements.TEXT, TABLES], sizing_mode="stretch_width", **layout)


def table(values: pd.DataFrame, **layout: Any) -> pn.pane.HTML:
    """Show a table that fits any width."""
    return text(tables.as_html(values), **layout)


def figures(panels: Iterable[Any]) -> pn.FlexBox:
    """Show Bokeh figures in a row that wraps. Each narrows itself if it is wider than the row."""
    panes = [pn.pane.Bokeh(fitted(panel), margin=(4, 0)) for panel in panels]
    return pn.FlexBox(
        *panes, sizing_mode="stretch_width", gap="0 8px", css_classes=["figures"], styles=OWN_WIDTH | CLIPPED
    )


def wrapping(*contents: Any, **layout: Any) -> pn.FlexBox:
    """Set controls in a row that wraps in a narrow window."""
    return pn.FlexBox(*contents, sizing_mode="stretch_width", styles=OWN_WIDTH, **{"align_items": "end"} | layout)


def heading() -> pn.pane.HTML:
    """Make the place for a title, which takes the room that the controls beside it leave."""
    return elements.words(css_classes=["topic"], sizing_mode=None, styles={"flex": "1 1 280px"})


def working() -> pn.pane.HTML:
    """Make the sign that work is under way. It floats above the results, and stays in sight as they scroll."""
    sign = '<p role="status">Working…</p>'
    style = {"stylesheets": [WORKING], "css_classes": ["working"], "margin": 0, "sizing_mode": "stretch_width"}
    return pn.pane.HTML(sign, visible=False, **style)


def mark_old(layout: Any, is_old: bool) -> None:
    """Fade what no longer matches the controls, until what does is ready."""
    layout.styles = layout.styles | {"opacity": "0.25" if is_old else "1", "transition": "opacity 0.3s"}


def block(contents: Block) -> pn.Column:
    """Show one block of a topic, with its long tables folded."""
    markup = f"<h3>{html.escape(contents.name)}</h3>" if contents.name else ""
    if contents.notes:
        markup += f"<ul>{''.join(f'<li>{html.escape(note)}</li>' for note in contents.notes)}</ul>"
    markup += "".join(one.as_html(folded=True) for one in contents.tables if one.shown)
    return pn.Column(text(markup), *(figures(row) for row in contents.rows if row), sizing_mode="stretch_width")
