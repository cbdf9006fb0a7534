"""Small pieces of a page, in one look."""

import html
import json
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel as pn

from workbench.plots.style import BLUE, INK
from workbench.report.page import as_html

QUIET = "#55606e"
TEXT = f"""
:host {{color: {INK}; font-size: 13px; line-height: 1.45}}
h2 {{font-size: 17px; margin: 4px 0}} h3 {{font-size: 14px; margin: 6px 0 2px; color: {BLUE}}}
p, ul {{margin: 4px 0; max-width: 62em}} ul {{padding-left: 18px}} .quiet {{color: {QUIET}}}
table {{border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 12px}}
th, td {{padding: 1px 6px; text-align: right; border-bottom: 1px solid #edf0f2; white-space: nowrap}}
th:first-child {{text-align: left; padding-left: 0}} tbody th {{font-weight: normal}}
thead th {{white-space: normal; vertical-align: bottom}}
thead th {{position: sticky; top: 0; background: white; border-bottom: 1px solid #9aa5b1}}
.error, .warning {{border-left: 3px solid; padding: 5px 10px; overflow-wrap: anywhere}}
.error {{background: #fdf0ed; color: #8c1d18}} .warning {{background: #fdf6dd; color: #5f4600; margin-bottom: 2px}}
.table {{max-height: 260px; overflow: auto}}
:host > div {{visibility: inherit !important}} /* or the Tab key would stop in views that are out of sight */
"""
BUTTON = f"""
.bk-btn-primary, .bk-btn-primary:hover {{background: {BLUE} !important; border-color: {BLUE} !important}}
.bk-btn:focus-visible {{outline: 2px solid {INK} !important; outline-offset: 1px}}
"""
NARROW = "@media (max-width: 760px)"
SIDEBAR = f"""
:host {{width: 262px; height: calc(100vh - 46px); flex: none; overflow-y: auto; background: #f5f6f8; padding-top: 6px}}
{NARROW} {{:host {{width: 100%; height: auto; max-height: 30vh}}}}
"""
SHRINKS = ":host {min-width: 0 !important}"  # Panel would hold a layout to the widths of its fixed parts
STACKED_IF_NARROW = f"{SHRINKS} {NARROW} {{:host {{display: block !important}}}}"
FOLD = ".card-header {box-shadow: none !important; outline: none} .card-header:focus-visible {outline: 2px solid}"
FIELD = """
.bk-input-group {flex-direction: row; align-items: center; gap: 2px} label {flex: none; width: 174px; font-size: 12px}
.bk-input {min-height: 26px; padding: 0 5px; min-width: 0} .bk-description {padding-left: 2px}
label {white-space: normal} label:has(~ * :disabled) {color: #8a939e}
"""
WIDE_FIELD = FIELD + ".bk-input-group {flex-direction: column; align-items: stretch; gap: 0} label {width: auto}"


def keyboard_help(text: str) -> str:
    """Shown under a field that has the focus, since its tooltip answers only to a mouse."""
    return f"""
.bk-input-group:focus-within::after {{content: {json.dumps(text, ensure_ascii=False)}; position: absolute; top: 100%;
  z-index: 9; pointer-events: none; white-space: normal; margin-top: 2px; padding: 4px 8px; border-radius: 4px;
  font-size: 12px; color: white; background: {INK}}}
"""


def flat(active: str, idle: str = QUIET, more: str = "") -> str:
    """For a row or column of buttons of which one is chosen."""
    return f"""
.bk-btn {{background: none !important; border: 0 !important; border-radius: 0 !important; box-shadow: none !important;
  outline: none; color: {idle} !important; {more}}}
.bk-btn:hover {{background: #8a939e22 !important}}
.bk-btn:focus-visible {{outline: 2px solid !important; outline-offset: -3px}}
.bk-btn.bk-active {{{active.replace(";", " !important;")}}}
"""


TABS = flat(f"color: {INK}; box-shadow: inset 0 -3px {BLUE};") + ".bk-btn-group {flex-wrap: wrap}"
MENU = flat(f"color: {INK}; background: white; box-shadow: inset 3px 0 {BLUE};", more="text-align: left")


class _TextPane(pn.pane.HTML):
    """Panel's own sets its stylesheets again with each new text, for which Bokeh walks the whole page."""

    priority = False  # or Panel could choose it for a user's own strings

    def _update(self, ref: str, model: Any) -> None:
        model.text = self._transform_object(self.object)["object"]


def words(text: str = "", **layout: Any) -> pn.pane.HTML:
    """Make a pane of text, which is HTML: escape whatever a user wrote."""
    return _TextPane(text, stylesheets=[TEXT], **{"sizing_mode": "stretch_width"} | layout)


def quiet(text: str) -> str:
    """Mark up HTML as a grey aside."""
    return f'<p class="quiet">{html.escape(text)}</p>'


def table(values: pd.DataFrame) -> str:
    """Write a small table as HTML that the keyboard can scroll."""
    return f'<div class="table" tabindex="0">{as_html(values)}</div>'


def button(label: str, action: Callable[..., None], **options: Any) -> pn.widgets.Button:
    """Make a button that calls an action when it is clicked."""
    style = {"align": "end", "margin": (5, 3), "stylesheets": [BUTTON]}
    return pn.widgets.Button(label=label, on_click=action, **style | options)


def empty(text: str) -> pn.pane.HTML:
    """Make the notice that stands where there is nothing to show yet."""
    return words(f'<p class="quiet" style="font-size: 16px; margin: 22vh auto; text-align: center">{text}</p>')


def bring_forward(layout: Any, in_front: bool) -> None:
    """A figure that arrives in a layout that is not `visible` has no size, and is drawn askew."""
    states = {"visibility": ("hidden", "inherit"), "max-height": ("0", "none"), "overflow": ("hidden", "visible")}
    layout.styles = {name: values[in_front] for name, values in states.items()}


def slider(label: str, step: float = 1, **options: Any) -> Any:
    """Make a slider, of whole numbers if its step is one."""
    kind = pn.widgets.IntSlider if isinstance(step, int) else pn.widgets.FloatSlider
    style = ".noUi-connect {background: #8fb8d4 !important} .noUi-handle:focus-visible {outline: 2px solid}"
    return kind(label=label, step=step, stylesheets=[style], **options)


class Tabs:
    """Bokeh's own cannot be reached from the keyboard."""

    def __init__(self, pages: dict[str, list[Any]], changed: Callable[[], None], width: int) -> None:
        self._pages = {name: pn.Column(*page, width=width) for name, page in pages.items()}
        self._bar = pn.widgets.RadioButtonGroup(options=list(pages), stylesheets=[TABS], margin=(0, 10, 6, 10))
        self._bar.styles = {"max-width": "calc(100% - 20px)"}  # its margins are not counted otherwise
        self._bar.param.watch(lambda _: self._turn(), "value")
        self._bar.param.watch(lambda _: changed(), "value")
        self.layout = pn.Column(self._bar, *self._pages.values(), width=width)
        self._turn()

    @property
    def chosen(self) -> str:
        """The name of the tab that is in front."""
        return str(self._bar.value)

    def _turn(self) -> None:
        for name, page in self._pages.items():
            bring_forward(page, name == self.chosen)


def folded(title: str, contents: Callable[[], list[Any]]) -> pn.Card:
    """Filled when it is first opened, which keeps the page light."""
    card = pn.Card(
        header=words(f"<b>{title}</b>", margin=(6, 0), sizing_mode=None),
        collapsed=True,
        sizing_mode="stretch_width",
        margin=(0, 0),
        header_background="transparent",
        styles={"box-shadow": "none", "outline": "none", "border-top": "1px solid #dde1e6", "border-radius": "0"},
        stylesheets=[FOLD],
    )
    card.param.watch(lambda _: card.param.update(objects=card.objects or contents()), "collapsed")
    return card


def sidebar(*contents: Any) -> pn.Column:
    """Make the grey column of settings."""
    return pn.Column(*contents, stylesheets=[SIDEBAR], css_classes=["sidebar"])


def beside_sidebar(settings: list[Any], body: Any) -> pn.Row:
    """Put settings to the left of a view's body, or above it in a narrow window."""
    return pn.Row(sidebar(*settings), body, sizing_mode="stretch_width", stylesheets=[STACKED_IF_NARROW])


def on_white(layout: Any) -> pn.Column:
    """Give a view in a notebook the white ground of its figures, so that it can be read in any theme."""
    style = {"background": "white", "color": INK, "color-scheme": "light", "border-radius": "4px"}
    style |= {"--design-background-color": "white", "--design-surface-color": "#f2f2f2"}
    style |= {"--design-background-text-color": INK, "--design-surface-text-color": INK}
    return pn.Column(layout, sizing_mode="stretch_width", styles=style)
