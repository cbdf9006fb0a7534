"""What the figures share that draw one set of tracks, or two on the same axes."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from workbench.plots.style import BLUE, INK, VERMILION, log_ticks, plain
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError

COLOURS = (VERMILION, INK)  # of the first of two, and of the one beside it
LEGEND: dict[str, Any] = {"legend_position": "bottom", "legend_cols": 1}
NAMES = ("first", "second")
LINEAR_RATIO = 5  # on one linear axis, a side this many times smaller than the other can still be read
MAX_DECADES = 6


class Side(NamedTuple):
    """One of the things that a figure draws. Alone, it has no label."""

    data: Any
    label: str
    colour: str


def sides_of(first: Any, beside: Any, names: Sequence[str]) -> list[Side]:
    """Give one thing, or two with their labels and colours."""
    if beside is None:
        return [Side(first, "", BLUE)]
    is_pair = isinstance(names, list | tuple) and len(names) == 2
    if not is_pair or not all(isinstance(name, str | Integral) for name in names):
        raise WorkbenchError('names must be two labels, such as ("Real", "Simulated").')
    labels = [plain(name) for name in names]
    if labels[0] == labels[1]:
        labels = [f"{label} ({place})" for place, label in enumerate(labels, 1)]
    return [Side(*side) for side in zip((first, beside), labels, COLOURS, strict=True)]


def sides_of_tracks(tracks: Tracks, beside: Tracks | None) -> list[Side]:
    """Give one set of tracks, or two that are labelled by their sources."""
    require_tracks(tracks)
    if beside is None:
        return sides_of(tracks, None, NAMES)
    require_tracks(beside, "beside")
    return sides_of(tracks, beside, [tracks.reading.source or NAMES[0], beside.reading.source or NAMES[1]])


def positive(values: Iterable[Any]) -> np.ndarray:
    """Pool the finite, positive numbers of several arrays."""
    pooled = np.concatenate([np.ravel(np.asarray(array, float)) for array in values])
    return pooled[np.isfinite(pooled) & (pooled > 0)]


def far_apart(values: Sequence[Any]) -> bool:
    """Tell whether one side's values are so much smaller than the other's that they need a logarithmic axis."""
    tops = [positive([array]).max(initial=0) for array in values]
    return bool(min(tops) > 0 and max(tops) > LINEAR_RATIO * min(tops))


def log_axis(axis: str, values: Iterable[Any]) -> dict[str, Any]:
    """Give the options that make the axis "x" or "y" logarithmic, holding these values and marked in plain numbers."""
    pooled = positive(values)
    high = 1.5 * pooled.max()
    low = max(pooled.min() / 1.5, high / 10**MAX_DECADES)
    ticks = [(place, number(place)) for place, _ in log_ticks(low, high)]
    return {f"log{axis}": True, f"{axis}lim": (low, high), f"{axis}ticks": ticks}


def animal_name(animal: Any) -> str:
    """Name an animal in a title, where a bare number would not read as one."""
    return f"Animal {animal}" if str(animal).isdigit() else plain(animal)
