"""The paper's figures, from a study. Fig. 3 shows every run, and the others each landscape's `Study.tracks`."""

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
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import require, seeded

NAMES = {"homogeneous": "Homogeneous", "patchy": "Patchy", "foothills": "Synthetic foothills"}
DASHES = {"homogeneous": "solid", "patchy": "dotted", "foothills": "dashed"}  # as in the paper
PANEL_SIDE = 270  # pixels
DAYS_LABEL = "Days since release"


def _require_study(study: Study) -> None:
    require(study, "study", Study, "a study, from wb.replication.replicate()")


def _align_left_border(plot: Any, _: Any) -> None:
    """Give every panel the same margin, whatever its axis, so that columns line up."""
    plot.state.min_border_left = 70


def _lettered_layout(panels: list[Any], titles: list[str], columns: int) -> hv.Layout:
    """Lay out panels under letters, each with axes of its own, as the landscapes' scales differ tenfold."""
    size = {"frame_width": PANEL_SIDE, "frame_height": PANEL_SIDE, "shared_axes": False}
    lettered = []
    for letter, panel, title in zip("ABCDEFGHI", panels, titles, strict=False):
        hooks = [*panel.opts.get("plot").kwargs["hooks"], _align_left_border]
        lettered.append(panel.opts(title=f"{letter}. {title}", hooks=hooks, **size))
    return hv.Layout(lettered).cols(columns).opts(shared_axes=False)


def _by_landscape(study: Study, draw: Callable[[Tracks], list[Any]]) -> hv.Layout:
    """Lay out a column for each landscape, and a row for each panel that `draw` gives."""
    _require_study(study)
    columns = [draw(study.tracks(landscape)) for landscape in LANDSCAPES]
    rows = list(zip(*columns, strict=True))
    panels = [panel for row in rows for panel in row]
    titles = [NAMES[landscape] for _ in rows for landscape in LANDSCAPES]
    return _lettered_layout(panels, titles, len(LANDSCAPES))


def _random_animal(ids: pd.Index, seed: int) -> Any:
    return ids[np.random.default_rng(seed).integers(len(ids))]


def figure3(study: Study) -> hv.Overlay:
    """Plot mean fitness by generation in each landscape, as in the paper's Fig. 3.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.

    Returns
    -------
    holoviews.Overlay
        For each landscape, the median across runs in kg, in a band from quartile to quartile.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> figure = wb.plots.replication.figure3(study)
    """
    _require_study(study)
    runs = study.runs
    histories = study.experiment.histories
    layers = []
    for landscape, colour in zip(LANDSCAPES, SERIES, strict=False):
        curves = histories.loc[:, runs["landscape"][histories.columns] == landscape]
        table = curves.T.quantile([0.5, 0.25, 0.75]).T.set_axis(["fitness", "fitness_low", "fitness_high"], axis=1)
        *band, line = banded(table, "fitness", colour, NAMES[landscape])
        layers += [*band, line.opts(line_dash=DASHES[landscape], line_width=1.5)]
    size = {"frame_width": 640, "frame_height": 320, "ylim": (0, None), "legend_position": "bottom"}
    return framed(layers, "Mean fitness", "Generation", "Fat × survival (kg)", **size, **GRID)


def figure4(study: Study) -> hv.Layout:
    """Plot daily displacements and turning angles in each landscape, as in the paper's Fig. 4.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.

    Returns
    -------
    holoviews.Layout
        Daily displacements in metres (A–C) and turning angles (D–F), of each landscape's ``Study.tracks``.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> len(wb.plots.replication.figure4(study))
    6
    """
    return _by_landscape(study, lambda tracks: [movement.daily_displacement(tracks), movement.turning_angles(tracks)])


def figure5(study: Study, seed: int = 0) -> hv.Layout:
    """Plot mean squared displacement and one elk's path in each landscape, as in the paper's Fig. 5.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.
    seed : int, default 0
        The seed that chooses the elk whose path is shown.

    Returns
    -------
    holoviews.Layout
        Mean squared displacement (A–C) and a daily path (D–F), of each landscape's ``Study.tracks``.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> len(wb.plots.replication.figure5(study, seed=1))
    6
    """
    seed = seeded(seed)

    def draw(tracks: Tracks) -> list[Any]:
        xy = tracks.select(_random_animal(tracks.animals.index, seed)).xy
        marks = [
            hv.Curve(tuple(xy), "x", "y").opts(color=INK, line_width=1),
            hv.Scatter(tuple(xy[:, :1]), "x", "y", label="Release").opts(color=VERMILION, size=8),
            hv.Scatter(tuple(xy[:, -1:]), "x", "y", label="Last day").opts(color=BLUE, size=9, marker="square"),
        ]
        path = framed(marks, "Path", "", "").opts(legend_position="bottom", **square_around(xy))
        return [movement.mean_squared_displacement(tracks).opts(xlabel=DAYS_LABEL), path]

    return _by_landscape(study, draw)


def figure6(study: Study) -> hv.Layout:
    """Plot Weibull fits to the distance from release, day by day, as in the paper's Fig. 6.

    The paper's "scale" falls as elk spread, so it is shown as a rate, and the usual scale is shown as well.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.

    Returns
    -------
    holoviews.Layout
        The rate per km (A–C), the shape (D–F) and the scale (G–I), of each landscape's ``Study.tracks``.

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> len(wb.plots.replication.figure6(study))
    9
    """

    def draw(tracks: Tracks) -> list[Any]:
        scale, shape = movement.redistribution_kernels(tracks)
        fits = paths.redistribution_kernels(tracks)[["scale", "scale_high", "scale_low"]]
        rates = (1000 / fits).set_axis(["rate", "rate_low", "rate_high"], axis=1)
        layers = banded(rates, "rate", BLUE)
        rate = framed(layers, "Weibull rate", DAYS_LABEL, "Rate: 1 / scale (per km)", ylim=(0, None))
        return [rate, shape.opts(xlabel=DAYS_LABEL), scale.opts(xlabel=DAYS_LABEL)]

    return _by_landscape(study, draw)


def figure7(study: Study, real: Tracks | None = None) -> hv.Layout:
    """Plot percentiles of the foothills elk's daily movement against those of real elk, as in the paper's Fig. 7.

    Distributions of one shape lie along the grey line through the quartiles, and equal ones along the dashed line.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.
    real : Tracks, optional
        The real tracks. By default the percentiles are those of ``wb.replication.herd_quantiles``.

    Returns
    -------
    holoviews.Layout
        Daily distance (A) and daily turn (B).

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> len(wb.plots.replication.figure7(study))
    2
    """
    _require_study(study)
    table = against_real_elk(study.tracks("foothills"), real)
    panels = movement.percentile_panels(table, {"real": name_of(real), "simulated": "Simulated elk"})
    return _lettered_layout(panels, ["Daily distance", "Daily turn"], 2)


def figure8(study: Study, real: Tracks | None = None, seed: int = 0) -> hv.Layout:
    """Plot the net squared displacement of one foothills elk and one real animal, as in the paper's Fig. 8.

    Parameters
    ----------
    study : Study
        The result of ``wb.replication.replicate``.
    real : Tracks, optional
        The real tracks. Without them, only the simulated elk is shown.
    seed : int, default 0
        The seed that chooses the animals.

    Returns
    -------
    holoviews.Layout
        Net squared displacement in km² by day, of a simulated elk (A) and, given tracks, a real animal (B).

    References
    ----------
    Morales, Fortin, Frair and Merrill (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301–316.

    Examples
    --------
    >>> small = {"evolution.elk": 10, "season.days": 6, "landscape.rows": 60, "landscape.columns": 60}
    >>> small |= {"landscape.edge": "barrier", "season.active_hours": 3}
    >>> study = wb.replication.replicate(1, generations=2, changes=small, progress=False)
    >>> len(wb.plots.replication.figure8(study))
    1
    """
    _require_study(study)
    seed = seeded(seed)
    sides = {"Simulated elk": study.tracks("foothills")}
    if real is not None:
        require_tracks(real, "real")
        sides["Real animal"] = real
    panels = []
    titles = []
    for side, tracks in sides.items():
        distances = paths.net_displacement(tracks)
        days = distances.count()
        animal = _random_animal(days.index[days >= days.median() / 2], seed)  # not a collar that failed at once
        squares = (distances[animal].dropna() / 1000) ** 2
        line = hv.Curve((squares.index, squares), "x", "y").opts(color=BLUE, line_width=1.5)
        panels.append(
            framed([line], side, "Days since the first fix", "Net squared displacement (km²)", ylim=(0, None))
        )
        titles.append(f"{side} {plain(animal)}")
    return _lettered_layout(panels, titles, 2)
