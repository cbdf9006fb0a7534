"""The figures of `plots`, drawn once and then fed new data, which is twenty times cheaper than redrawing them."""

import holoviews as hv
import numpy as np
from bokeh.models import Image, Range1d

from workbench.plots.evolution import fitness, fitness_curves
from workbench.plots.maps import elk_marks, image_of, season_map
from workbench.runs import Run
from workbench.runs.background import Frame

MAX_POINTS = 2000  # on a curve


class Charts:
    def __init__(self, run: Run, frame: Frame) -> None:
        self._run = run
        self.fitness = hv.render(fitness(run), backend="bokeh")
        self.map = hv.render(season_map(run.world, frame.generation, frame.grass), backend="bokeh")
        self.fitness.sizing_mode = self.map.sizing_mode = None  # their frames set their sizes
        self._sources = {
            item.label.value: item.renderers[0].data_source
            for figure in (self.fitness, self.map)
            for item in figure.legend[0].items
        }
        self._grass = next(each.data_source for each in self.map.renderers if isinstance(each.glyph, Image))

    def show(self, frame: Frame) -> None:
        history = self._run.fitness.iloc[: frame.generation.number if frame.generation else 0]
        thinned = history.iloc[:: -(len(history) // MAX_POINTS + 1)].iloc[::-1]
        for label, data in (fitness_curves(thinned) | elk_marks(self._run.world, frame.generation)).items():
            self._sources[label].data = data
        self._grass.data["image"] = [image_of(frame.grass)]
        # The axes move only when the run outgrows them, so a zoom survives the frames.
        _reach(self.fitness.x_range, self._run.world.scenario.evolution.generations)
        top = 10 * np.ceil(history["best"].to_numpy().max(initial=0) / 10 + 0.2)
        _reach(self.fitness.y_range, max(top, 50))


def _reach(axis: Range1d, end: float) -> None:
    if axis.reset_end != end:
        axis.update(start=0, end=end, reset_start=0, reset_end=end)
