"""Prey on a plane without edges: one square of items, repeated in every direction."""

import math
from dataclasses import dataclass, field

import numpy as np

from workbench.utils.errors import WorkbenchError, number, require, seeded, whole_number
from workbench.utils.units import metres, numbers

MAX_DENSITY = 1e12  # per m²
MAX_ITEMS = 20_000_000  # a few GB while they are placed and indexed
CELLS_PER_ITEM = 2


@dataclass(frozen=True, eq=False, repr=False)
class Prey:
    """Items of prey in a square, which repeats in every direction so that the plane has no edges.

    Use `uniform_prey` or `patchy_prey`, or give positions of your own. The arguments are kept as attributes.

    Parameters
    ----------
    xy : array of float
        A row of x and y for each item, in metres from 0 to `side`. There may be 20 million rows.
    side : float
        The side of the square, in metres.
    name : str, default "prey"
        What the titles of figures call the prey.
    seed : int, optional
        A record of the seed with which the items were placed. It changes nothing.

    Examples
    --------
    >>> wb.walks.Prey([[1, 2], [8, 8]], side=10).density
    0.02
    """

    xy: np.ndarray
    side: float
    name: str = "prey"
    seed: int | None = None
    # The items in order of their cell in a square grid, and each cell's first item, then the end.
    cell_index: tuple[np.ndarray, np.ndarray] = field(init=False)

    def __post_init__(self) -> None:
        xy = numbers(self.xy, "xy").copy()
        side = metres(self.side, "side")
        require(self.name, "name", str, "a few words that name the prey")
        if self.seed is not None:
            seeded(self.seed)
        if xy.shape[1:] != (2,) or not 1 <= len(xy) <= MAX_ITEMS or not (xy.min() >= 0 and xy.max() <= side):
            raise WorkbenchError(f"xy must be 1 to {MAX_ITEMS:,} rows of x and y, each from 0 to side ({side:g}).")
        xy.flags.writeable = False  # or the index would go stale
        object.__setattr__(self, "xy", xy)
        object.__setattr__(self, "side", side)
        object.__setattr__(self, "cell_index", self._index_by_cell())

    @property
    def density(self) -> float:
        """The number of items per m²."""
        return len(self.xy) / self.side**2

    def _index_by_cell(self) -> tuple[np.ndarray, np.ndarray]:
        across = math.ceil(math.sqrt(CELLS_PER_ITEM * len(self.xy)))
        column, row = np.minimum(self.xy * (across / self.side), across - 1).astype(np.int64).T
        cell = row * across + column
        return self.xy[np.argsort(cell, kind="stable")], np.r_[0, np.bincount(cell, minlength=across**2).cumsum()]

    def within(self, low: np.ndarray, high: np.ndarray, limit: int) -> tuple[np.ndarray, float]:
        """List the items in a box, repeats included, or `limit` of them at random, with the share that is listed.

        :meta private:
        """
        first = np.ceil((low - self.xy) / self.side)
        across = np.floor((high - self.xy) / self.side) - first + 1
        ends = across.prod(axis=1).astype(np.int64).cumsum()
        picked = np.random.default_rng(0).choice(ends[-1], min(limit, ends[-1]), replace=False)
        item = np.searchsorted(ends, picked, side="right")
        tile = np.column_stack(np.divmod(ends[item] - 1 - picked, across[item, 1]))
        share = len(picked) / ends[-1] if ends[-1] else 1.0
        return self.xy[item] + self.side * (first[item] + tile), share

    def __repr__(self) -> str:
        return f"<Prey: {len(self.xy):,} items of {self.name}, in a square of {self.side:,.6g} m>"


def _checked_square(items: int, density: float, seed: int | None) -> tuple[int, float, int]:
    items = whole_number(items, "items", 1, MAX_ITEMS)
    return items, math.sqrt(items / number(density, "density, per m²,", 1e-15, MAX_DENSITY)), seeded(seed)


def uniform_prey(items: int = 20_000, density: float = 0.005, *, seed: int | None = None) -> Prey:
    """Scatter items of prey uniformly at random.

    Parameters
    ----------
    items : int, default 20000
        The number of items in the square, up to 20 million.
    density : float, default 0.005
        The items per m², over the whole plane.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `seed`.

    Returns
    -------
    Prey
        The items, in a square whose side follows from `items` and `density`.

    Examples
    --------
    >>> wb.walks.uniform_prey(items=100, density=0.01, seed=1)
    <Prey: 100 items of uniform prey, in a square of 100 m>
    """
    items, side, seed = _checked_square(items, density, seed)
    return Prey(side * np.random.default_rng(seed).random((items, 2)), side, "uniform prey", seed)


def patchy_prey(
    items: int = 20_000,
    density: float = 0.005,
    *,
    patch_items: int = 50,
    patch_radius: float = 10,
    seed: int | None = None,
) -> Prey:
    """Place items of prey in round patches, whose centres are scattered at random.

    Parameters
    ----------
    items : int, default 20000
        The number of items in the square, up to 20 million.
    density : float, default 0.005
        The items per m², over the whole plane.
    patch_items : int, default 50
        The number of items in a patch.
    patch_radius : float, default 10
        The radius of a patch, in metres.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `seed`.

    Returns
    -------
    Prey
        The items, in a square whose side follows from `items` and `density`.

    Examples
    --------
    >>> wb.walks.patchy_prey(seed=1)
    <Prey: 20,000 items of patchy prey, in a square of 2,000 m>
    """
    items, side, seed = _checked_square(items, density, seed)
    patch = np.arange(items) // whole_number(patch_items, "patch_items", 1, MAX_ITEMS)
    rng = np.random.default_rng(seed)
    centres = side * rng.random((patch[-1] + 1, 2))
    radius = metres(patch_radius, "patch_radius") * np.sqrt(rng.random(items))
    angle = rng.uniform(0, 2 * np.pi, items)
    xy = centres[patch] + np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return Prey(xy % side, side, "patchy prey", seed)
