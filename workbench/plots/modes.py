"""Figures of movement modes: phases through time and on the map, and a hidden Markov model's fit."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.paths.hmm import HiddenMarkov
from workbench.paths.large_scale import modes_of, patch_path
from workbench.plots.sides import animal_name
from workbench.plots.style import BLUE, FIGURE, GREY, INK, PURPLE, VERMILION, framed, require_table
from workbench.plots.track_maps import square_around
from workbench.tracks import Tracks
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError, require

COLOURS = {"extensive": BLUE, "intermediate": "#009e73", "intensive": VERMILION, "no mode": "#7d8793"}
INTERMEDIATE_COLOURS = [
    "#009e73",
    PURPLE,
    "#e69f00",
    "#cc79a7",
]  # the states of a model that are neither first nor last
DISTRIBUTIONS = {"gamma": "gamma", "weibull": "Weibull", "von_mises": "von Mises", "wrapped_cauchy": "wrapped Cauchy"}
MAX_POINTS = 10_000  # fixes drawn
MAX_PATCHES = 1000
BINS = 36
TICKS = np.outer(10.0 ** np.arange(-3, 6), [1, 3]).ravel().tolist()  # for logarithmic axes


def _one_animal(table: pd.DataFrame, animal: Any) -> tuple[pd.DataFrame, str]:
    """Its rows, thinned, and its name. Unless one is given, it is the first that has modes."""
    if table.empty:
        raise WorkbenchError("There are no fixes to draw.")
    if animal is None:
        animal = table["id"].iloc[table["mode"].notna().argmax()]
    elif not pd.api.types.is_scalar(animal):
        raise WorkbenchError(f"animal must be the id of one animal, not {animal!r:.60}.")
    fixes = table[table["id"].isin([animal])]
    if fixes.empty:
        known = table["id"].unique()[:5].tolist()
        raise WorkbenchError(f"There are no modes of {animal!r}. Give an animal such as one of {known}.")
    fixes = fixes.iloc[:: len(fixes) // (MAX_POINTS + 1) + 1]
    return fixes.assign(mode=fixes["mode"].astype(object).fillna("no mode")), animal_name(animal)


def _dots(x: np.ndarray, y: np.ndarray, mode: pd.Series, *axes: Any) -> list[hv.Scatter]:
    size = 5 if len(mode) < 1000 else 3
    return [
        hv.Scatter((x[rows], y[rows]), *axes, label=name.capitalize()).opts(color=colour, size=size)
        for name, colour in COLOURS.items()
        if (rows := (mode == name).to_numpy()).any()
    ]


def phases(modes: pd.DataFrame, animal: Any = None) -> hv.Overlay:
    """Draw one animal's residence time through time, with each fix coloured by its movement mode.

    Parameters
    ----------
    modes : pandas.DataFrame
        What `wb.paths.phases` returned.
    animal : id, optional
        The animal to draw. By default it is the first that has modes.

    Returns
    -------
    holoviews.Overlay
        Residence time in hours, on a logarithmic axis. A track of over 10,000 fixes is thinned.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> figure = wb.plots.phases(wb.paths.phases(walk), animal=1)
    """
    require_table(modes, ["residence_time", "mode"], "wb.paths.phases(tracks)", "modes")
    fixes, name = _one_animal(modes, animal)
    time = fixes["time"].dt.tz_localize(None).to_numpy()
    hours = fixes["residence_time"].to_numpy() / 3600
    hours = np.where(hours > 0, hours, np.nan)  # the axis is logarithmic
    axes = hv.Dimension("time", label="Time (UTC)"), hv.Dimension("residence", label="Residence time", unit="h")
    line = hv.Curve((time, hours), *axes).opts(color=GREY, line_width=1)
    within = f" within {number(modes.attrs['radius'])} m" if "radius" in modes.attrs else ""
    return hv.Overlay([line, *_dots(time, hours, fixes["mode"], *axes)]).opts(
        title=f"{name}: residence time{within}",
        logy=bool(np.isfinite(hours).any()),
        yticks=[(tick, f"{tick:,g}") for tick in TICKS],
        frame_width=640,
        frame_height=240,
        legend_position="bottom",
        shared_axes=False,
        **FIGURE,
    )


def modes_map(tracks: Tracks, modes: pd.DataFrame | HiddenMarkov, animal: Any = None) -> hv.Overlay:
    """Map one animal's fixes, coloured by movement mode, under its path from patch to patch.

    Parameters
    ----------
    tracks : Tracks
        The tracks in which the modes were found.
    modes : pandas.DataFrame or HiddenMarkov
        What `wb.paths.phases` or `wb.paths.hidden_markov` returned for the same tracks.
    animal : id, optional
        The animal to draw. By default it is the first that has modes.

    Returns
    -------
    holoviews.Overlay
        The map, in kilometres. A track of over 10,000 fixes is thinned.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> figure = wb.plots.modes_map(walk, wb.paths.phases(walk), animal=1)
    """
    table = modes_of(tracks, modes)
    fixes, name = _one_animal(table, animal)
    xy = tracks.xy[:, fixes.index]
    layers = [hv.Curve(tuple(xy), "x", "y").opts(color=GREY, line_width=1), *_dots(*xy, fixes["mode"], "x", "y")]
    patches = patch_path(tracks, table[table["id"] == fixes["id"].iloc[0]]).xy
    if count := patches.shape[1]:
        centres = tuple(patches[:, :: count // (MAX_PATCHES + 1) + 1])
        width, size = (1.2, 13) if count < 50 else (0.7, 5)
        layers += [
            hv.Curve(centres, "x", "y", label="Patch to patch").opts(color=INK, line_width=width),
            hv.Scatter(centres, "x", "y", label="Patch to patch").opts(color=INK, fill_alpha=0, size=size),
        ]
    return hv.Overlay(layers).opts(title=f"{name}: movement modes", legend_position="bottom", **square_around(xy, 460))


def _histogram_with_densities(
    fit: HiddenMarkov, values: np.ndarray, edges: np.ndarray, curves: pd.DataFrame, **options: Any
) -> hv.Overlay:
    """A histogram and densities, all as percentages in a bar's width."""
    bars = hv.Histogram((edges, 100 * np.histogram(values, edges)[0] / max(len(values), 1)), kdims="x", vdims="y")
    layers = [bars.opts(color=GREY, line_color="white")]
    curves = curves * 100 * (edges[1] - edges[0])
    for state, mode in fit.parameters["mode"].items():
        colour = INTERMEDIATE_COLOURS[state - 2] if mode == "intermediate" else COLOURS.get(mode, INK)
        label = f"{state}: {mode}" if mode in COLOURS else "One state"
        layers.append(hv.Curve((curves.index, curves[state]), "x", "y", label=label).opts(color=colour))
    total = hv.Curve((curves.index, curves.sum(axis=1)), "x", "y", label="All states")
    layers.append(total.opts(color=INK, line_dash="dashed", line_width=1))
    frame: dict[str, Any] = {
        "frame_width": 380,
        "frame_height": 260,
        "ylim": (0, None),
        "legend_position": "bottom",
        "legend_cols": 3,
    }
    return framed(layers, **frame, **options)


def _log_lengths(fit: HiddenMarkov) -> np.ndarray:
    return np.log10(fit.states.dropna(subset="heading")["length"].to_numpy())


def hidden_markov(fit: HiddenMarkov, against: HiddenMarkov | None = None) -> hv.Layout:
    """Draw histograms of step lengths and turns, under the densities of a hidden Markov model's states.

    Parameters
    ----------
    fit : HiddenMarkov
        What `wb.paths.hidden_markov` returned.
    against : HiddenMarkov, optional
        Another fit, which is not drawn. The bars span the steps of both, so that its own figure has the same ones.

    Returns
    -------
    holoviews.Layout
        The steps, on a logarithmic axis, and the turns. Each state's density is in proportion to its share of them.

    Examples
    --------
    >>> walk = wb.walks.two_scale(2, 400, seed=1)
    >>> steps, turns = wb.plots.hidden_markov(wb.paths.hidden_markov(walk, starts=2))
    """
    require(fit, "fit", HiddenMarkov, "what wb.paths.hidden_markov(tracks) returns")
    require(against, "against", HiddenMarkov | None, "what wb.paths.hidden_markov(tracks) returns")
    fits = [fit] if against is None else [fit, against]
    moves = fit.states.dropna(subset="heading")
    turned = fit.states.dropna(subset="turn")
    probabilities = [f"p_{state}" for state in fit.parameters.index]

    # On a log axis, states whose steps differ tenfold can both be seen.
    ends = [np.quantile(_log_lengths(model), [0.002, 1]) for model in fits]
    low, high = np.min(ends) - 0.2, np.max(ends) + 0.2
    lengths = 10 ** np.linspace(low, high, 300)
    curves = fit.step_density(lengths).mul(lengths * np.log(10), axis=0) * moves[probabilities].mean().to_numpy()
    ticks = [(np.log10(tick), f"{tick:,g}") for tick in TICKS[:: 2 if high - low > 3 else 1]]
    still = 1 - len(moves) / len(fit.states)
    zeros = f" ({number(100 * still)}% are zero)" if still else ""
    steps = _histogram_with_densities(
        fit,
        _log_lengths(fit),
        np.linspace(low, high, BINS + 1),
        curves.set_axis(np.log10(lengths)),
        title=f"Steps: {DISTRIBUTIONS[fit.steps]}{zeros}",
        x="Step length (m)",
        y="Moves (%)",
        xticks=ticks,
    )

    angles = np.linspace(-np.pi, np.pi, 361)
    curves = np.radians(fit.turn_density(angles)) * turned[probabilities].mean().to_numpy()
    turns = _histogram_with_densities(
        fit,
        np.degrees(turned["turn"].to_numpy()),
        np.linspace(-180, 180, 26),  # an odd number of bars has one centred on straight ahead
        curves.set_axis(np.degrees(angles)),
        title=f"Turns: {DISTRIBUTIONS[fit.turns]}",
        x="Turn (degrees, left positive)",
        y="Turns (%)",
        xticks=[-180, -90, 0, 90, 180],
    )
    return (steps + turns).opts(shared_axes=False)
