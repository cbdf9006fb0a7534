"""A list on the page, from which each item can be taken."""

import functools
import html
from collections.abc import Callable

import panel as pn

from workbench.app.components import elements
from workbench.app.components.view import View


class RemovableList:
    """`remove` gets the place of the item whose button was pressed."""

    def __init__(self, view: View, verb: str, remove: Callable[[int], None]) -> None:
        self._view, self._verb, self._remove = view, verb, remove
        self._shown: list[str] = []
        self.layout = pn.Column(sizing_mode="stretch_width", max_height=200, scroll="y-auto", css_classes=["removable"])

    def show(self, items: list[str]) -> None:
        """List these."""
        if items != self._shown:
            self._shown = items
            self.layout.objects = [self._row(item) for item in items]

    def _row(self, item: str) -> pn.Row:
        action = self._view.guarded(functools.partial(self._pressed, item))
        button = elements.button(self._verb, action, align="center", margin=(1, 10, 1, 0))
        text = elements.words(
            html.escape(item), margin=(1, 4, 1, 10), align="center", styles={"overflow-wrap": "anywhere"}
        )
        return pn.Row(text, button, sizing_mode="stretch_width")

    def _pressed(self, item: str) -> None:
        if item in self._shown:  # a second click can arrive before the row has gone
            self._remove(self._shown.index(item))
