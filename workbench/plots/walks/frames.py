"""What the figures of walks share."""

from typing import Any

import holoviews as hv
import numpy as np

from workbench.plots.maps import pixels
from workbench.plots.style import framed, plain

CHART: dict[str, Any] = {
    "frame_width": 360,
    "frame_height": 300,
    "legend_position": "bottom",
    "legend_cols": 3,
}
NAMES = {
    "exponential": "Exponential",
    "composite": "Composite",
    "levy": "Lévy",
    "truncated_levy": "Truncated Lévy",
    "truncated_composite": "Truncated composite",
    "cue_driven": "Cue-driven",
    "straight": "Straight",
}


def label_of(name: str) -> str:
    return NAMES.get(name, plain(name))


def chart(layers: list[Any], title: str, x: str, y: str, **options: Any) -> hv.Overlay:
    return framed(layers, title, x, y, **CHART | options)


def box_around(xy: np.ndarray, least: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a square that holds [x or y, point]."""
    low, high = xy.min(axis=1), xy.max(axis=1)
    half = 0.54 * (max(*(high - low), least) or 1)
    return (low + high) / 2 - half, (low + high) / 2 + half


def plane(layers: list[Any], title: str, box: tuple[np.ndarray, np.ndarray], size: int, **options: Any) -> hv.Overlay:
    """A map in metres, since a walk may be of any size."""
    (xlim, ylim), size = zip(*box, strict=True), pixels(size)
    frame = {"frame_width": size, "frame_height": size, "xlim": xlim, "ylim": ylim, "xticks": 4, "yticks": 4}
    return chart(layers, title, "East (m)", "North (m)", **frame | options)
