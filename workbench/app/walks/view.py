"""The Walks view: sliders over the lecture's walks, with theory drawn on top, and the race between searchers."""

import inspect
import re
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

import holoviews as hv
import panel as pn

from workbench import plots, walks
from workbench.app.components import elements, python_lines, results
from workbench.app.components.downloads import DownloadOffers, Downloads
from workbench.app.components.view import View, session_for
from workbench.app.session.session import Session
from workbench.report.page import rendered
from workbench.report.wording import in_page_words
from workbench.walks.bands import spread_with_band

WALKS = {
    "Brownian": "brownian",
    "Correlated": "correlated",
    "Biased": "biased",
    "Biased and correlated": "biased_correlated",
    "Square": "square",
    "Home-ranging loops": "search_loops",
    "One process: drift, diffuse or loop": "single_process",
    "Lévy": "levy",
    "Truncated Lévy": "truncated_levy",
    "Composite Brownian": "composite",
    "Truncated composite": "truncated_composite",
    "Two-scale forager": "two_scale",
}
SLIDERS = {  # an argument's label, then its lowest value, highest value and step
    "walkers": ("Walkers", 10, 1000, 10),
    "steps": ("Steps", 10, 2000, 10),
    "step_length": ("Mean step (m)", 1, 100, 1),
    "step_cv": ("Variation of steps (CV)", 0, 1.5, 0.05),
    "mean_cosine": ("Mean cosine of turns", 0, 0.99, 0.01),
    "mean_sine": ("Mean sine of turns", -0.6, 0.6, 0.01),
    "heading_cosine": ("Mean cosine of headings", 0, 1, 0.01),
    "bias": ("Bias", 0, 1, 0.01),
    "direction": ("Direction (radians from east)", -3.1, 3.1, 0.1),
    "goal_distance": ("Distance to the goal (m)", 0, 10_000, 100),
    "mu": ("Exponent μ", 1.5, 3.5, 0.05),
    "min_length": ("Shortest move (m)", 1, 50, 1),
    "max_length": ("Longest move (m)", 100, 5000, 50),
    "ratio": ("Long moves over short", 2, 50, 1),
    "p_inter": ("Chance of a long move", 0.01, 0.5, 0.01),
    "patch_step_length": ("Step in a patch (m)", 1, 40, 1),
    "patch_radius": ("Patch radius (m)", 10, 200, 10),
    "patch_distance": ("Between patches (m)", 400, 3000, 100),
    "patch_steps": ("Steps in a patch", 10, 200, 10),
    "width": ("Width of detection (m)", 0.5, 5, 0.5),
    "detection": ("Chance of detection", 0.1, 1, 0.1),
    "scan_cost": ("Time for a scan (s)", 1, 10, 1),
    "giving_up": ("Cue-driven: gives up after (m)", 10, 200, 10),
}
PREY = {"Patchy": "patchy_prey", "Uniform": "uniform_prey"}
RENEWAL = {"Never": 0, "After 10 minutes": 600, "After 1 minute": 60, "After 10 seconds": 10}
HERD = 200  # walkers to begin with, which is enough to follow the theory
RACE = "Search race"
BAND = "The band holds the whole true curve in about 95% of draws."
# A slider does nothing while one of these others has this value.
IDLE_WHEN = {
    "bias": {"mean_cosine": 0},
    "direction": {"bias": 0, "mean_cosine": 0, "heading_cosine": 0, "goal_distance": 0},
    "goal_distance": {"bias": 0, "mean_cosine": 0},
    "scan_cost": {"detection": 1},
}


class WalkResults(NamedTuple):
    """What a walk or a race puts on the page, and offers to download."""

    tables: dict[str, Callable[[], Any]]
    figures: list[Any]
    lines: list[str]  # the Python that makes the same
    drawing: list[str]
    about: str = ""


def walk_shown(name: str, arguments: dict[str, Any]) -> WalkResults:
    """Simulate the walk of this name."""
    walk = walks.WALKS[name](**arguments)
    figures = [
        plots.walks.paths(walk, size=400),
        plots.walks.mean_squared_displacement(walk).opts(frame_height=400, frame_width=440),
    ]
    drawing = ["wb.plots.walks.paths(walk)", "wb.plots.walks.mean_squared_displacement(walk)"]
    tables = {"Spread": lambda: spread_with_band(walk), "Paths": lambda: walk}
    lines = ["walk = " + python_lines.call(f"wb.walks.{name}", **arguments)]
    has_band = any(isinstance(layer, hv.Area) for layer in figures[1])
    return WalkResults(tables, figures, lines, drawing, BAND if has_band else "")


def race_shown(prey: str, seed: int, mu: float, giving_up: float, **rules: Any) -> WalkResults:
    """Race the searchers among prey of this kind."""
    rules["renewal"] = rules["renewal"] or None
    own: dict[str, Any] = {"levy": {"mu": mu}, "truncated_levy": {"mu": mu}, "cue_driven": {"giving_up": giving_up}}
    searchers = [walks.Searcher(kind, **own.get(kind, {})) for kind in walks.SEARCHERS]
    race = walks.search(getattr(walks, prey)(seed=seed), searchers, seed=seed, **rules)
    entrants = ", ".join(
        python_lines.call("wb.walks.Searcher", repr(kind), **own.get(kind, {})) for kind in walks.SEARCHERS
    )
    search = python_lines.call(
        "wb.walks.search", python_lines.call(f"wb.walks.{prey}", seed=seed), "searchers", seed=seed, **rules
    )
    figures = [plots.walks.efficiency(race).opts(frame_width=800), plots.walks.search_maps(race, size=245)]
    drawing = ["wb.plots.walks.efficiency(race)", "wb.plots.walks.search_maps(race)"]
    tables = {"Efficiency": lambda: race.efficiency, "Paths": lambda: race.tracks}
    return WalkResults(tables, figures, [f"searchers = [{entrants}]", f"race = {search}"], drawing)


class WalksView(View):
    """The Walks view, which has sliders over the random walks and the race between searchers.

    Each walk's sliders are its function's arguments.

    Parameters
    ----------
    session : Session, optional
        The served dashboard passes its visitor's. Leave it out in a notebook.

    Examples
    --------
    >>> view = wb.app.WalksView()
    """

    def __init__(self, session: Session | None = None) -> None:
        super().__init__(session_for(session))
        wide = {"width": 242, "margin": (4, 10)}
        self._seed = 1
        self._is_old = False  # whether the figures are of other settings than the controls have
        self._kind = self.control(
            pn.widgets.Select(label="Walk", options=WALKS, value="correlated", **wide), self._to_walk
        )
        self._sliders = pn.Column()
        self._arguments: dict[str, Any] = {}
        rules = inspect.signature(walks.search).parameters | inspect.signature(walks.Searcher).parameters
        self._rules = {
            "prey": self.control(pn.widgets.Select(label="Prey", options=PREY, **wide), self._redraw),
            "renewal": self.control(pn.widgets.Select(label="Prey renews", options=RENEWAL, **wide), self._redraw),
        } | {
            name: self._slider(name, rules[name].default)
            for name in ("width", "detection", "scan_cost", "mu", "giving_up")
        }
        pages = {"Walks": [self._kind, self._sliders], RACE: list(self._rules.values())}
        self._tabs = elements.Tabs(pages, self.guarded(self._to_other), width=260)
        self._about, self._figures = results.heading(), pn.Column(sizing_mode="stretch_width")
        self._downloads, self._working = Downloads(self, {}), results.working()
        again = elements.button("Draw again", self.guarded(self._reseed))
        head = results.wrapping(self._about, again, self._downloads.layout)
        main = [head, self.alert, self.warnings, self._working, self._figures]
        body = pn.Column(*main, sizing_mode="stretch_width", styles={"min-width": "0"})
        if self.session.served:
            self.layout = elements.beside_sidebar([self._tabs.layout], body)
        else:
            stacked = [elements.STACKED_IF_NARROW]
            self.layout = pn.Row(self._tabs.layout, body, sizing_mode="stretch_width", stylesheets=stacked)
        self._to_walk()

    def worded(self, error: Exception) -> str:
        """Put a message in the page's words, with the sliders' labels for arguments.

        :meta private:
        """
        message = in_page_words(super().worded(error))
        return re.sub(r"\b[a-z]+_[a-z_]+\b", lambda name: f"“{SLIDERS.get(name[0], [name[0]])[0]}”", message)

    def draw(self) -> bool:
        """Show whether work is under way. If it has ended with no figures to match the sliders, show none.

        :meta private:
        """
        self._working.visible = self.asking()
        if self._is_old and not self.asking():
            self._figures.clear()
        return False

    def _slider(self, name: str, value: float) -> Any:
        label, start, end, step = SLIDERS[name]
        slider = elements.slider(label, step, start=start, end=end, value=value, width=236, margin=(2, 13))
        return self.control(slider, self._redraw)

    def _to_walk(self) -> None:
        self._arguments = {}
        for name, argument in inspect.signature(walks.WALKS[self._kind.value]).parameters.items():
            if name in SLIDERS:
                self._arguments[name] = self._slider(name, HERD if name == "walkers" else argument.default)
            elif typing.get_origin(argument.annotation) is typing.Literal:
                options, label = list(typing.get_args(argument.annotation)), name.replace("_", " ").capitalize()
                self._arguments[name] = self.control(
                    pn.widgets.Select(label=label, options=options, width=242), self._redraw
                )
        self._sliders.objects = list(self._arguments.values())
        self._to_other()

    def _to_other(self) -> None:
        """Figures of another walk, or of the race, are no guide to those that are coming."""
        self._figures.clear()
        self._redraw()

    def _reseed(self) -> None:
        self._seed += 1
        self._redraw()

    def _redraw(self) -> None:
        racing, name = self._tabs.chosen == RACE, self._kind.value
        widgets = self._rules if racing else self._arguments
        given: dict[str, Any] = {
            key: round(one.value, 6) if isinstance(one.value, float) else one.value for key, one in widgets.items()
        }
        for key, widget in widgets.items():
            widget.disabled = any(given.get(other) == value for other, value in IDLE_WHEN.get(key, {}).items())
        given["seed"] = self._seed
        title = "The race between searchers" if racing else next(label for label in WALKS if WALKS[label] == name)

        def work() -> tuple[WalkResults, list[Any]]:
            shown = race_shown(**given) if racing else walk_shown(name, given)
            return shown, [panel for figure in shown.figures for panel in rendered(figure)]

        self._describe(title, "")
        self._mark(is_old=True)
        self._downloads.offer({})
        self.ask("walk", work, lambda found: self._show(title, *found))

    def _describe(self, title: str, about: str) -> None:
        self._about.object = f"<h2>{title}</h2>" + elements.quiet(f"Simulated, with seed {self._seed}. {about}")

    def _mark(self, is_old: bool) -> None:
        self._is_old = self._working.visible = is_old
        results.mark_old(self._figures, is_old)

    def _show(self, title: str, shown: WalkResults, panels: list[Any]) -> None:
        self._describe(title, shown.about)
        self._figures.objects = [results.figures(panels)]
        self._mark(is_old=False)
        offers: DownloadOffers = {
            f"{name} (.csv)": (f"{name.lower()}.csv", make) for name, make in shown.tables.items()
        }
        offers["Figures (.html)"] = "figures.html", shown.figures.copy
        offers["Python (.py)"] = "remake.py", lambda: python_lines.script(shown.lines, shown.drawing)
        self._downloads.offer(offers)
