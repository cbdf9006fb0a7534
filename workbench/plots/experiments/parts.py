"""What the figures of experiments share."""

import numbers
from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from workbench.plots.style import GRID, framed, log_ticks, plain
from workbench.scenario import Scenario

MEASURE_LABELS = {
    "fitness": "Mean fitness (kg)",
    "best_fitness": "Best fitness (kg)",
    "survivors": "Survivors (elk)",
    "starved": "Starved (elk)",
    "left_map": "Left the map (elk)",
    "predation": "Killed by predators (elk)",
    "displacement_mean": "Daily displacement (m)",
    "displacement_cv": "CV of daily displacement",
    "turns_forward": "Share of turns forward",
    "turns_back": "Share of turns back",
    "returns": "Share of returns",
    "weibull_shape": "Weibull shape",
    "msd_growth": "MSD growth",
}
PANEL: dict[str, Any] = GRID | {
    "frame_width": 260,
    "frame_height": 220,
    "legend_position": "right",
    "legend_offset": (12, 0),
}


def parameter_label(name: str) -> str:
    """Return a parameter's name with its unit, for an axis."""
    unit = getattr(Scenario.declarations().get(name), "metadata", {}).get("unit")
    return f"{name} ({unit})" if unit and unit != "share" else name


def short_label(value: Any) -> str:
    """Write a parameter's value or a scenario's name briefly, for a tick or a legend."""
    if isinstance(value, tuple):
        return ", ".join(map(short_label, value))
    if isinstance(value, numbers.Real):
        return "unset" if np.isnan(value) else f"{value:g}"  # type: ignore[call-overload]
    text = "unset" if value is None else plain(value)
    return text if len(text) <= 32 else f"…{text[-31:]}"


def named_ticks(values: Sequence[Any]) -> list[tuple[int, str]]:
    """Return ticks at 0, 1, 2 and so on, labelled with these values."""
    return list(enumerate(map(short_label, values)))


def log_axis(low: float, high: float, log: bool) -> dict[str, Any]:
    """Return the options of a logarithmic horizontal axis, or none if `log` is false."""
    if not log:
        return {}
    ticks = log_ticks(low, high)
    return {"logx": True, "xticks": ticks} if len(ticks) >= 3 else {"logx": True}


def panel(layers: list[Any], x: str, y: str, title: str = "", **options: Any) -> hv.Overlay:
    """Overlay layers in a panel of the usual size, with `x` and `y` as the labels of its axes."""
    return framed(layers, title, x, y, **PANEL | options)


def panel_layout(panels: list[Any], title: str, columns: int = 3) -> hv.Layout:
    """Lay out panels in rows under one title, each with axes of its own."""
    return hv.Layout(panels).cols(columns).opts(title=title, shared_axes=False, fontsize={"title": "11pt"})


def run_dots(x: Any, y: Any, colour: str) -> hv.Scatter:
    """Draw single runs as faint dots."""
    return hv.Scatter((x, y), "x", "y").opts(color=colour, size=5, alpha=0.4, line_alpha=0)


def mean_markers(x: Any, y: Any, colour: str, label: str = "") -> hv.Scatter:
    """Draw means as solid markers."""
    return hv.Scatter((x, y), "x", "y", label=label).opts(color=colour, size=9, line_color="white")


def interval_bars(x0: Any, y0: Any, x1: Any, y1: Any, colour: str) -> hv.Segments:
    """Draw intervals as line segments."""
    return hv.Segments((x0, y0, x1, y1), ["x", "y", "x1", "y1"]).opts(color=colour, line_width=2)
