"""Figures of treatments: their effects, where elk go instead, and how each population fares elsewhere."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from workbench.experiments import Comparison
from workbench.experiments.edits import edited_area
from workbench.experiments.experiment import checked_measures
from workbench.experiments.treatments import POPULATIONS, RE_EVOLVED, TODAY
from workbench.landscapes import Grid
from workbench.plots.experiments.parts import (
    MEASURE_LABELS,
    interval_bars,
    mean_markers,
    named_ticks,
    panel,
    panel_layout,
    run_dots,
)
from workbench.plots.maps import COLOUR_BAR, image_of, map_frame, ramp
from workbench.plots.style import BLUE, GREY, INK, PURPLE, VERMILION, plain
from workbench.utils.errors import one_of, require

POPULATION_LABELS = {TODAY: "Today's elk", RE_EVOLVED: "Re-evolved elk"}


def _require_comparison(comparison: Comparison) -> None:
    require(comparison, "comparison", Comparison, "what wb.experiments.compare returns")


def _room_for_legend(plot: Any, _: Any) -> None:
    """Widen the right margin, or a saved image of several panels cuts off the legend's longer label."""
    plot.state.min_border_right = 140


def effects(
    comparison: Comparison, measures: str | Sequence[str] = ("fitness", "predation", "displacement_mean")
) -> hv.Layout:
    """Plot each treatment's paired change from the baseline, for today's elk and for re-evolved ones.

    Parameters
    ----------
    comparison : Comparison
        The result of ``wb.experiments.compare``.
    measures : str or sequence of str, default ("fitness", "predation", "displacement_mean")
        Names from ``wb.experiments.MEASURES``.

    Returns
    -------
    holoviews.Layout
        For each measure, in its own unit, every replicate's change and their mean with its 95% interval.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
    >>> len(wb.plots.experiments.effects(comparison, "fitness"))
    1
    """
    _require_comparison(comparison)
    measures = checked_measures(measures)
    names = comparison.treatments
    differences = comparison.differences
    panels = []
    for number, measure in enumerate(measures):
        mean_changes = comparison.effects(measure)
        layers = [hv.VLine(0).opts(color=INK, line_width=1), run_dots([0], [-1], "white")]  # zero is always in view
        for population, colour, offset in zip(POPULATIONS, (BLUE, VERMILION), (-0.22, 0.14), strict=True):
            runs = differences[differences["population"] == population]
            means = mean_changes[mean_changes["population"] == population]
            y = means["treatment"].map(names.index) + offset
            layers += [
                run_dots(runs[measure], runs["treatment"].map(names.index) + offset + 0.1, colour),
                interval_bars(means["low"], y, means["high"], y, colour),
                mean_markers(means["change"], y, colour, POPULATION_LABELS[population]),
            ]
        options: dict[str, Any] = {
            "frame_width": 230,
            "frame_height": max(130, 60 * len(names)),
            "yticks": named_ticks(names),
            "yaxis": "left" if number % 3 == 0 else "bare",
            "ylim": (-0.5, len(names) - 0.5),
            "invert_yaxis": True,
            "padding": 0.07,
            "show_legend": number == min(3, len(measures)) - 1,
        }
        figure = panel(layers, MEASURE_LABELS[measure], "", **options)
        if options["show_legend"]:
            figure.opts(hooks=[*figure.opts.get("plot").kwargs["hooks"], _room_for_legend])
        panels.append(figure)
    title = f"Change from {plain(comparison.baseline)}: replicates, and means with 95% intervals"
    return panel_layout(panels, title)


def _edit_outlines(comparison: Comparison, treatment: str, grid: Grid) -> list[hv.Curve]:
    import shapely

    areas = [edited_area(edit, grid) for edit in comparison.experiment.plan.scenarios[treatment].edits if edit.within]
    rings = shapely.get_rings(shapely.get_parts(areas))
    lines = [np.vstack([shapely.get_coordinates(ring), [np.nan, np.nan]]) for ring in rings]
    return [hv.Curve(np.vstack(lines), "x", "y").opts(color=INK, line_width=1.5)] if lines else []


def change(comparison: Comparison, treatment: str | None = None, *, cell: float | None = None) -> hv.Layout:
    """Map how a treatment changes where today's elk and re-evolved elk spend their time.

    Dots mark the cells whose 95% interval leaves out zero, and a line marks any area that was edited.

    Parameters
    ----------
    comparison : Comparison
        The result of ``wb.experiments.compare``.
    treatment : str, optional
        The treatment's name. By default it is the first.
    cell : float, optional
        The side of a cell in metres. By default the map is about 40 cells a side.

    Returns
    -------
    holoviews.Layout
        For each population, the mean change in hours for each elk released and, with more than one replicate, its
        standard deviation.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
    >>> len(wb.plots.experiments.change(comparison, "safe", cell=285))
    4
    """
    _require_comparison(comparison)
    if treatment is None:
        treatment = comparison.treatments[0]
    one_of(treatment, "treatment", comparison.treatments)
    with_results = comparison.effects("fitness").query("treatment == @treatment and runs > 0")["population"].tolist()
    maps = {population: comparison.change(treatment, population, cell) for population in with_results or POPULATIONS}
    grid = Grid.of(next(iter(maps.values())))
    west, south, east, north = grid.bounds
    outlines = _edit_outlines(comparison, treatment, grid)
    layers = [("change", "mean change", ramp("#7a2e00", VERMILION, "#fbfbfb", BLUE, "#00344f"))]
    if any(changes.attrs["runs"] > 1 for changes in maps.values()):
        layers.append(("sd", "its SD across replicates", ramp("#fbfbfb", PURPLE, "#2c0f38")))
    panels = []
    for layer, label, colours in layers:
        sizes = np.abs([changes[layer].values for changes in maps.values()])
        top = float(np.quantile(sizes[sizes > 0], 0.99)) if (sizes > 0).any() else 1  # or one cell would set the scale
        for population, changes in maps.items():
            image = hv.Image(image_of(changes[layer])[::-1], ["x", "y"], layer, bounds=grid.bounds).opts(
                cmap=colours,
                clim=(-top if layer == "change" else 0, top),
                colorbar=population == list(maps)[-1],
                clabel=f"Hours per elk released, in {grid.cell_size:g} m cells",
                colorbar_opts=COLOUR_BAR,
                clipping_colors={"NaN": GREY},
                tools=["hover"],
            )
            elements = [image]
            if layer == "change":
                excludes_zero = (changes["low"] > 0) | (changes["high"] < 0)
                centres = grid.centres(*np.nonzero(excludes_zero.values))
                elements.append(hv.Scatter(centres, "x", "y").opts(color=INK, size=2.5, line_alpha=0))
            frame = map_frame(east - west, north - south, 300) | {"xlim": (west, east), "ylim": (south, north)}
            panel_title = f"{POPULATION_LABELS[population]}: {label}"
            panels.append(hv.Overlay(elements + outlines).opts(title=panel_title, **frame))
    title = f"{plain(treatment)}: change in time spent. Dots: the 95% interval leaves out zero"
    return panel_layout(panels, title, len(maps))


def _mean_label(mean: float, half_width: float, digits: int) -> str:
    if np.isnan(mean):
        return "none"
    if np.isnan(half_width):
        return f"{mean:,.{digits}f}"
    return f"{mean:,.{digits}f} ± {half_width:,.{digits}f}"


def transplants(comparison: Comparison, measure: str = "fitness") -> hv.Overlay:
    """Plot how the elk that evolved in each scenario fare in every scenario, as a shaded table.

    Parameters
    ----------
    comparison : Comparison
        The result of ``wb.experiments.compare``.
    measure : str, default "fitness"
        A name from ``wb.experiments.MEASURES``.

    Returns
    -------
    holoviews.Overlay
        Each tile shows the mean across replicates, ± its 95% interval, in the measure's unit.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> comparison = wb.experiments.compare(study, {"safe": {"predation.hazard": 0}}, 2, seasons=1, progress=False)
    >>> figure = wb.plots.experiments.transplants(comparison, "survivors")
    """
    _require_comparison(comparison)
    table = comparison.summary([measure])
    names = comparison.names
    homes = comparison.homes
    x = table["living_in"].map(names.index)
    y = table["evolved_in"].map(homes.index)
    mean = table["mean"]
    digits = max(0, 2 - int(np.log10(np.nan_to_num(mean.abs().max()) or 1)))
    text = [_mean_label(value, high - value, digits) for value, high in zip(mean, table["high"], strict=True)]
    tiles = hv.Rectangles((x - 0.5, y - 0.5, x + 0.5, y + 0.5, mean), ["x", "y", "x1", "y1"], "mean").opts(
        color="mean", cmap=ramp("#f7fbfd", "#56b4e9"), line_color="white", line_width=3, clipping_colors={"NaN": GREY}
    )
    labels = hv.Labels((x, y, text), ["x", "y"], "text").opts(text_color=INK, text_font_size="10pt")
    ticks = named_ticks(names)
    crowded = max(len(name) for _, name in ticks) > 16
    options: dict[str, Any] = {
        "title": f"{MEASURE_LABELS[measure]} ± 95% interval",
        "xticks": ticks,
        "yticks": named_ticks(homes),
        "xrotation": 25 if crowded else 0,
        "xlim": (-0.5, len(names) - 0.5),
        "ylim": (-0.5, len(homes) - 0.5),
        "frame_width": max(320, 110 * len(names)),
        "frame_height": max(150, 50 * len(homes)),
        "invert_yaxis": True,
        "show_grid": False,
        "toolbar": None,
    }
    return panel([tiles, labels], "Living in", "Evolved in", **options)
