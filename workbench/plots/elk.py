"""Figures of one elk's season, of one decision, and of what each sense is worth."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.maps import COLOUR_BAR, LAND, ramp
from workbench.plots.seasons import IDLE_COLOUR
from workbench.plots.style import BLUE, FIGURE, GRASS, GREY, GRID, INK, VERMILION, framed, own_axes, require_table
from workbench.runs.inspection import Decision
from workbench.utils.display import number
from workbench.utils.errors import require

DIET = {"young": ("Young", "#c5e08b"), "medium": ("Medium", "#5ea668"), "mature": ("Mature", "#54401c")}
BUDGET = {
    "forage": ("Foraging", INK),
    "idle": ("Idle", IDLE_COLOUR),
    "explore": ("Exploring", VERMILION),
    "rest": ("Resting", "#e3e6ea"),
}
NETWORKS = {"switch": "Switch", "diet": "Diet", "forage": "Step", "explore": "Step"}


def _by_day(layers: list[Any], title: str, y: str, days: pd.Index) -> hv.Overlay:
    size = {"frame_width": 280, "frame_height": 170, "xlim": (0, days.max() + 1), "ylim": (0, None)}
    return framed(layers, title, "Day", y, legend_position="bottom", yformatter="%.3g", **size, **GRID)


def _stacked(table: pd.DataFrame, parts: dict[str, tuple[str, str]]) -> list[hv.Rectangles]:
    tops = table[list(parts)].cumsum(axis=1)
    day = table.index
    return [
        hv.Rectangles((day, tops[name] - table[name], day + 1, tops[name]), label=label).opts(
            color=colour, line_color=colour, line_width=0.5, show_legend=True
        )
        for name, (label, colour) in parts.items()
    ]


def diary(table: pd.DataFrame) -> hv.Layout:
    """Draw one elk's fat, gut contents, diet and time budget through its season.

    Parameters
    ----------
    table : pandas.DataFrame
        The table from ``replay.diary(elk)``.

    Returns
    -------
    holoviews.Layout
        Four panels by day, with masses in kg and time in hours.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.diary(run.replay().diary(3))
    """
    require_table(table, ["fat", "gut", *DIET, *BUDGET], "replay.diary(elk)")

    def line(values: pd.Series) -> list[Any]:
        curve = hv.Curve((values.index, values), "x", "y")
        return [curve.opts(color=BLUE), hv.Scatter(curve).opts(color=BLUE, size=3)]

    panels = [
        _by_day(line(table["fat"]), "Fat, each morning", "Fat (kg)", table.index),
        _by_day(line(table["gut"] / 1000), "Gut, each evening", "Contents (kg)", table.index),
        _by_day(_stacked(table / 1000, DIET), "Diet", "Grass eaten (kg)", table.index),
        _by_day(_stacked(table, BUDGET), "Time budget", "Time (h)", table.index).opts(legend_cols=2),
    ]
    return hv.Layout(panels).cols(2).opts(shared_axes=False)


def _surroundings(squares: pd.DataFrame, column: str, title: str, colours: list[str]) -> hv.Overlay:
    east, north, half = squares["east"], squares["north"], squares["side"] / 2
    low, high = squares[column].min(), squares[column].max()
    seen = hv.Rectangles((east - half, north - half, east + half, north + half, squares[column]), vdims=column).opts(
        color=column,
        cmap=ramp(*colours),
        clim=(low, high) if low < high else (0, high or 1),
        line_color="white",
        colorbar=True,
        clabel="",
        colorbar_opts=COLOUR_BAR,
    )
    elk = hv.Scatter([(0, 0)], "x0", "y0").opts(color=INK, size=5)
    reach = (east + half).max()
    frame = {"frame_width": 120, "frame_height": 120, "xlim": (-reach, reach), "ylim": (-reach, reach)}
    ticks = dict.fromkeys(("xticks", "yticks"), (-9, -3, 0, 3, 9) if reach > 2 else (-1, 0, 1))
    labels = {"title": title, "xlabel": "East (cells)", "ylabel": "North (cells)"}
    return own_axes([seen, elk], title).opts(**frame, **ticks, **labels, **FIGURE | {"toolbar": None})


def _ties(outputs: pd.DataFrame) -> list[pd.Index]:
    """Each set of nodes that competed for one choice, and that the elk could not tell apart."""
    networks, nodes = (outputs.index.get_level_values(level) for level in range(2))
    competing = outputs[outputs["tied"] & (networks != "diet") & (nodes != "time")]
    return [rivals.index for _, rivals in competing.groupby(level=0) if len(rivals) > 1]


def _outputs(outputs: pd.DataFrame) -> hv.Overlay:
    place = -np.arange(len(outputs))
    chosen = outputs["chosen"].to_numpy()
    lengths = outputs["sum"].copy()
    tie_labels = []
    for tie in _ties(outputs):
        lengths[tie] = lengths[tie].min()
        tie_labels += [(0, -outputs.index.get_loc(node), f" tied ({number(outputs['sum'][node])})") for node in tie]
    bars = np.column_stack([0 * place, place - 0.38, lengths, place + 0.38])
    layers = [
        hv.Rectangles(bars[rows], label=label).opts(color=colour, line_alpha=0, show_legend=True)
        for label, rows, colour in (("Chosen", chosen, "#f0a060"), ("Others", ~chosen, "#8fb8d4"))
    ]
    if tie_labels:
        labels = hv.Labels(tie_labels, ["x0", "y0"], "text")
        layers.append(labels.opts(text_align="left", text_font_size="8pt", text_color=INK))
    names = [(at, f"{NETWORKS[network]}: {node}") for at, (network, node) in zip(place, outputs.index, strict=True)]
    low, high = min(lengths.min(), 0), max(lengths.max(), 0)
    if tie_labels:
        high = max(high, -0.7 * low)  # room for the labels
    margin = 0.03 * (high - low) or 1
    return own_axes([*layers, hv.VLine(0).opts(color=GREY, line_width=1)], "Outputs").opts(
        xlim=(low - margin, high + margin),
        title="Networks' outputs",
        xlabel="Sum at the output node",
        ylabel="",
        yticks=[(int(at), name) for at, name in names],
        frame_width=185,
        frame_height=20 * len(outputs),
        padding=0.03,
        legend_position="bottom",
        **FIGURE | {"toolbar": None},
    )


def decision(decision: Decision) -> hv.Layout:
    """Draw the grass and the risk that an elk saw at one decision, and its networks' outputs.

    Parameters
    ----------
    decision : Decision
        One of ``replay.decisions(elk, day)``.

    Returns
    -------
    holoviews.Layout
        Two small maps, and a bar for the sum at each output node. Rival outputs whose sums pass ``networks.saturation``
        are tied. Their bars are all as long as the shortest, and each is labelled with its own sum.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.decision(run.replay().decisions(3, day=0)[0])
    """
    require(decision, "decision", Decision, "one decision, such as replay.decisions(elk, day)[0]")
    food = _surroundings(decision.surroundings, "food", "Grass (g/m²)", GRASS)
    risk = _surroundings(decision.surroundings, "risk", "Risk", LAND["risk"][1])
    return (food + risk + _outputs(decision.outputs)).opts(shared_axes=False)


def worth(table: pd.DataFrame) -> hv.Overlay:
    """Draw the mean fitness that a herd loses without each of its senses.

    Parameters
    ----------
    table : pandas.DataFrame
        The table from ``replay.worth()``.

    Returns
    -------
    holoviews.Overlay
        A point for each sense, in kg, with its 95% interval.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.worth(run.replay().worth("risk"))
    """
    require_table(table, ["worth", "worth_low", "worth_high"], "replay.worth()")
    table = table.drop("none")
    place = -np.arange(len(table))
    layers = [
        hv.VLine(0).opts(color=GREY, line_width=1),
        hv.Segments((table["worth_low"], place, table["worth_high"], place), ["x", "y", "x1", "y1"]).opts(color=BLUE),
        hv.Scatter((table["worth"], place), "x", "y").opts(color=BLUE, size=8),
    ]
    low = min(table[["worth", "worth_low"]].min(axis=None), 0)
    high = max(table[["worth", "worth_high"]].max(axis=None), 0)
    margin = 0.05 * (high - low) or 1
    return own_axes(layers, "Worth").opts(
        title="What each sense was worth",
        xlabel="Mean fitness lost without it (kg)",
        ylabel="",
        yticks=list(zip(place.tolist(), table.index, strict=True)),
        xlim=(low - margin, high + margin),
        ylim=(0.5 - len(table), 0.5),
        frame_width=400,
        frame_height=30 * len(table),
        **FIGURE,
    )
