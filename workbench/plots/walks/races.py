"""The race between searchers: who found most, and where each went."""

from collections.abc import Iterable

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.maps import scale_bar
from workbench.plots.style import BLUE, FIGURE, INK, VERMILION, require_table
from workbench.plots.track_maps import MAX_POINTS
from workbench.plots.walks.frames import box_around, chart, label_of, map_in_metres
from workbench.utils.errors import one_of, require
from workbench.utils.units import Duration, in_words, seconds
from workbench.walks import Race
from workbench.walks.walk import START

MAX_PREY_DOTS = 6000
PREY_COLOUR = "#009e73"


def _require_race(race: object) -> None:
    require(race, "race", Race, "a race, from wb.walks.search(...)")


def _interval_chart(
    table: pd.DataFrame, name: str, rows: Iterable[str], reference: tuple[float, str], title: str, x: str
) -> hv.Overlay:
    """Draw a dot and its interval on each row, and a dashed line to compare them with."""
    value, low, high = (table[name + end].to_numpy() for end in ("", "_low", "_high"))
    y, ylim = -np.arange(len(table)), (0.4 - len(table), 0.6)
    layers = [
        hv.Curve(([reference[0]] * 2, ylim), "x", "y", label=reference[1]).opts(
            color=INK, line_dash="dashed", line_width=1
        ),
        hv.Segments((low, y, high, y), ["x", "y", "x1", "y1"]).opts(color=BLUE, line_width=2),
        hv.Scatter((value, y), "x", "y", label="Mean and 95% interval").opts(color=BLUE, size=7),
    ]
    drawn = np.r_[value, high, reference[0]]
    frame = {"ylim": ylim, "xlim": (0, 1.08 * drawn[np.isfinite(drawn)].max() or 1), "frame_height": 60 + 26 * len(y)}
    return chart(layers, title, x, "", yticks=list(zip(y.tolist(), rows, strict=True)), **frame)


def efficiency(race: Race) -> hv.Overlay:
    """Draw how much prey each searcher found, beside what a straight searcher finds in theory.

    Parameters
    ----------
    race : Race
        The result of `wb.walks.search`.

    Returns
    -------
    holoviews.Overlay
        Each searcher's mean and 95% interval, in items found in 1,000 s.

    Examples
    --------
    >>> race = wb.walks.search(replicates=5, duration=500, seed=1)
    >>> figure = wb.plots.walks.efficiency(race)
    """
    _require_race(race)
    table = 1000 * race.efficiency
    reference = 1000 * race.straight, "Straight, in theory"
    labels = f"Search efficiency among {label_of(race.prey.name)}", "Items found in 1,000 s"
    return _interval_chart(table, "efficiency", map(label_of, table.index), reference, *labels)


def cue_driven_advantage(table: pd.DataFrame) -> hv.Overlay:
    """Draw how many times as much prey cue-driven search finds as scale-free search, under each condition.

    Parameters
    ----------
    table : pandas.DataFrame
        The table from `wb.walks.cue_driven_advantage`.

    Returns
    -------
    holoviews.Overlay
        Each ratio with its 95% interval, and a dashed line at 1.

    Examples
    --------
    >>> table = wb.walks.cue_driven_advantage(replicates=4, duration=200, seed=1)
    >>> figure = wb.plots.walks.cue_driven_advantage(table)
    """
    require_table(table, ["ratio", "ratio_low", "ratio_high"], "wb.walks.cue_driven_advantage()")
    rows = [", ".join(map(str, row)).capitalize() for row in table.index.to_frame().to_numpy()]
    labels = "Cue-driven against scale-free search", "Best cue-driven efficiency over best scale-free"
    return _interval_chart(table, "ratio", rows, (1, "No advantage"), *labels)


def search_map(race: Race, searcher: str, until: Duration = 3000, size: int = 300) -> hv.Overlay:
    """Map the start of one searcher's first replicate, with the prey and what it found.

    Parameters
    ----------
    race : Race
        The result of `wb.walks.search`.
    searcher : str
        The searcher's name in the race.
    until : duration, default 3000
        How much of the search to draw, in seconds or as text such as ``"10min"``.
    size : int, default 300
        The side of the map, in pixels.

    Returns
    -------
    holoviews.Overlay
        The map. On a wide one, only a random share of the prey is drawn, and the legend says so.

    Examples
    --------
    >>> race = wb.walks.search(replicates=5, duration=500, seed=1)
    >>> figure = wb.plots.walks.search_map(race, "levy")
    """
    _require_race(race)
    one_of(searcher, "searcher", race.searchers)
    track = race.tracks.select(searcher)
    elapsed = track.seconds - START
    end = min(seconds(until, "until"), elapsed[min(len(elapsed), MAX_POINTS) - 1])
    xy = np.array([np.interp(np.r_[elapsed[elapsed < end], end], elapsed, axis) for axis in track.xy])
    finds = race.finds[race.finds["id"] == searcher]
    finds = finds[finds["time"] <= pd.Timestamp(START + end, unit="s", tz="UTC")]
    box = box_around(xy, 20 * race.parameters["width"])
    prey, share = race.prey.within(*box, MAX_PREY_DOTS)
    if share == 1:
        label = "Prey"
    elif share < 0.99:
        label = f"Prey ({100 * share:.2g}% drawn)"
    else:
        label = "Prey (99% drawn)"
    layers = [
        hv.Scatter(prey, "x", "y", label=label).opts(color=PREY_COLOUR, size=2.5, alpha=0.55, line_alpha=0),
        hv.Curve(tuple(xy), "x", "y").opts(color=INK, line_width=1),
        hv.Scatter(finds[["x", "y"]][:MAX_POINTS], "x", "y", label="Found").opts(
            color=VERMILION, size=6, line_color="white"
        ),
        hv.Scatter(xy.T[:1], "x", "y", label="Start").opts(marker="square", size=8, color=INK, line_color="white"),
    ]
    title = f"{label_of(searcher)}: {len(finds):,} in {in_words(round(end, 3))}"
    options = {
        "xaxis": None,
        "yaxis": None,
        "hooks": [*FIGURE["hooks"], scale_bar],
        "fontsize": {"title": 9, "legend": 8},
    }
    return map_in_metres(layers, title, box, size, **options)


def search_maps(race: Race, until: Duration = 3000, size: int = 300) -> hv.Layout:
    """Map the start of every searcher's first replicate, each at its own scale.

    Parameters
    ----------
    race : Race
        The result of `wb.walks.search`.
    until : duration, default 3000
        How much of the search to draw, in seconds or as text such as ``"10min"``.
    size : int, default 300
        The side of each map, in pixels.

    Returns
    -------
    holoviews.Layout
        A `search_map` for each searcher, in two columns.

    Examples
    --------
    >>> race = wb.walks.search(replicates=5, duration=500, seed=1)
    >>> figure = wb.plots.walks.search_maps(race, size=200)
    """
    _require_race(race)
    return hv.Layout([search_map(race, name, until, size) for name in race.searchers]).cols(2).opts(shared_axes=False)
