"""What each sense is worth to a herd: a button for each, and the seasons lived without them."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import panel as pn

from workbench import plots
from workbench.app.components import elements, python_lines, results
from workbench.app.components.view import View
from workbench.report.page import rendered
from workbench.runs import Replay
from workbench.runs.blinding import BLINDABLE, worth
from workbench.runs.generation import Generation
from workbench.utils.display import number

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


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[list(COLUMNS)].rename(columns=COLUMNS)
    ends = zip(table["worth_low"], table["worth_high"], strict=True)
    shown.insert(2, "Interval", [f"{number(low)} to {number(high)}" if low <= high else "–" for low, high in ends])
    return shown.rename(lambda sense: SIGHTED if sense == "none" else f"Blind to {sense}")


def _maps(replay: Replay, blind: Replay, sense: str, layer: str) -> list[Any]:
    seasons = (SIGHTED, replay), (f"Blind to {sense}", blind)
    return [plots.season(each, layer=layer, size=230).opts(title=title, show_legend=False) for title, each in seasons]


class BlindedSeasons(NamedTuple):
    """The senses that a herd has been blinded to, and the last of them, whose season is mapped on a layer."""

    seasons: dict[str, Generation]
    sense: str
    layer: str

    def figures(self, replay: Replay) -> list[Any]:
        """Draw them for this herd."""
        maps = _maps(replay, replay.blinded(self.sense), self.sense, self.layer)
        return [plots.worth(worth(replay.end, self.seasons)), *maps]

    def python(self) -> tuple[list[str], list[str]]:
        """Give the lines that work them out for `replay`, and those that draw them."""
        lines = [
            f"worth = replay.worth({list(self.seasons)!r})",
            "print(worth)",
            f"blind = replay.blinded({self.sense!r})",
        ]
        maps = [python_lines.call("wb.plots.season", each, layer=self.layer) for each in ("replay", "blind")]
        return lines, ["wb.plots.worth(worth)", *maps]


class SenseWorth:
    """A button for each sense, and what came of those pressed. `layer` gives the layer to draw the seasons on."""

    def __init__(self, view: View, layer: Callable[[], str]) -> None:
        self._view, self._layer = view, layer
        self._replay: Replay
        self._wanted: str | None = None  # the sense whose button was last pressed
        self.trials: BlindedSeasons | None = None  # those on the page
        self._results = pn.Column(sizing_mode="stretch_width")
        senses = (
            elements.button(one.capitalize(), view.guarded(functools.partial(self._blind, one))) for one in BLINDABLE
        )
        buttons = results.wrapping(
            elements.words("<b>Blind the herd to</b>", sizing_mode=None, align="center"), *senses
        )
        self.contents = [elements.words(elements.quiet(ABOUT)), buttons, self._results]

    def begin(self, replay: Replay) -> None:
        """Start afresh with another herd."""
        self._replay, self._wanted, self.trials = replay, None, None
        self._results.clear()

    def redraw(self) -> None:
        """Draw the maps again, on the layer that is now chosen."""
        if self._wanted:
            self._blind(self._wanted)

    def _blind(self, sense: str) -> None:
        replay, layer = self._replay, self._layer()
        earlier = self.trials.seasons if self.trials else {}

        def rerun() -> tuple[BlindedSeasons, pd.DataFrame, list[Any]]:
            blind = replay.blinded(sense)
            trials = BlindedSeasons(earlier | {sense: blind.end}, sense, layer)
            panels = [panel for figure in _maps(replay, blind, sense, layer) for panel in rendered(figure)]
            return trials, _in_words(worth(replay.end, trials.seasons)), panels

        self._wanted = sense
        results.mark_old(self._results, True)
        self._view.ask("blind", rerun, lambda found: self._show(*found))

    def _show(self, trials: BlindedSeasons, table: pd.DataFrame, panels: list[Any]) -> None:
        self.trials = trials
        self._results.objects = [results.table(table, css_classes=["worth"]), results.figures(panels)]
        results.mark_old(self._results, False)
