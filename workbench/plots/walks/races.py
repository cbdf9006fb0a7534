"""The race between searchers: who found most, and where each went."""

from collections.abc import Iterable
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.maps import scale_bar
from workbench.plots.style import BLUE, FIGURE, INK, VERMILION, require_table
from workbench.plots.track_maps import MAX_POINTS
from workbench.plots.walks.frames import box_around, chart, label_of, plane
from workbench.utils.errors import one_of, require
from workbench.utils.units import Duration, in_words, seconds
from workbench.walks import Race
from workbench.walks.walk import START

PREY_DOTS = 6000
PREY = "#009e73"


def _require_race(race: object) -> None:
    require(race, "race", Race, "a race, from wb.walks.search(...)")


def _intervals(
    table: pd.DataFrame, name: str, rows: Iterable[str], mark: tuple[float, str], *labels: str, **options: Any
) -> hv.Overlay:
    """A dot and its interval on each row, and a dashed line to compare them with."""
    value, low, high = (table[name + end].to_numpy() for end in ("", "_low", "_high"))
    y, ylim = -np.arange(len(table)), (0.4 - len(table), 0.6)
    layers = [
        hv.Curve(([mark[0]] * 2, ylim), "x", "y", label=mark[1]).opts(color=INK, line_dash="dashed", line_width=1),
        hv.Segments((low, y, high, y), ["x", "y", "x1", "y1"]).opts(color=BLUE, line_width=2),
        hv.Scatter((value, y), "x", "y", label="Mean and 95% interval").opts(color=BLUE, size=7),
    ]
    drawn = np.r_[value, high, mark[0]]
    frame = {"ylim": ylim, "xlim": (0, 1.08 * drawn[np.isfinite(drawn)].max() or 1), "frame_height": 60 + 26 * len(y)}
    title, x = labels
    return chart(layers, title, x, "", yticks=list(zip(y.tolist(), rows, strict=True)), **frame | options)


def efficiency(race: Race) -> hv.Overlay:
    _require_race(race)
    table, mark = 1000 * race.efficiency, (1000 * race.straight, "Straight, in theory")
    labels = f"Search efficiency among {label_of(race.prey.name)}", "Items found in 1,000 s"
    return _intervals(table, "efficiency", map(label_of, table.index), mark, *labels)


def cue_driven_advantage(table: pd.DataFrame) -> hv.Overlay:
    require_table(table, ["ratio"], "wb.walks.cue_driven_advantage()")
    rows = [", ".join(map(str, row)).capitalize() for row in table.index.to_frame().to_numpy()]
    labels = "Cue-driven against scale-free search", "Best cue-driven efficiency over best scale-free"
    return _intervals(table, "ratio", rows, (1, "No advantage"), *labels)


def search_map(race: Race, searcher: str, until: Duration = 3000, size: int = 300) -> hv.Overlay:
    """The start of a searcher's first replicate. On a wide map, a random share of the prey is drawn."""
    _require_race(race)
    one_of(searcher, "searcher", race.searchers)
    own = race.tracks.select(searcher)
    elapsed = own.seconds - START
    end = min(seconds(until, "until"), elapsed[min(len(elapsed), MAX_POINTS) - 1])
    xy = np.array([np.interp(np.r_[elapsed[elapsed < end], end], elapsed, axis) for axis in own.xy])
    finds = race.finds[race.finds["id"] == searcher]
    finds = finds[finds["time"] <= pd.Timestamp(START + end, unit="s", tz="UTC")]
    box = box_around(xy, 20 * race.parameters["width"])
    prey, share = race.prey.within(*box, PREY_DOTS)
    label = "Prey" if share == 1 else f"Prey ({100 * share:.2g}% drawn)" if share < 0.99 else "Prey (99% drawn)"
    layers = [
        hv.Scatter(prey, "x", "y", label=label).opts(color=PREY, size=2.5, alpha=0.55, line_alpha=0),
        hv.Curve(tuple(xy), "x", "y").opts(color=INK, line_width=1),
        hv.Scatter(finds[["x", "y"]][:MAX_POINTS], "x", "y", label="Found").opts(
            color=VERMILION, size=6, line_color="white"
        ),
        hv.Scatter(xy.T[:1], "x", "y", label="Start").opts(marker="square", size=8, color=INK, line_color="white"),
    ]
    title = f"{label_of(searcher)}: {len(finds):,} in {in_words(round(end, 3))}"
    bare = {"xaxis": None, "yaxis": None, "hooks": [*FIGURE["hooks"], scale_bar], "fontsize": {"title": 9, "legend": 8}}
    return plane(layers, title, box, size, **bare)


def search_maps(race: Race, until: Duration = 3000, size: int = 300) -> hv.Layout:
    """Every searcher's, each at its own scale."""
    _require_race(race)
    return hv.Layout([search_map(race, name, until, size) for name in race.searchers]).cols(2).opts(shared_axes=False)
