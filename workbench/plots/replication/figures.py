"""The paper's figures, from a study. Fig. 3 shows every run, and the others each landscape's `Study.example`."""

from collections.abc import Callable
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench import paths
from workbench.plots import movement
from workbench.plots.style import BLUE, GRID, INK, SERIES, VERMILION, banded, framed, plain
from workbench.plots.track_maps import square_around
from workbench.replication import LANDSCAPES, Study, against_real_elk
from workbench.replication.herd import name_of
from workbench.tracks import Tracks
from workbench.utils.errors import require, seeded

NAMES = {"homogeneous": "Homogeneous", "patchy": "Patchy", "foothills": "Synthetic foothills"}
LINES = {"homogeneous": "solid", "patchy": "dotted", "foothills": "dashed"}  # as in the paper
SIDE = 270
DAYS = "Days since release"


def _checked(study: Study) -> Study:
    require(study, "study", Study, "a study, from wb.replication.replicate()")
    return study


def _in_line(plot: Any, _: Any) -> None:
    """The same margin whatever a panel's axis, so that columns line up."""
    plot.state.min_border_left = 70


def _lettered(panels: list[Any], titles: list[str], columns: int) -> hv.Layout:
    """Each with axes of its own, as the landscapes' scales differ tenfold."""
    size = {"frame_width": SIDE, "frame_height": SIDE, "shared_axes": False}
    shown = [
        panel.opts(title=f"{letter}. {title}", hooks=[*panel.opts.get("plot").kwargs["hooks"], _in_line], **size)
        for letter, panel, title in zip("ABCDEFGHI", panels, titles, strict=False)
    ]
    return hv.Layout(shown).cols(columns).opts(shared_axes=False)


def _by_landscape(study: Study, draw: Callable[[Tracks], list[Any]]) -> hv.Layout:
    """A column for each landscape, and a row for each panel that `draw` gives."""
    columns = [draw(_checked(study).tracks(landscape)) for landscape in LANDSCAPES]
    panels = [panel for row in zip(*columns, strict=True) for panel in row]
    return _lettered(panels, [NAMES[landscape] for landscape in LANDSCAPES] * len(columns[0]), len(LANDSCAPES))


def _at_random(ids: pd.Index, seed: int) -> Any:
    return ids[np.random.default_rng(seeded(seed)).integers(len(ids))]


def figure3(study: Study) -> hv.Overlay:
    """Mean fitness by generation: the median across runs, in a band from quartile to quartile."""
    runs, histories, layers = _checked(study).runs, study.experiment.histories, []
    for landscape, colour in zip(LANDSCAPES, SERIES, strict=False):
        curves = histories.loc[:, runs["landscape"][histories.columns] == landscape]
        table = curves.T.quantile([0.5, 0.25, 0.75]).T.set_axis(["fitness", "fitness_low", "fitness_high"], axis=1)
        *band, line = banded(table, "fitness", colour, NAMES[landscape])
        layers += [*band, line.opts(line_dash=LINES[landscape], line_width=1.5)]
    size = {"frame_width": 640, "frame_height": 320, "ylim": (0, None), "legend_position": "bottom"}
    return framed(layers, "Mean fitness", "Generation", "Fat × survival (kg)", **size, **GRID)


def figure4(study: Study) -> hv.Layout:
    """Daily displacements (A–C) and turning angles (D–F)."""
    return _by_landscape(study, lambda tracks: [movement.daily_displacement(tracks), movement.turning_angles(tracks)])


def figure5(study: Study, seed: int = 0) -> hv.Layout:
    """Mean squared displacement (A–C), and the daily path of an elk drawn at random (D–F)."""

    def draw(tracks: Tracks) -> list[Any]:
        xy = tracks.select(_at_random(tracks.animals.index, seed)).xy
        marks = [
            hv.Curve(tuple(xy), "x", "y").opts(color=INK, line_width=1),
            hv.Scatter(tuple(xy[:, :1]), "x", "y", label="Release").opts(color=VERMILION, size=8),
            hv.Scatter(tuple(xy[:, -1:]), "x", "y", label="Last day").opts(color=BLUE, size=9, marker="square"),
        ]
        path = framed(marks, "Path", "", "").opts(legend_position="bottom", **square_around(xy))
        return [movement.mean_squared_displacement(tracks).opts(xlabel=DAYS), path]

    return _by_landscape(study, draw)


def figure6(study: Study) -> hv.Layout:
    """Weibull fits to net displacement: the paper's falling "scale" as a rate (A–C), the shape, and the usual scale."""

    def draw(tracks: Tracks) -> list[Any]:
        scale, shape = movement.redistribution_kernels(tracks)
        fits = paths.redistribution_kernels(tracks)[["scale", "scale_high", "scale_low"]]
        rates = (1000 / fits).set_axis(["rate", "rate_low", "rate_high"], axis=1)
        rate = framed(banded(rates, "rate", BLUE), "Weibull rate", DAYS, "Rate: 1 / scale (per km)", ylim=(0, None))
        return [rate, shape.opts(xlabel=DAYS), scale.opts(xlabel=DAYS)]

    return _by_landscape(study, draw)


def figure7(study: Study, real: Tracks | None = None) -> hv.Layout:
    """Percentiles of daily distance (A) and turning (B): foothills elk against real ones, or the Ya Ha Tinda herd's.

    Distributions of one shape lie along the grey line through the quartiles, and equal ones along the dashed line.
    """
    table = against_real_elk(_checked(study).tracks("foothills"), real)
    panels = movement.percentile_panels(table, {"real": name_of(real), "simulated": "Simulated elk"})
    return _lettered(panels, ["Daily distance", "Daily turn"], 2)


def figure8(study: Study, real: Tracks | None = None, seed: int = 0) -> hv.Layout:
    """Net squared displacement of a foothills elk (A) and, given their tracks, a real one (B), drawn at random."""
    sides = {"Simulated elk": _checked(study).tracks("foothills")} | ({} if real is None else {"Real animal": real})
    panels, titles = [], []
    for side, tracks in sides.items():
        distances = paths.net_displacement(tracks)
        days = distances.count()
        animal = _at_random(days.index[days >= days.median() / 2], seed)  # not a collar that failed at once
        squares = (distances[animal].dropna() / 1000) ** 2
        line = hv.Curve((squares.index, squares), "x", "y").opts(color=BLUE, line_width=1.5)
        panels.append(
            framed([line], side, "Days since the first fix", "Net squared displacement (km²)", ylim=(0, None))
        )
        titles.append(f"{side} {plain(animal)}")
    return _lettered(panels, titles, 2)
