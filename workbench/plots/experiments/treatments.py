"""Figures of treatments: their effects, where elk go instead, and how each population fares elsewhere."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from workbench.experiments import Comparison
from workbench.experiments.experiment import known_measures
from workbench.experiments.treatments import POPULATIONS, RE_EVOLVED, TODAY
from workbench.landscapes import Grid
from workbench.plots.experiments.parts import MEASURES, bars, dots, laid_out, marks, named_ticks, panel
from workbench.plots.maps import COLOUR_BAR, image_of, map_frame, ramp
from workbench.plots.style import BLUE, GREY, INK, PURPLE, VERMILION, plain
from workbench.utils.errors import one_of, require

WHO = {TODAY: "Today's elk", RE_EVOLVED: "Re-evolved elk"}


def effects(
    comparison: Comparison, measures: str | Sequence[str] = ("fitness", "predation", "displacement_mean")
) -> hv.Layout:
    """Each treatment's paired change from the baseline: every replicate, and the mean with its 95% interval."""
    require(comparison, "comparison", Comparison, "what wb.experiments.compare returns")
    measures, names, panels = known_measures(measures), comparison.treatments, []
    for number, measure in enumerate(measures):
        layers = [hv.VLine(0).opts(color=INK, line_width=1), dots([0], [-1], "white")]  # zero is always in view
        for population, colour, aside in zip(POPULATIONS, (BLUE, VERMILION), (-0.22, 0.14), strict=True):
            runs, means = (
                table[table["population"] == population]
                for table in (comparison.differences, comparison.effects(measure))
            )
            at = means["treatment"].map(names.index) + aside
            layers += [
                dots(runs[measure], runs["treatment"].map(names.index) + aside + 0.1, colour),
                bars(means["low"], at, means["high"], at, colour),
                marks(means["change"], at, colour, WHO[population]),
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
        panels.append(panel(layers, MEASURES[measure], "", **options))
    title = f"Change from {plain(comparison.baseline)}: replicates, and means with 95% intervals"
    return laid_out(panels, title)


def _outlines(comparison: Comparison, treatment: str, grid: Grid) -> list[hv.Curve]:
    import shapely

    areas = [edit.area(grid) for edit in comparison.experiment.plan.scenarios[treatment].edits if edit.within]
    rings = shapely.get_rings(shapely.get_parts(areas))
    lines = [np.vstack([shapely.get_coordinates(ring), [np.nan, np.nan]]) for ring in rings]
    return [hv.Curve(np.vstack(lines), "x", "y").opts(color=INK, line_width=1.5)] if lines else []


def change(comparison: Comparison, treatment: str | None = None, *, cell: float | None = None) -> hv.Layout:
    """Maps of the change in where elk spend their time, and of its spread, for today's elk and re-evolved ones.

    Dots mark cells whose 95% interval leaves out zero, and a line the area that was edited.
    """
    require(comparison, "comparison", Comparison, "what wb.experiments.compare returns")
    treatment = one_of(treatment or comparison.treatments[0], "treatment", comparison.treatments)
    possible = comparison.effects("fitness").query("treatment == @treatment and runs > 0")["population"].tolist()
    maps = {population: comparison.change(treatment, population, cell) for population in possible or POPULATIONS}
    grid = Grid.of(next(iter(maps.values())))
    west, south, east, north = grid.bounds
    outlines, panels = _outlines(comparison, treatment, grid), []
    layers = [("change", "mean change", ramp("#7a2e00", VERMILION, "#fbfbfb", BLUE, "#00344f"))]
    if any(found.attrs["runs"] > 1 for found in maps.values()):
        layers.append(("sd", "its SD across replicates", ramp("#fbfbfb", PURPLE, "#2c0f38")))
    for layer, about, colours in layers:
        sizes = np.abs([each[layer].values for each in maps.values()])
        most = float(np.quantile(sizes[sizes > 0], 0.99)) if (sizes > 0).any() else 1  # or one cell would set the scale
        for population, found in maps.items():
            image = hv.Image(image_of(found[layer])[::-1], ["x", "y"], layer, bounds=grid.bounds).opts(
                cmap=colours,
                clim=(-most * (layer == "change"), most),
                colorbar=population == list(maps)[-1],
                clabel=f"Hours per elk released, in {grid.cell_size:g} m cells",
                colorbar_opts=COLOUR_BAR,
                clipping_colors={"NaN": GREY},
                tools=["hover"],
            )
            clear = grid.centres(*np.nonzero(((found["low"] > 0) | (found["high"] < 0)).values))
            stipple = [hv.Scatter(clear, "x", "y").opts(color=INK, size=2.5, line_alpha=0)] * (layer == "change")
            frame = map_frame(east - west, north - south, 300) | {"xlim": (west, east), "ylim": (south, north)}
            panels.append(hv.Overlay([image, *stipple, *outlines]).opts(title=f"{WHO[population]}: {about}", **frame))
    title = f"{plain(treatment)}: change in time spent. Dots: the 95% interval leaves out zero"
    return laid_out(panels, title, len(maps))


def transplants(comparison: Comparison, measure: str = "fitness") -> hv.Overlay:
    """How elk evolved in each scenario fare in each: the mean across replicates, ± its 95% interval."""
    require(comparison, "comparison", Comparison, "what wb.experiments.compare returns")
    table, names, homes = comparison.summary([measure]), comparison.names, comparison.homes
    x, y, mean = table["living_in"].map(names.index), table["evolved_in"].map(homes.index), table["mean"]
    digits = max(0, 2 - int(np.log10(np.nan_to_num(mean.abs().max()) or 1)))
    text = [
        "none" if np.isnan(value) else f"{value:,.{digits}f}" + ("" if np.isnan(half) else f" ± {half:,.{digits}f}")
        for value, half in zip(mean, table["high"] - mean, strict=True)
    ]
    tiles = hv.Rectangles((x - 0.5, y - 0.5, x + 0.5, y + 0.5, mean), ["x", "y", "x1", "y1"], "mean").opts(
        color="mean", cmap=ramp("#f7fbfd", "#56b4e9"), line_color="white", line_width=3, clipping_colors={"NaN": GREY}
    )
    labels = hv.Labels((x, y, text), ["x", "y"], "text").opts(text_color=INK, text_font_size="10pt")
    ticks, ends = named_ticks(names), (-0.5, len(names) - 0.5)
    options = {
        "xticks": ticks,
        "yticks": named_ticks(homes),
        "xlim": ends,
        "ylim": (-0.5, len(homes) - 0.5),
        "invert_yaxis": True,
        "show_grid": False,
        "toolbar": None,
    }
    size = {"frame_width": max(320, 110 * len(names)), "frame_height": max(150, 50 * len(homes))}
    crowded = max(len(name) for _, name in ticks) > 16
    title = f"{MEASURES[measure]} ± 95% interval"
    return panel([tiles, labels], "Living in", "Evolved in", title=title, xrotation=25 * crowded, **options, **size)
