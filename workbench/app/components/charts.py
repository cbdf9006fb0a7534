"""The figures of `plots`, drawn once and then fed new data, which is twenty times cheaper than redrawing them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import panel as pn
from bokeh.core.properties import value
from bokeh.events import Tap
from bokeh.models import BoxZoomTool, CustomJS, LinearColorMapper, PanTool, ResetTool, SaveTool, WheelZoomTool
from bokeh.models.annotations.geometry import Span
from bokeh.models.annotations.legends import ColorBar

from workbench import plots
from workbench.plots import seasons
from workbench.plots.evolution import fitness_curves, loss_curves
from workbench.plots.maps import ramp
from workbench.plots.style import GREY, INK
from workbench.report.page import rendered
from workbench.runs import Run
from workbench.runs.snapshot import Bounds, Snapshot
from workbench.runs.world import World

MAX_POINTS = 400  # on a curve
CLICK_REACH = 0.03  # of the map's width on the screen
RISK = "Wolf risk"
# The map takes the window's height, but leaves half of the width to the curves.
FIT = """
const fit = () => {
    const room = Math.min(window.innerHeight - down, (window.innerWidth - across) * 0.56 - 150)
    const side = Math.round(Math.max(220, Math.min(room, 640)))
    figure.setv({frame_width: side, frame_height: side})
}
if (!figure.is_fitted) {
    figure.is_fitted = true
    window.addEventListener("resize", fit)
    setTimeout(fit)
}
"""


class _Chart:
    def __init__(self, figure: Any) -> None:
        (self.figure,) = rendered(figure)
        self.pane = pn.pane.Bokeh(self.figure, margin=(0, 5))
        self.figure.legend.update(label_text_font_size="11px", spacing=8, padding=0, glyph_width=16)
        self.figure.toolbar.active_inspect = None
        self._items = {item.label.value: item for item in self.figure.legend[0].items}

    def relabel(self, layer: str, label: str) -> None:
        self._items[layer].label = value(label)

    def feed(self, curves: Mapping[str, tuple[np.ndarray, ...]], among: Iterable[str] | None = None) -> int:
        """Of all layers or `among` some, those that get no data are hidden. Returns the bytes sent."""
        for label in self._items if among is None else among:
            renderer = self._items[label].renderers[0]
            self._items[label].visible = renderer.visible = label in curves
            if label in curves:
                x, y, *high = curves[label]
                x, y = (np.r_[x, x[::-1]], np.r_[y, high[0][::-1]]) if high else (x, y)
                x, y = (x, y) if len(x) else np.full((2, 1), np.nan)  # an empty layer would lose its legend's key
                renderer.data_source.data = {renderer.glyph.x: np.float32(x), renderer.glyph.y: np.float32(y)}
        return sum(4 * values.size for data in curves.values() for values in data)


def _reach(axis: Any, start: float, end: float) -> None:
    """An axis moves only when its whole range does, so a zoom survives the frames."""
    if (axis.reset_start, axis.reset_end) != (start, end):
        axis.update(start=start, end=end, reset_start=start, reset_end=end)


class HistoryCharts:
    """Fitness, and the losses beneath it."""

    def __init__(self, run: Run) -> None:
        self._fitness, self._losses = _Chart(plots.fitness(run, beside=run)), _Chart(plots.losses(run))
        self._fitness.figure.update(frame_height=150)
        self._losses.figure.update(frame_height=60, x_range=self._fitness.figure.x_range)
        self._losses.figure.xaxis.axis_label = None
        self._losses.figure.yaxis.ticker.desired_num_ticks = 3
        self._marker = Span(dimension="height", line_color=INK, line_alpha=0.5, visible=False)
        self._fitness.figure.add_layout(self._marker)
        for chart in self._fitness, self._losses:
            chart.figure.update(min_border_left=56, min_border_right=24, toolbar_location=None)
            chart.figure.update(frame_width=None, width=None, height=None, sizing_mode="stretch_width")
            chart.pane.sizing_mode = "stretch_width"
            chart.figure.toolbar.active_drag = None
        self.panes = [self._fitness.pane, self._losses.pane]

    def show(self, run: Run, generations: int, other: Run | None, other_name: str) -> int:
        """Draw a run's first so many generations, beside another run's mean fitness. Returns the bytes sent."""
        self._fitness.relabel("Other run", other_name)
        history, beside = run.fitness.iloc[:generations], other.fitness if other else None
        top = max(history["best"].to_numpy().max(initial=0), 0 if beside is None else beside["mean"].max())
        history, beside = (
            each if each is None else each.iloc[:: -(len(each) // MAX_POINTS + 1)] for each in (history, beside)
        )
        last = max(run.world.scenario.evolution.generations, other.generations if other else 0)
        _reach(self._fitness.figure.x_range, 0, last)
        _reach(self._fitness.figure.y_range, 0, max(10 * np.ceil(top / 10 + 0.2), 50))
        _reach(self._losses.figure.y_range, 0, 100)
        return self._fitness.feed(fitness_curves(history, beside)) + self._losses.feed(loss_curves(history))

    def mark(self, generation: int | None) -> None:
        """Draw a line at the generation that the map shows, or with None take it away."""
        self._marker.update(location=generation, visible=generation is not None)


class Map(_Chart):
    """`clicked` gets the elk nearest to a click, and `moved` is called when the view pans or zooms."""

    def __init__(
        self,
        world: World,
        frame: Snapshot,
        labels: Iterable[str],
        clicked: Callable[[int], None],
        moved: Callable[[], None],
    ) -> None:
        super().__init__(seasons.season_map(world, frame, {}, 410, [RISK, seasons.GRAZED, *labels]))
        figure, wheel = self.figure, WheelZoomTool(zoom_on_axis=False)
        figure.toolbar.update(autohide=False, active_scroll=wheel)
        figure.toolbar.tools = [PanTool(), wheel, BoxZoomTool(match_aspect=True), ResetTool(), SaveTool(filename="map")]
        figure.toolbar.active_drag = figure.toolbar.tools[0]
        figure.update(min_border_right=0, toolbar_location="left")
        # Bokeh's `select` would walk every model of the figure, for each of these.
        renderers = {renderer.name: renderer for renderer in figure.renderers}
        self._bar: Any = next(model for model in figure.right if isinstance(model, ColorBar))
        self._image = renderers["layer"]
        self._bar.update(major_label_text_font_size="11px", padding=6)
        # A byte a cell is sent, with 0 for no data. The colour bar keeps the mapper in true units.
        self._shades = self._image.glyph.color_mapper = LinearColorMapper(
            palette=self._bar.color_mapper.palette, low=1, high=255, low_color=GREY
        )
        self._grazing = renderers["grazing"]
        self._grazing.glyph.color_mapper = LinearColorMapper(palette=seasons.GRAZED_SHADES, low=0, high=255)
        self._world: World | None = None
        self._frame, self._layer, self._home = frame, "", world.grid.bounds
        self._clicked = clicked
        figure.on_event(Tap, self._tapped)
        for axis in figure.x_range, figure.y_range:
            axis.on_change("start", lambda attr, old, new: moved())

    def fit_to_window(self, across: int, down: int) -> None:
        """Have the browser size the map to its window, of which so many pixels are taken each way."""
        self.figure.update(frame_width=320, frame_height=320)
        self.figure.xaxis.axis_label = None
        self.figure.yaxis.axis_label = "North and east (km)"
        self.figure.legend.update(ncols=4, spacing=4)
        fit = CustomJS(code=FIT, args={"figure": self.figure, "across": across, "down": down})
        self.figure.js_on_change("inner_width", fit)

    def _tapped(self, tap: Any) -> None:
        if self._world and self._frame.generation and not self._frame.under_way:
            x, y, _ = seasons.places(self._world, self._frame)
            distance = np.hypot(x - tap.x, y - tap.y)
            if distance.min() <= CLICK_REACH * (self.figure.x_range.end - self.figure.x_range.start):
                self._clicked(int(distance.argmin()))

    def window(self, margin: float = 0.15) -> Bounds | None:
        """What is in view, with room to pan, unless that is the whole map."""
        x, y = self.figure.x_range, self.figure.y_range
        margin *= x.end - x.start
        seen = x.start - margin, y.start - margin, x.end + margin, y.end + margin
        whole = (np.subtract(self._home, seen) * [1, 1, -1, -1] >= -1e-6).all()
        return None if whole else tuple(float(round(edge)) for edge in seen)  # type: ignore[return-value]

    def zoom(self, bounds: Bounds) -> None:
        """Show this part of the map."""
        west, south, east, north = seasons.square(bounds)
        self.figure.x_range.update(start=west, end=east)
        self.figure.y_range.update(start=south, end=north)

    def show(self, world: World, frame: Snapshot, marks: seasons.Marks) -> int:
        """Draw a frame and the marks on it, and give the bytes that were sent."""
        if world is not self._world:
            self._home = world.grid.bounds
            west, south, east, north = seasons.square(self._home)
            _reach(self.figure.x_range, west, east)
            _reach(self.figure.y_range, south, north)
            self.feed(seasons.risk_marks(world), [RISK])
        if frame.viewport.layer != self._layer:
            self._layer, (title, colours) = frame.viewport.layer, seasons.LAYERS[frame.viewport.layer]
            self._bar.title = title
            self._bar.color_mapper.palette = self._shades.palette = ramp(*colours)
        (low, high), (west, south, east, north) = frame.limits, frame.bounds
        high = high if high > low else low + 1
        self._bar.color_mapper.update(low=low, high=high)
        if frame is not self._frame or world is not self._world:
            shades = np.nan_to_num(1.5 + 254 * ((frame.values[::-1] - low) / (high - low)).clip(0, 1)).astype(np.uint8)
            place = {"x": [west], "y": [south], "dw": [east - west], "dh": [north - south]}
            self._image.data_source.data = {"image": [shades], **place}
            self._grazing.visible = frame.grazing is not None
            if frame.grazing is not None:
                self._grazing.data_source.data = {"image": [np.uint8(255 * frame.grazing[::-1])], **place}
        self._world, self._frame = world, frame
        if "Elk" in self._items:
            self._items["Elk"].renderers[0].glyph.update(**seasons.elk_style(marks))
        size = frame.values.size * (1 if frame.grazing is None else 2)
        return size + self.feed(seasons.grazing_key(frame) | marks, self._items.keys() - {RISK})
