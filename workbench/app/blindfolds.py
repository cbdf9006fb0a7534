"""What each sense is worth to a herd: a button for each, and the seasons lived without them."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel as pn

from workbench import plots
from workbench.app import parts
from workbench.app.view import View
from workbench.report.page import rendered
from workbench.runs import Replay
from workbench.runs.blinding import BLINDABLE, worth
from workbench.runs.generation import Generation

COLUMNS = {
    "mean": "Fitness (kg)",
    "worth": "Lost (kg)",
    "survivors": "Survived",
    "starved": "Starved",
    "left_map": "Left the map",
    "predation": "Killed",
}
ABOUT = (
    "The same elk live the same season again, with every input of one sense held at its average, so that it tells "
    "them nothing. They are not given time to adapt. Intervals are 95%, over elk. Kills are expected numbers."
)
SIGHTED = "With every sense"


def _in_words(table: pd.DataFrame) -> str:
    shown = table[list(COLUMNS)].rename(columns=COLUMNS)
    ends = zip(table["worth_low"], table["worth_high"], strict=True)
    shown.insert(2, "Interval", [f"{low:.1f} to {high:.1f}" if low <= high else "–" for low, high in ends])
    return parts.table(shown.rename(lambda sense: SIGHTED if sense == "none" else f"Blind to {sense}"))


class Blindfolds:
    """`layer` gives the layer of the map to draw the seasons on."""

    def __init__(self, view: View, layer: Callable[[], str]) -> None:
        self._view, self._layer = view, layer
        self._replay: Replay
        self.tried: dict[str, Generation] = {}
        self._results = pn.Column(sizing_mode="stretch_width")
        senses = (
            parts.button(one.capitalize(), view.guarded(functools.partial(self._blind, one))) for one in BLINDABLE
        )
        buttons = pn.Row(parts.words("<b>Blind the herd to</b>", sizing_mode=None, align="center"), *senses)
        self.contents = [parts.words(parts.quiet(ABOUT)), buttons, self._results]

    def begin(self, replay: Replay) -> None:
        self._replay, self.tried = replay, {}
        self._results.clear()

    def _blind(self, sense: str) -> None:
        replay, tried, layer = self._replay, self.tried, self._layer()

        def rerun() -> tuple[str, list[Any]]:
            blind = replay.blinded(sense)
            tried[sense] = blind.end
            maps = [
                plots.season(each, layer=layer, size=230).opts(title=title, show_legend=False)
                for title, each in ((SIGHTED, replay), (f"Blind to {sense}", blind))
            ]
            return _in_words(worth(replay.end, tried)), [panel for figure in maps for panel in rendered(figure)]

        self._view.ask("blind", rerun, lambda found: self._show(*found))

    def _show(self, table: str, panels: list[Any]) -> None:
        self._results.objects = [parts.words(table, css_classes=["worth"]), parts.figures(panels)]
