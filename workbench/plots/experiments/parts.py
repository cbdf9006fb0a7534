"""What the figures of experiments share."""

import numbers
from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from workbench.errors import WorkbenchError
from workbench.plots.style import FIGURE, GRID, own_axes, plain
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
PANEL: dict[str, Any] = FIGURE | GRID | {"frame_width": 260, "frame_height": 220, "shared_axes": False}
PANEL |= {"legend_position": "right", "legend_offset": (12, 0)}


def require(result: object, kind: type, source: str) -> None:
    if not isinstance(result, kind):
        raise WorkbenchError(f"This figure needs what wb.experiments.{source} returns, not a {type(result).__name__}.")


def parameter_label(name: str) -> str:
    unit = getattr(Scenario.declarations().get(name), "metadata", {}).get("unit")
    return f"{name} ({unit})" if unit and unit != "share" else name


def in_words(value: Any) -> str:
    """A parameter's value or a scenario's name, for a tick or a legend."""
    if isinstance(value, tuple):
        return ", ".join(map(in_words, value))
    if isinstance(value, numbers.Real):
        return "unset" if np.isnan(value) else f"{value:g}"  # type: ignore[call-overload]
    text = "unset" if value is None else plain(value)
    return text if len(text) <= 32 else f"…{text[-31:]}"


def named_ticks(values: Sequence[Any]) -> list[tuple[int, str]]:
    return list(enumerate(map(in_words, values)))


def log_axis(low: float, high: float, log: bool) -> dict[str, Any]:
    """Bokeh's own ticks are evenly spaced numbers where a log axis spans under two decades."""
    if not log:
        return {}
    ticks = np.outer(10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1), [1, 2, 5]).ravel()
    ticks = ticks[(ticks > 0.99 * low) & (ticks < 1.01 * high)]
    return {"logx": True} | ({"xticks": [(tick, f"{tick:g}") for tick in ticks]} if 3 <= len(ticks) <= 7 else {})


def panel(layers: list[Any], x: str, y: str, **options: Any) -> hv.Overlay:
    return own_axes(layers, f"{x} {y}").opts(xlabel=x, ylabel=y, **PANEL | {"title": ""} | options)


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
