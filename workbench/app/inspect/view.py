"""The Inspect view: one elk's season, any of its decisions, and what each sense is worth to the herd."""

import functools
import html
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel as pn

from workbench import plots
from workbench.app.components import elements, python_lines, results
from workbench.app.components.charts import Map
from workbench.app.components.downloads import DownloadOffers, Downloads
from workbench.app.components.view import View, Work, session_for
from workbench.app.evolve.map_controls import LAYERS
from workbench.app.inspect.sense_worth import SenseWorth
from workbench.app.session.session import FRAME_SIDE, Session
from workbench.engine.senses import CLASSES
from workbench.engine.state import DIRECTIONS
from workbench.plots import seasons
from workbench.plots.rendering import fitted, rendered
from workbench.report.tables import as_html
from workbench.runs import Replay, Run
from workbench.runs.inspection import Decision, Decisions, diary
from workbench.runs.snapshot import Snapshot, Viewport
from workbench.utils.errors import WorkbenchError, whole_number

FATES = {"alive": "survived", "starved": "starved", "left_map": "left the map"}
PERCENTAGES = {  # inputs that are shares, by network and name
    ("switch", "gut_fill"): "Gut fill (%)",
    ("diet", "gut_fibre"): "Fibre in the gut (%)",
    ("switch", "time_of_day"): "Active day gone (%)",
    ("explore", "x"): "Eastward on the map (%)",
    ("explore", "y"): "Northward on the map (%)",
}
OF_THE_ELK = "season", "elk", "day", "decision"  # the topics that downloads wait for


def _senses_table(decision: Decision, food_scale: float) -> pd.DataFrame:
    """Each input in its own unit, as in the pictures, and as the networks get it."""
    senses, bout = decision.senses, decision.bout
    grass = {f"{name.capitalize()} grass here (g/m²)": senses["switch", name] for name in CLASSES}
    rows = {label: (food_scale * value, value) for label, value in grass.items()}
    rows["All grass here (g/m²)"] = decision.surroundings["food"].iloc[0], sum(grass.values())
    rows["Fat (kg)"] = bout["fat"], senses["switch", "fat"]
    rows["Date (days since release)"] = bout["day"], senses["switch", "date"]
    rows |= {label: (100 * senses[key], senses[key]) for key, label in PERCENTAGES.items() if key in senses.index}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["Sensed", "Scaled for the networks"], dtype=float)


def _senses(decision: Decision, sizes: Any) -> str:
    """The tables under a decision's pictures. `sizes` is the scenario's group of networks."""
    markup = as_html(_senses_table(decision, sizes.food_scale))
    slopes = pd.DataFrame([{way: decision.senses[decision.choice, f"slope_{way}"] for way in DIRECTIONS}], ["Slope"])
    if slopes.any(axis=None):
        markup += as_html(slopes)
    if decision.outputs["tied"].sum() > 1:
        markup += elements.quiet(
            f"Sums above {sizes.saturation:g} all count the same. Where rivals tie, their bars are drawn alike, with "
            "each sum in brackets, and the elk draws one by lot."
        )
    return markup


class InspectView(View):
    """The Inspect view, which shows one elk's season, its decisions, and what each sense is worth.

    Parameters
    ----------
    run : Run
        The run to look into.
    generation : int, optional
        Which to show first, counting from 1. The default is the last.
    elk : int, optional
        Which to show first, counting from 0. The default is the fittest.

    Examples
    --------
    >>> run = wb.evolve(wb.Scenario.preset("classroom").updated({"seed": 1}), generations=2, progress=False)
    >>> view = wb.app.InspectView(run, generation=1, elk=3)
    """

    def __init__(self, run: Run | Session, generation: int | None = None, elk: int | None = None) -> None:
        super().__init__(session_for(run))
        self._followed: tuple[Run, int] | None = None  # the generation that Evolve showed when this was last opened
        self._run: Run
        self._replay: Replay  # used by one worker at a time, since a view's questions take turns
        self._viewport = Viewport(side=FRAME_SIDE)
        self._marks: seasons.Marks = {}
        self._frame: Snapshot | None = None
        self._decision: Decision | None = None  # the one on the page
        self._generation = self.control(
            pn.widgets.IntInput(label="Generation", start=1, width=100), self._to_generation
        )
        self._elk = self.control(pn.widgets.Select(label="Elk, fittest first", width=250), self._to_elk)
        self._layer = self.control(pn.widgets.Select(label="Map", options=LAYERS, width=160), self._to_layer)
        self._day = self.control(elements.slider("Day", end=1, width=280), self._to_day)
        self._bout = self.control(elements.slider("Decision", start=1, end=2, value=1, width=280), self._to_bout)
        picked = self.guarded(lambda elk: self._elk.param.update(value=elk), given=True)
        self._map = Map(self.session.run.world, self.session.background.frame, seasons.ONE_ELK, picked, self.wake)
        self._map.figure.legend.ncols = 4  # in one row, it is wider than the map
        self._about, self._choice = (
            elements.words(css_classes=["elk"]),
            elements.words(css_classes=["decision"], height=44),
        )
        self._season, self._networks = (pn.Column(sizing_mode="stretch_width") for _ in range(2))
        self._senses = SenseWorth(self, lambda: self._layer.value)
        self._tabs = elements.Tabs(
            {
                "Its season": [self._season],
                "One decision": [results.wrapping(self._day, self._bout), self._choice, self._networks],
                "What a sense is worth": self._senses.contents,
            },
            self.wake,
            width=770,
        )
        for column in self._tabs.layout, *self._tabs.layout.objects[1:]:
            column.param.update(width=None, sizing_mode="stretch_width")
        self._tabs.layout.styles = results.OWN_WIDTH | {"flex": "1 1 640px", "min-width": "0"}
        self._choice.height = None  # so that it can wrap
        self._downloads, self._working = Downloads(self, {}), results.working()
        fitted(self._map.figure)
        self._shown = pn.Column(
            self._about,
            results.wrapping(self._map.pane, self._tabs.layout, align_items="start", css_classes=["figures"]),
            sizing_mode="stretch_width",
        )
        controls = results.wrapping(self._generation, self._elk, self._layer, self._downloads.layout)
        self._body = pn.Column(controls, self._shown, sizing_mode="stretch_width")
        self._empty = elements.empty("No elk has lived yet. Press Run in Evolve, then click an elk on the map.")
        self.layout = pn.Column(
            self.alert,
            self.warnings,
            self._working,
            self._empty,
            self._body,
            sizing_mode="stretch_width",
            stylesheets=[results.SHRINKS],
        )
        self._body.visible = False
        if not self.session.served:
            elk = elk if elk is None else whole_number(elk, "elk", 0, len(self.session.run.elk) - 1)
            self._open(self.session.run.last.number if generation is None else generation, elk)

    def opened(self) -> None:
        """Follow the generation and the elk that were chosen in Evolve.

        :meta private:
        """
        run, background = self.session.run, self.session.background
        # The worker's latest frame can be later than the one that was clicked.
        number = background.viewport.generation or background.frame.number
        clicked, self.session.elk = self.session.elk, None
        self._empty.visible = not number
        if self._followed and self._followed[0] is not run:
            self.forget()
            self._body.visible = False
        if number and (clicked is not None or (run, number) != self._followed or not self._body.visible):
            self._open(number, clicked)
        self._followed = run, number

    def _to_generation(self) -> None:
        try:
            self._open(self._generation.value, None)
        except WorkbenchError:
            with self.quietly():  # back to the generation that is shown
                self._generation.value = self._replay.generation
            raise

    def _to_layer(self) -> None:
        self._senses.redraw()

    def _open(self, number: int, elk: int | None) -> None:
        run = self.session.run
        whole_number(number, "The generation", 1, run.generations)
        self.ask("season", lambda: run.replay(number), functools.partial(self._show_herd, run, elk))

    def ask(self, topic: str, work: Work, then: Callable[[Any], None]) -> None:
        """Ask as any view does, and meanwhile mark what the answer will replace as old.

        :meta private:
        """
        super().ask(topic, work, then)
        self._mark_old()

    def _mark_old(self) -> None:
        self._working.visible = self.asking()
        results.mark_old(self._shown, self.asking("season") or self.asking("elk"))
        for part in self._choice, self._networks:
            results.mark_old(part, self.asking("day") or self.asking("decision"))
        is_ready = self._body.visible and not any(map(self.asking, (*OF_THE_ELK, "blind")))
        self._downloads.offer(self._offers() if is_ready else {})

    def _show_herd(self, run: Run, chosen: int | None, replay: Replay) -> None:
        self.forget("elk", "map", "day", "decision", "blind")  # which are of the herd before
        self._run, self._replay = run, replay
        self._senses.begin(replay)
        herd = replay.elk.sort_values("fitness", ascending=False, kind="stable")
        names = {f"Elk {one}: {elk.fitness:.1f} kg, {FATES[elk.fate]}": one for one, elk in herd.iterrows()}
        with self.quietly():
            self._generation.value = replay.generation
            self._elk.param.update(options=names, value=herd.index[0] if chosen is None else chosen)
        self._to_elk()

    def _to_elk(self) -> None:
        replay, viewport = self._replay, self._viewport._replace(window=None)
        elk = self._elk.value

        def follow() -> tuple[Any, ...]:
            frame, bouts = replay.snapshot(viewport), replay.bouts(elk)
            return frame, seasons.elk_marks(replay.world, frame, bouts), bouts, rendered(plots.diary(diary(bouts)))

        self.ask("elk", follow, lambda found: self._show_elk(replay, elk, *found))

    def _show_elk(
        self, replay: Replay, number: int, frame: Snapshot, marks: seasons.Marks, bouts: pd.DataFrame, panels: list[Any]
    ) -> None:
        elk, hours = replay.elk.loc[number], bouts.groupby("behaviour", observed=False)["duration"].sum()
        shares = hours / hours.drop("rest").sum()
        self._about.object = (
            f'<div style="font-size: 15px"><b>Elk {number} {FATES[elk["fate"]]}</b> · {elk["fat"]:.1f} kg of fat · '
            f"{elk['survival']:.1%} chance of having escaped the wolves · fitness {elk['fitness']:.1f} kg · "
            f"{shares['forage']:.0%} of its active time foraging, {shares['idle']:.0%} idle and "
            f"{shares['explore']:.1%} exploring</div>"
        )
        self._empty.visible, self._body.visible = False, True
        self._season.objects, self._marks = [results.figures(panels)], marks
        self._show_map(replay, frame)
        margin = 12 * replay.world.grid.cell_size
        low, high = bouts[["x", "y"]].min() - margin, bouts[["x", "y"]].max() + margin
        self._map.zoom((*low, *high))
        with self.quietly():
            last = int(bouts["day"].max())
            self._day.param.update(end=max(last, 1), value=min(self._day.value, last), disabled=not last)
        self._to_day()

    def _show_map(self, replay: Replay, frame: Snapshot) -> None:
        self._frame, self._viewport = frame, frame.viewport
        self._map.show(replay.world, frame, self._marks)

    def draw(self) -> bool:
        """Redraw the map if it has been moved, and mark what is old.

        :meta private:
        """
        if self._frame and not self.asking():
            replay, viewport = self._replay, self._viewport._replace(layer=self._layer.value, window=self._map.window())
            if viewport != self._viewport:
                self._viewport = viewport
                self.ask("map", lambda: replay.snapshot(viewport), functools.partial(self._show_map, replay))
        self._mark_old()
        return False

    def _to_day(self) -> None:
        replay, elk, day = self._replay, self._elk.value, self._day.value
        self.forget("decision")  # which is of the day before
        self.ask("day", lambda: replay.decisions(elk, day), self._show_day)

    def _show_day(self, decisions: Decisions) -> None:
        self._decisions, count = decisions, len(decisions)
        with self.quietly():
            self._bout.param.update(end=max(count, 2), value=max(min(self._bout.value, count), 1), disabled=count < 2)
        self._decision = None
        if count:
            return self._to_bout()
        self.forget("decision")
        self._choice.object = elements.quiet("It made no decision on this day.")
        self._networks.clear()
        self._marks.pop("This decision", None)
        self._map.feed(self._marks, ["This decision"])

    def _to_bout(self) -> None:
        if self.asking("day") or not self._decisions:
            return
        decision, sizes = self._decisions[self._bout.value - 1], self._replay.world.scenario.networks
        self.ask(
            "decision",
            lambda: (rendered(plots.decision(decision)), _senses(decision, sizes)),
            lambda found: self._show_bout(decision, *found),
        )

    def _show_bout(self, decision: Decision, panels: list[Any], senses: str) -> None:
        self._choice.object = f'<div style="font-size: 15px">{html.escape(repr(decision))}</div>'
        self._decision = decision
        self._networks.objects = [results.figures(panels), results.text(senses, css_classes=["senses"])]
        self._marks["This decision"] = decision.bout[["x"]].to_numpy(), decision.bout[["y"]].to_numpy()
        self._map.feed(self._marks, ["This decision"])

    def _recipe(self) -> str:
        elk = self._elk.value
        lines = [*python_lines.run_lines(self._run), f"replay = run.replay({self._replay.generation})"]
        path = python_lines.call(
            "wb.plots.season", "replay", elk=elk, layer=self._layer.value, window=self._map.window(0)
        )
        figures = [path, f"wb.plots.diary(replay.diary({elk}))"]
        if self._decision:
            lines.append(f"decision = replay.decisions({elk}, day={self._day.value})[{self._bout.value - 1}]")
            lines.append("print(decision, decision.senses.to_string(), sep='\\n')")
            figures.append("wb.plots.decision(decision)")
        if trials := self._senses.trials:
            more_lines, more_figures = trials.python()
            lines, figures = lines + more_lines, figures + more_figures
        return python_lines.script(lines, figures)

    def _offers(self) -> DownloadOffers:
        """Of what is on the page now, whatever is chosen while a file is being made."""
        elk, layer, decision, trials = self._elk.value, self._layer.value, self._decision, self._senses.trials
        # A download does not wait its turn for the view's own replay.
        again = functools.partial(self._run.replay, self._replay.generation)

        def figures() -> list[Any]:
            replay = again()
            drawn = [plots.season(replay, elk=elk, layer=layer, window=self._map.window(0))]
            drawn.append(plots.diary(replay.diary(elk)))
            if decision:
                drawn += [repr(decision), plots.decision(decision)]
            return drawn + (trials.figures(replay) if trials else [])

        offers: DownloadOffers = {
            "Its days (.csv)": (f"elk-{elk}-days.csv", lambda: again().diary(elk)),
            "Its bouts (.csv)": (f"elk-{elk}-bouts.csv", lambda: again().bouts(elk)),
        }
        if decision:
            offers["Decision's inputs (.csv)"] = (
                f"elk-{elk}-inputs.csv",
                lambda: decision.senses.to_frame("scaled value"),
            )
            offers["Decision's outputs (.csv)"] = f"elk-{elk}-outputs.csv", decision.outputs.copy
        return offers | {
            "Worth of all senses (.csv)": ("senses.csv", lambda: again().worth()),
            "Figures (.html)": ("figures.html", figures),
            "Python (.py)": ("remake.py", self._recipe),
        }
