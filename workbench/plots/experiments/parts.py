"""What the figures of experiments share."""

import numbers
from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from workbench.plots.style import GRID, framed, log_ticks, plain
from workbench.scenario import Scenario

MEASURES = {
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
    unit = getattr(Scenario.declarations().get(name), "metadata", {}).get("unit")
    return f"{name} ({unit})" if unit and unit != "share" else name


def brief(value: Any) -> str:
    """A parameter's value or a scenario's name, for a tick or a legend."""
    if isinstance(value, tuple):
        return ", ".join(map(brief, value))
    if isinstance(value, numbers.Real):
        return "unset" if np.isnan(value) else f"{value:g}"  # type: ignore[call-overload]
    text = "unset" if value is None else plain(value)
    return text if len(text) <= 32 else f"…{text[-31:]}"


def named_ticks(values: Sequence[Any]) -> list[tuple[int, str]]:
    return list(enumerate(map(brief, values)))


def log_axis(low: float, high: float, log: bool) -> dict[str, Any]:
    if not log:
        return {}
    return {"logx": True} | ({"xticks": ticks} if len(ticks := log_ticks(low, high)) >= 3 else {})


def panel(layers: list[Any], x: str, y: str, title: str = "", **options: Any) -> hv.Overlay:
    return framed(layers, title, x, y, **PANEL | options)


def laid_out(panels: list[Any], title: str, columns: int = 3) -> hv.Layout:
    return hv.Layout(panels).cols(columns).opts(title=title, shared_axes=False, fontsize={"title": "11pt"})


def dots(x: Any, y: Any, colour: str) -> hv.Scatter:
    """Single runs."""
    return hv.Scatter((x, y), "x", "y").opts(color=colour, size=5, alpha=0.4, line_alpha=0)


def marks(x: Any, y: Any, colour: str, label: str = "") -> hv.Scatter:
    """Means."""
    return hv.Scatter((x, y), "x", "y", label=label).opts(color=colour, size=9, line_color="white")


def bars(x0: Any, y0: Any, x1: Any, y1: Any, colour: str) -> hv.Segments:
    """Intervals."""
    return hv.Segments((x0, y0, x1, y1), ["x", "y", "x1", "y1"]).opts(color=colour, line_width=2)
