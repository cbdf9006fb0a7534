"""The log-log plots in which a composite walk passes for a Lévy walk, and the fits that tell them apart."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench import walks
from workbench.plots.style import BLUE, GREY, INK, SERIES, VERMILION, log_ticks, require_table
from workbench.plots.walks.frames import chart, label_of
from workbench.walks.fitting import supported_range

MAX_DOTS = 400
DASHES = ["dotted", "solid", "dashed", "dotdash"]


def _log_log(
    table: pd.DataFrame, plot: str, lengths: Any, min_length: float | None, fits: bool, label: str
) -> hv.Overlay:
    column = "density" if plot == "frequency" else plot
    x, y = table["length"].to_numpy(), table[column].to_numpy()
    layers = [hv.Scatter((x, y), "x", "y", label="Moves").opts(color=INK, size=5, alpha=0.6, line_alpha=0)]
    if fits:
        curves = walks.fitted_curves(lengths, min_length)[column].groupby("model", sort=False)
        for (model, curve), colour, dash in zip(curves, SERIES, DASHES, strict=False):
            visible = curve.droplevel("model")[lambda values: values > y.min() / 1000]
            line = hv.Curve((visible.index, visible), "x", "y", label=label_of(model))
            layers.append(line.opts(color=colour, line_dash=dash))
    else:
        naive = walks.naive_exponents(lengths, min_length).loc[plot]
        ends = x[[0, -1]]
        text = f"Straight line: μ = {naive['mu']:.2f}, r² = {naive['r_squared']:.2f}"
        line = hv.Curve((ends, np.exp(naive["intercept"] + naive["slope"] * np.log(ends))), "x", "y", label=text)
        layers.append(line.opts(color=VERMILION))
    xlim, ylim = (x.min() / 1.3, x.max() * 1.3), (y.min() / 3, y.max() * 3)
    limits = {"xlim": xlim, "ylim": ylim, "xticks": log_ticks(*xlim), "yticks": log_ticks(*ylim)}
    return chart(layers, f"{plot.capitalize()} of moves", "Move length (m)", label, logx=True, logy=True, **limits)


def move_frequency(lengths: Any, min_length: float | None = None, fits: bool = False) -> hv.Overlay:
    """Draw the frequency of moves against their length, on log-log axes.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        The shortest length to use, in metres. By default the range starts at the shortest move. With `fits`, the
        default range is that of `wb.walks.fit_move_lengths`.
    fits : bool, default False
        Whether to draw the four models at their maximum likelihood, in place of the naive straight line.

    Returns
    -------
    holoviews.Overlay
        A dot for each bin that holds a move, under the line or the fitted curves.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> figure = wb.plots.walks.move_frequency(moves, min_length=10)
    """
    if fits:
        min_length = supported_range(lengths, min_length)[0]
    table = walks.move_frequency(lengths, min_length).query("moves > 0")
    return _log_log(table, "frequency", lengths, min_length, fits, "Share of moves per metre")


def move_survival(lengths: Any, min_length: float | None = None, fits: bool = False) -> hv.Overlay:
    """Draw the share of moves that are at least as long as each length, on log-log axes.

    Parameters
    ----------
    lengths : array of float, or pandas.DataFrame
        The lengths of moves in metres, or the table from `wb.walks.moves`.
    min_length : float, optional
        The shortest length to use, in metres. By default the range starts at the shortest move. With `fits`, the
        default range is that of `wb.walks.fit_move_lengths`.
    fits : bool, default False
        Whether to draw the four models at their maximum likelihood, in place of the naive straight line.

    Returns
    -------
    holoviews.Overlay
        The moves as dots, under the line or the fitted curves. Crowded dots are thinned, but never the longest moves.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> figure = wb.plots.walks.move_survival(moves, min_length=10, fits=True)
    """
    if fits:
        min_length = supported_range(lengths, min_length)[0]
    table = walks.move_survival(lengths, min_length)
    by_rank = len(table) - np.geomspace(1, len(table), MAX_DOTS).round().astype(int)
    by_length = np.searchsorted(
        table["length"], np.geomspace(table["length"].min(), table["length"].max(), MAX_DOTS)[:-1]
    )
    shown = table.take(np.union1d(by_rank, by_length))
    return _log_log(shown, "survival", lengths, min_length, fits, "Share of moves at least so long")


def _verdict(fit: str, p_value: float) -> str:
    if np.isnan(p_value):
        return fit
    if p_value < 0.001:
        return f"{fit}, p < 0.001"
    return f"{fit}, p = {p_value:.2g}"


def model_weights(fits: pd.DataFrame) -> hv.Overlay:
    """Draw the AIC weight of each model of move lengths, and say whether it fits at all.

    Parameters
    ----------
    fits : pandas.DataFrame
        The table from `wb.walks.fit_move_lengths`.

    Returns
    -------
    holoviews.Overlay
        A bar for each model, which is blue if its fit is good and otherwise grey.

    Examples
    --------
    >>> moves = wb.walks.moves(wb.walks.composite(walkers=1, steps=500, seed=1))
    >>> figure = wb.plots.walks.model_weights(wb.walks.fit_move_lengths(moves))
    """
    require_table(fits, ["weight", "fit", "p_value"], "wb.walks.fit_move_lengths(lengths)", "fits")
    rows = -np.arange(len(fits))
    weights = fits["weight"].fillna(0).to_numpy()
    colours = np.where(fits["fit"] == "good", BLUE, GREY)
    bars = hv.Rectangles((0 * rows, rows - 0.3, weights, rows + 0.3, colours), ["x", "y", "x1", "y1"], "colour")
    verdicts = [_verdict(fit, p_value) for fit, p_value in zip(fits["fit"], fits["p_value"], strict=True)]
    labels = hv.Labels((weights + 0.03, rows, verdicts), ["x", "y"], "text")
    layers = [
        bars.opts(fill_color="colour", line_color="colour"),
        labels.opts(text_align="left", text_font_size="9pt", text_color=INK),
    ]
    ticks = {
        "yticks": list(zip(rows.tolist(), map(label_of, fits.index), strict=True)),
        "xticks": [0, 0.25, 0.5, 0.75, 1],
    }
    limits = {"xlim": (0, 1.5), "ylim": (0.4 - len(fits), 0.6), "frame_height": 160, "show_legend": False}
    title = "Which is best, and is it good?" if weights.any() else "No verdict: these moves cannot tell"
    return chart(layers, title, "AIC weight", "", **ticks | limits)
