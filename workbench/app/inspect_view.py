"""The Inspect view: one elk's season, any of its decisions, and what each sense is worth to the herd."""

import functools
import html
from typing import Any

import pandas as pd
import panel as pn

from workbench import plots
from workbench.app import parts, recipes
from workbench.app.blindfolds import Blindfolds
from workbench.app.charts import Map
from workbench.app.desk import FRAME_SIDE, Desk
from workbench.app.downloads import Downloads, Offers
from workbench.app.scene import LAYERS
from workbench.app.view import View, desk_for
from workbench.engine.state import DIRECTIONS
from workbench.errors import whole_number
from workbench.plots import seasons
from workbench.report.page import rendered
from workbench.runs import Replay, Run
from workbench.runs.blinding import worth
from workbench.runs.inspection import Decision, Decisions, diary
from workbench.runs.snapshot import Look, Snapshot

FATES = {"alive": "survived", "starved": "starved", "left_map": "left the map"}
INNER_SENSES = {
    ("switch", "gut_fill"): "Gut fill",
    ("diet", "gut_fibre"): "Gut fibre",
    ("switch", "fat"): "Fatness",
    ("switch", "time_of_day"): "Time of day",
    ("switch", "date"): "Date",
    ("switch", "young"): "Young grass here",
    ("switch", "medium"): "Medium grass here",
    ("switch", "mature"): "Mature grass here",
    ("explore", "x"): "Position east",
    ("explore", "y"): "Position north",
}


def _senses_table(decision: Decision) -> str:
    senses, moving = decision.senses, decision.choice
    inner = pd.Series({label: senses[key] for key, label in INNER_SENSES.items() if key in senses.index})
    slopes = pd.DataFrame([{way: senses[moving, f"slope_{way}"] for way in DIRECTIONS}], ["Slope"])
    return parts.table(inner.to_frame("Also sensed")) + (parts.table(slopes.round(2)) if slopes.any(axis=None) else "")


class InspectView(View):
    """Of a run's last generation, or another. It starts on the fittest elk, unless told."""

    def __init__(self, run: Run | Desk, generation: int | None = None, elk: int | None = None) -> None:
        super().__init__(desk_for(run))
        self._followed: tuple[Run, int] | None = None  # the generation that Evolve showed when this was last opened
        self._run: Run
        self._replay: Replay  # used by one worker at a time, since a view's questions take turns
        self._look = Look(side=FRAME_SIDE)
        self._marks: seasons.Marks = {}
        self._frame: Snapshot | None = None
        self._generation = self.control(
            pn.widgets.IntInput(label="Generation", start=1, width=100), self._to_generation
        )
        self._elk = self.control(pn.widgets.Select(label="Elk, fittest first", width=250), self._to_elk)
        self._layer = self.control(pn.widgets.Select(label="Map", options=LAYERS, width=130), self.wake)
        self._day = self.control(parts.slider("Day", end=1, width=300), self._to_day)
        self._bout = self.control(parts.slider("Decision", start=1, end=2, value=1, width=300), self._to_bout)
        picked = self.guarded(lambda elk: self._elk.param.update(value=elk), given=True)
        self._map = Map(self.desk.run.world, self.desk.background.frame, seasons.ONE_ELK, picked, self.wake)
        self._map.figure.legend.ncols = 4  # in one row, it is wider than the map
        self._about, self._choice = parts.words(css_classes=["elk"]), parts.words(css_classes=["decision"], height=44)
        self._season, self._minds = (pn.Column(sizing_mode="stretch_width") for _ in range(2))
        self._senses = Blindfolds(self, lambda: self._layer.value)
        self._tabs = parts.Tabs(
            {
                "Its season": [self._season],
                "One decision": [pn.Row(self._day, self._bout), self._choice, self._minds],
                "What a sense is worth": self._senses.contents,
            },
            self.wake,
            width=770,
        )
        controls = pn.Row(self._generation, self._elk, self._layer, Downloads(self, self._offers()).layout)
        self._body = pn.Column(
            controls, self._about, pn.FlexBox(self._map.pane, self._tabs.layout), sizing_mode="stretch_width"
        )
        self._empty = parts.empty("No elk has lived yet. Press Run in Evolve, then click an elk on the map.")
        self.layout = pn.Column(self.alert, self._empty, self._body, sizing_mode="stretch_width")
        self._body.visible = False
        if not self.desk.served:
            elk = elk if elk is None else whole_number(elk, "elk", 0, len(self.desk.run.elk) - 1)
            self._open(self.desk.run.last.number if generation is None else generation, elk)

    def opened(self) -> None:
        """The worker's latest frame can be later than the one that was clicked, so the look comes first."""
        run, background = self.desk.run, self.desk.background
        number = background.look.generation or background.frame.number
        clicked, self.desk.elk = self.desk.elk, None
        self._empty.visible = not number
        if self._followed and self._followed[0] is not run:
            self.forget()
            self._body.visible = False
        if number and (clicked is not None or (run, number) != self._followed or not self._body.visible):
            self._open(number, clicked)
        self._followed = run, number

    def _to_generation(self) -> None:
        self._open(self._generation.value, None)

    def _open(self, number: int, elk: int | None) -> None:
        run = self.desk.run
        whole_number(number, "The generation", 1, run.generations)
        self.ask("season", lambda: run.replay(number), functools.partial(self._show_herd, run, elk))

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
        replay, look = self._replay, self._look._replace(window=None)
        elk = self._elk.value

        def follow() -> tuple[Any, ...]:
            frame, bouts = replay.snapshot(look), replay.bouts(elk)
            return frame, seasons.elk_marks(replay.world, frame, bouts), bouts, rendered(plots.diary(diary(bouts)))

        self.ask("elk", follow, lambda found: self._show_elk(replay, elk, *found))

    def _show_elk(
        self, replay: Replay, number: int, frame: Snapshot, marks: seasons.Marks, bouts: pd.DataFrame, panels: list[Any]
    ) -> None:
        elk, hours = replay.elk.loc[number], bouts.groupby("behaviour", observed=False)["duration"].sum()
        shares = hours / hours.drop("rest").sum()
        self._about.object = (
            f'<div style="font-size: 15px"><b>Elk {number} {FATES[elk["fate"]]}</b> · {elk["fat"]:.1f} kg of fat · '
            f"{elk['survival']:.0%} chance of having escaped the wolves · fitness {elk['fitness']:.1f} kg · "
            f"{shares['forage']:.0%} of its active time foraging, {shares['idle']:.0%} idle and "
            f"{shares['explore']:.1%} exploring</div>"
        )
        self._empty.visible, self._body.visible = False, True
        self._season.objects, self._marks = [parts.figures(panels)], marks
        self._show_map(replay, frame)
        margin = 12 * replay.world.grid.cell_size
        low, high = bouts[["x", "y"]].min() - margin, bouts[["x", "y"]].max() + margin
        self._map.zoom((*low, *high))
        with self.quietly():
            last = int(bouts["day"].max())
            self._day.param.update(end=max(last, 1), value=min(self._day.value, last), disabled=not last)
        self._to_day()

    def _show_map(self, replay: Replay, frame: Snapshot) -> None:
        self._frame, self._look = frame, frame.look
        self._map.show(replay.world, frame, self._marks)

    def draw(self) -> bool:
        if self._frame and not self.asking():
            replay, look = self._replay, self._look._replace(layer=self._layer.value, window=self._map.window())
            if look != self._look:
                self._look = look
                self.ask("map", lambda: replay.snapshot(look), functools.partial(self._show_map, replay))
        self._tabs.layout.loading = any(map(self.asking, ("season", "blind")))
        return False

    def _to_day(self) -> None:
        replay, elk, day = self._replay, self._elk.value, self._day.value
        self.ask("day", lambda: replay.decisions(elk, day), self._show_day)

    def _show_day(self, decisions: Decisions) -> None:
        self._decisions, count = decisions, len(decisions)
        with self.quietly():
            self._bout.param.update(end=max(count, 2), value=max(min(self._bout.value, count), 1), disabled=count < 2)
        if count:
            self._to_bout()

    def _to_bout(self) -> None:
        decision = self._decisions[self._bout.value - 1]
        self.ask(
            "decision",
            lambda: (rendered(plots.decision(decision)), _senses_table(decision)),
            lambda found: self._show_bout(decision, *found),
        )

    def _show_bout(self, decision: Decision, panels: list[Any], senses: str) -> None:
        self._choice.object = f'<div style="font-size: 15px">{html.escape(repr(decision))}</div>'
        *seen, outputs = (pn.pane.Bokeh(panel, margin=0) for panel in panels)
        self._minds.objects = [
            pn.Row(pn.Column(pn.Row(*seen), parts.words(senses, sizing_mode=None, width=440)), outputs)
        ]
        self._marks["This decision"] = decision.bout[["x"]].to_numpy(), decision.bout[["y"]].to_numpy()
        self._map.feed(self._marks, ["This decision"])

    def _recipe(self) -> str:
        elk, senses = self._elk.value, list(self._senses.tried)
        lines = [
            *recipes.run_lines(self._run),
            f"replay = run.replay({self._replay.generation})",
            f"decision = replay.decisions({elk}, day={self._day.value})[{self._bout.value - 1}]",
            "print(decision)",
        ]
        path = recipes.call("wb.plots.season", "replay", elk=elk, layer=self._layer.value, window=self._map.window(0))
        figures = [path, f"wb.plots.diary(replay.diary({elk}))", "wb.plots.decision(decision)"]
        return recipes.script(lines, figures + [f"wb.plots.worth(replay.worth({senses!r}))"] * bool(senses))

    def _offers(self) -> Offers:
        def again() -> Replay:  # a download does not wait its turn for the view's own replay
            return self._run.replay(self._replay.generation)

        def decision() -> Decision:
            return self._decisions[self._bout.value - 1]

        def figures() -> list[Any]:
            replay, elk = again(), self._elk.value
            path = plots.season(replay, elk=elk, layer=self._layer.value, window=self._map.window(0))
            tried = [plots.worth(worth(replay.end, self._senses.tried))] if self._senses.tried else []
            return [repr(decision()), path, plots.diary(replay.diary(elk)), plots.decision(decision()), *tried]

        return {
            "Its days (.csv)": ("days.csv", lambda: again().diary(self._elk.value)),
            "Its bouts (.csv)": ("bouts.csv", lambda: again().bouts(self._elk.value)),
            "Decision's inputs (.csv)": ("inputs.csv", lambda: decision().senses.to_frame("value")),
            "Decision's outputs (.csv)": ("outputs.csv", lambda: decision().outputs),
            "Worth of all senses (.csv)": ("senses.csv", lambda: again().worth()),
            "Figures (.html)": ("figures.html", figures),
            "Python (.py)": ("remake.py", self._recipe),
        }
