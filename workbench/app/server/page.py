"""The served page: a tab for each view, all on one visitor's session."""

import functools
import html
from collections.abc import Callable
from importlib import resources
from typing import Any

import panel as pn
from bokeh.models import CustomJS

from workbench.app.analyse.view import AnalyseView
from workbench.app.components import elements
from workbench.app.components.view import View
from workbench.app.evolve.view import LiveView
from workbench.app.inspect.view import InspectView
from workbench.app.server.visitors import Visitors, token_from
from workbench.app.session.session import Session
from workbench.app.walks.view import WalksView
from workbench.scenario import PRESETS
from workbench.utils.errors import WorkbenchError

# After Evolve. To add a view, subclass View and name it here.
VIEWS: dict[str, Callable[[Session], View]] = {"Inspect": InspectView, "Analyse": AnalyseView, "Walks": WalksView}
COOKIE = "workbench_visitor"
COOKIE_DAYS = 400  # the longest that browsers allow
ON_DARK = elements.flat("color: white; box-shadow: inset 0 -3px #56b4e9;", "#c3cbd6", "font-size: 14px; height: 46px")


@functools.cache
def _compiled_html() -> Any:
    return pn.Template(resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")).template


class Page:
    """A view is made when its tab is first opened."""

    def __init__(self, visitors: Visitors) -> None:
        self._visitors = visitors
        self._document: Any = pn.state.curdoc
        self._token = token_from(pn.state.cookies.get(COOKIE))
        self._views: dict[str, View] = {}
        self._session = visitors.admit(self._token, self._hand_over)
        pn.state.on_session_destroyed(self._destroyed)
        self._tabs = pn.widgets.RadioButtonGroup(options=["Evolve", *VIEWS], margin=0, stylesheets=[ON_DARK])
        self._tabs.param.watch(self._switch, "value")
        self._moved = pn.widgets.Checkbox(visible=False)
        self._moved.jscallback(value="movedToAnotherTab()")
        self._views["Evolve"] = evolve = LiveView(
            self._session, inspect=lambda: self._tabs.param.update(value="Inspect")
        )
        self._shown = pn.Column(self._moved, sizing_mode="stretch_width", stylesheets=[elements.SHRINKS])
        if self._session.is_new and self._session.setup.name in PRESETS:  # a study of one's own waits for Run
            pn.state.onload(evolve.guarded(lambda: evolve.start() if self._session.is_new else None))

    def template(self) -> pn.Template:
        """Put the tabs and the views in the page's HTML."""
        page = pn.Template(_compiled_html())
        page.add_panel("tabs", self._tabs)
        page.add_panel("views", self._shown)
        self._shown.append(self._views["Evolve"].layout)  # only now, since `add_panel` writes out all that it is given
        for name, value in ("cookie", COOKIE), ("token", self._token), ("cookie_days", COOKIE_DAYS):
            page.add_variable(name, value)
        self._document.js_on_event("connection_lost", CustomJS(code="connectionLost()"))
        return page

    def _switch(self, event: Any) -> None:
        with pn.io.hold():
            if event.new not in self._views:
                self._views[event.new] = VIEWS[event.new](self._session)
                self._shown.append(self._views[event.new].layout)
            for name, view in self._views.items():
                view.in_front = name == event.new
                elements.bring_forward(view.layout, view.in_front)
            view = self._views[event.new]
            view.guarded(view.opened)()

    def _hand_over(self) -> None:
        for view in self._views.values():
            view.close()
        self._document.add_next_tick_callback(lambda: self._moved.param.update(value=True))

    def _destroyed(self, session_context: Any) -> None:
        for view in self._views.values():
            view.close()
        self._visitors.left(self._token, self._hand_over)


def page(visitors: Visitors, hosts: list[str] | None) -> Any:
    """With no code to ask for, only `hosts` are answered: a web site could otherwise point its own name here."""
    try:
        if hosts and pn.state.headers.get("Host") not in hosts:
            raise WorkbenchError(f"This server answers only at http://{hosts[0]}.")
        return Page(visitors).template()
    except WorkbenchError as error:
        return pn.pane.HTML(f'<p role="alert" style="font-size: 17px; margin: 15vh">{html.escape(str(error))}</p>')
