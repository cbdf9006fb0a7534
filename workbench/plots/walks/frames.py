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
LABELS = {
    "exponential": "Exponential",
    "composite": "Composite",
    "levy": "Lévy",
    "truncated_levy": "Truncated Lévy",
    "truncated_composite": "Truncated composite",
    "cue_driven": "Cue-driven",
    "straight": "Straight",
}


def label_of(name: str) -> str:
    """Give the label that figures show for a model or a searcher."""
    return LABELS.get(name, plain(name))


def chart(layers: list[Any], title: str, x: str, y: str, **options: Any) -> hv.Overlay:
    """Lay layers over one another in the frame that these figures share, with a title and axis labels."""
    return framed(layers, title, x, y, **CHART | options)


def box_around(xy: np.ndarray, min_side: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Give the lower and upper corners of a square around points, whose x and y are the two rows of `xy`."""
    low, high = xy.min(axis=1), xy.max(axis=1)
    half = 0.54 * (max(*(high - low), min_side) or 1)
    return (low + high) / 2 - half, (low + high) / 2 + half


def map_in_metres(
    layers: list[Any], title: str, box: tuple[np.ndarray, np.ndarray], size: int, **options: Any
) -> hv.Overlay:
    """Frame layers as a square map with axes in metres, since a walk may be of any size."""
    xlim, ylim = zip(*box, strict=True)
    size = pixels(size)
    frame = {"frame_width": size, "frame_height": size, "xlim": xlim, "ylim": ylim, "xticks": 4, "yticks": 4}
    return chart(layers, title, "East (m)", "North (m)", **frame | options)
