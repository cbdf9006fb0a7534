"""Prey on a plane without edges: one square of items, repeated in every direction."""

import math
from dataclasses import dataclass, field

import numpy as np

from workbench.utils.errors import WorkbenchError, number, seeded, whole_number
from workbench.utils.units import metres, numbers

MAX_ITEMS = 20_000_000  # a few GB while they are placed and indexed
CELLS_PER_ITEM = 2


@dataclass(frozen=True, eq=False, repr=False)
class Prey:
    """Items as [item, x or y], in metres, in a square from (0, 0) to (`side`, `side`)."""

    xy: np.ndarray
    side: float
    name: str = "prey"
    seed: int | None = None
    # The items in order of their cell in a square grid, and each cell's first item, then the end.
    index: tuple[np.ndarray, np.ndarray] = field(init=False)

    def __post_init__(self) -> None:
        xy, side = numbers(self.xy, "xy").copy(), metres(self.side, "side")
        if xy.shape[1:] != (2,) or not 1 <= len(xy) <= MAX_ITEMS or not (xy.min() >= 0 and xy.max() <= side):
            raise WorkbenchError(f"xy must be 1 to {MAX_ITEMS:,} rows of x and y, each from 0 to side ({side:g}).")
        xy.flags.writeable = False  # or the index would go stale
        object.__setattr__(self, "xy", xy)
        object.__setattr__(self, "side", side)
        object.__setattr__(self, "index", self._by_cell())

    @property
    def density(self) -> float:
        """Items per m²."""
        return len(self.xy) / self.side**2

    def _by_cell(self) -> tuple[np.ndarray, np.ndarray]:
        across = math.ceil(math.sqrt(CELLS_PER_ITEM * len(self.xy)))
        column, row = np.minimum(self.xy * (across / self.side), across - 1).astype(np.int64).T
        cell = row * across + column
        return self.xy[np.argsort(cell, kind="stable")], np.r_[0, np.bincount(cell, minlength=across**2).cumsum()]

    def within(self, low: np.ndarray, high: np.ndarray, most: int) -> tuple[np.ndarray, float]:
        """The items in a box, repeats included, or `most` of them at random; and the share that is given."""
        first = np.ceil((low - self.xy) / self.side)
        across = np.floor((high - self.xy) / self.side) - first + 1
        ends = across.prod(axis=1).astype(np.int64).cumsum()
        picked = np.random.default_rng(0).choice(ends[-1], min(most, ends[-1]), replace=False)
        item = np.searchsorted(ends, picked, side="right")
        tile = np.column_stack(np.divmod(ends[item] - 1 - picked, across[item, 1]))
        return self.xy[item] + self.side * (first[item] + tile), len(picked) / ends[-1] if ends[-1] else 1.0

    def __repr__(self) -> str:
        return f"<Prey: {len(self.xy):,} items of {self.name}, in a square of {self.side:,.6g} m>"


def _square(items: int, density: float, seed: int | None) -> tuple[int, float, int]:
    items = whole_number(items, "items", 1, MAX_ITEMS)
    return items, math.sqrt(items / number(density, "density, per m²,", 1e-15, 1e12)), seeded(seed)


def uniform_prey(items: int = 20_000, density: float = 0.005, *, seed: int | None = None) -> Prey:
    """Each item anywhere alike. `density` is per m²."""
    items, side, seed = _square(items, density, seed)
    return Prey(side * np.random.default_rng(seed).random((items, 2)), side, "uniform prey", seed)


def patchy_prey(
    items: int = 20_000,
    density: float = 0.005,
    *,
    patch_items: int = 50,
    patch_radius: float = 10,
    seed: int | None = None,
) -> Prey:
    """Discs of `patch_items` each, placed at random. `density` is per m² of the whole plane."""
    items, side, seed = _square(items, density, seed)
    patch = np.arange(items) // whole_number(patch_items, "patch_items", 1, MAX_ITEMS)
    rng = np.random.default_rng(seed)
    centres = side * rng.random((patch[-1] + 1, 2))
    out, angle = metres(patch_radius, "patch_radius") * np.sqrt(rng.random(items)), rng.uniform(0, 2 * np.pi, items)
    xy = centres[patch] + np.column_stack([out * np.cos(angle), out * np.sin(angle)])
    return Prey(xy % side, side, "patchy prey", seed)
