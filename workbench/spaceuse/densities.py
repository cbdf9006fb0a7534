"""The densities of several animals: their table of areas, their contours and their overlap."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from workbench.paths.range_stability import evenly
from workbench.spaceuse.animals import Animal, Parts, index_of
from workbench.spaceuse.density import (
    KINDS,
    MAX_CELLS,
    USUAL_CELLS,
    Density,
    Levels,
    contour_table,
    level_cutoffs,
    levels_of,
    one_level,
    round_down,
)
from workbench.spaceuse.tiles import Kernels, sum_kernels
from workbench.spaceuse.writing import write_densities
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.files import PathLike
from workbench.utils.projections import moved
from workbench.utils.threads import in_threads
from workbench.utils.units import metres

if TYPE_CHECKING:
    import geopandas

MAX_TOTAL_CELLS = 250_000_000  # of all the densities from one call, which is 1 GB
SAMPLE_SIZE = 20_000  # kernels kept, to tell how the area grows
OVERLAPS = ("ba", "vi", "hr", "phr", "udoi", "hd")
MAX_OVERLAPPING = 1000


class Estimate(NamedTuple):
    """A density that is not yet on a grid."""

    key: Any
    crs: Any
    kernels: Kernels
    cell: float  # the coarsest that resolves its kernels, in metres
    facts: dict[str, Any]
    notes: list[str]

    def gridded(
        self,
        kind: str,
        names: list[str],
        cell: float | None,
        among: int = 1,
        tracks_crs: Any = None,
        files: tuple[Path, ...] = (),
    ) -> Density:
        """Sum the kernels on a grid. `among` is the number of densities that share the limit on cells."""
        kernels, notes = self.kernels, self.notes
        wanted = round_down(self.cell) if cell is None else metres(cell, "cell")
        tiles = sum_kernels(kernels, wanted, min(USUAL_CELLS if cell is None else MAX_CELLS, MAX_TOTAL_CELLS / among))
        if cell is not None and tiles.cell != wanted:
            notes = [*notes, f"{wanted:g} m cells would be too many, so they are {tiles.cell:g} m"]
        if len(kernels.x) > SAMPLE_SIZE:
            kernels = kernels.take(evenly(kernels.weight, SAMPLE_SIZE))._replace(weight=np.ones(SAMPLE_SIZE))
        return Density(self.key, names, kind, self.crs, tracks_crs, tiles, kernels, self.facts, notes, files)


def warn_if_coarsened(density: Density, cell: float | None, stacklevel: int) -> None:
    """Warn if a density could not have the cell that the user asked for."""
    if cell not in (None, density.cell):
        warnings.warn(f"For {density.key!r}, {density.notes[-1]}.", stacklevel=stacklevel)


class Densities(dict[Any, Density]):
    """A dictionary of densities, one for each animal, with methods that act on them all.

    `bridge_density` and `kernel_density` return one. Its keys are ids, or tuples of (id, label, ...) if the
    tracks were split with `by`.

    Attributes
    ----------
    items : method
        Gives each key with its `Density`. It, ``keys`` and ``values`` work as in any dictionary.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> {animal: density.kind for animal, density in ranges.items()}
    {0: 'kernel', 1: 'kernel'}
    """

    def __missing__(self, key: Any) -> Density:
        animal = str(key[0] if isinstance(key, tuple) else key)
        similar = [known for known in self if str(known[0] if isinstance(known, tuple) else known) == animal] or list(
            self
        )
        raise KeyError(f"There is no density for {key!r}. Try {', '.join(map(repr, similar[:8]))}.")

    def areas(self, level: Levels = (0.5, 0.95)) -> pd.DataFrame:
        """Tabulate the home-range areas, with the data and settings behind each.

        Parameters
        ----------
        level : float or sequence of float, default (0.5, 0.95)
            The share of the density to enclose, above 0 and up to 1. Several may be given.

        Returns
        -------
        pandas.DataFrame
            A row for each density, with these columns:

            - `area_50`, `area_95` and so on are the areas at each level, in m².
            - `levelled_off` says whether the animal keeps to one range. It is false if `drift` is over 0.5, if the
              animal shifts its range, or if there are under 30 fixes.
            - `growth` is the 95% area divided by that from the first half of the data.
            - `drift` is the share of the variance in position that lies between eighths of the time, leaving out
              the furthest 5% of positions.
            - `fixes` is the number of fixes.
            - `duration` is the time from first to last fix, and `interval` the usual time between fixes, in
              seconds.
            - `bandwidth` is the kernels' mean standard deviation, and `cell` the side of a cell, in metres.
            - `notes` mentions a rough D, or a cell that had to be coarsened.
            - Bridges add `bridged`, the share of the duration that is bridged; `activity`, whether only active time
              counts; and the settings `diffusion` (m²/s), `h_min` (m), `max_gap` (s), `min_step` (m) and `tau` (s).
            - Intensity and recursion distributions also add `radius` (m) and `max_absence` (s).

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> ranges = wb.spaceuse.kernel_density(herd)
        >>> list(ranges.areas().columns[:4])
        ['area_50', 'area_95', 'levelled_off', 'growth']
        """
        return pd.DataFrame(in_threads(lambda density: density._summary(level), self.values()), _index(self))

    def contours(self, level: Levels = (0.5, 0.95)) -> "geopandas.GeoDataFrame":
        """Draw the polygons that enclose a share of each density (isopleths).

        Parameters
        ----------
        level : float or sequence of float, default (0.5, 0.95)
            The share of the density to enclose, above 0 and up to 1. Several may be given.

        Returns
        -------
        geopandas.GeoDataFrame
            A row for each density and level, in the tracks' CRS. The columns are `id`, any labels from `by`,
            `level`, `area` (m²) and `geometry`.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> ranges = wb.spaceuse.kernel_density(herd)
        >>> ranges.contours(0.95)["id"].tolist()
        [0, 1]
        """
        densities = list(self.values())
        return contour_table(densities, level, densities[0].tracks_crs)

    def save(self, path: PathLike, level: Levels = (0.5, 0.95), overwrite: bool = False) -> None:
        """Save all the contours in one GeoPackage, or each density as a GeoTIFF.

        Parameters
        ----------
        path : str or pathlib.Path
            A name that ends in ".gpkg" gets the contours, in the layer "ranges". One that ends in ".tif" gives a
            file for each density: "ud.tif" becomes "ud-YL58.tif" and so on.
        level : float or sequence of float, default (0.5, 0.95)
            The share of the density that a GeoPackage's contour encloses, above 0 and up to 1. Several may be
            given.
        overwrite : bool, default False
            Whether to replace a file that exists.

        Examples
        --------
        >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
        >>> ranges = wb.spaceuse.kernel_density(herd)
        >>> ranges.save("ranges.gpkg", level=0.95)
        """
        levels = levels_of(level)
        by_suffix = {"-" + density.name.replace(", ", "-"): density for density in self.values()}
        if len(by_suffix) < len(self):
            raise WorkbenchError("Two of these densities have the same name. Save them one at a time.")
        write_densities(path, by_suffix, lambda: self.contours(levels), overwrite)

    def __repr__(self) -> str:
        lines = [repr(density) for density in itertools.islice(self.values(), 10)]
        if len(self) > 10:
            lines.append("…")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        first = dict(itertools.islice(self.items(), 60))
        kind = KINDS[next(iter(self.values())).kind].capitalize()
        heading = f"{kind}: {len(first):,} of {len(self):,}"
        return display.cell(heading, Densities(first).areas(), notes=["Units are metres and seconds."], rows=None)


def grid_estimates(
    herd: list[Animal], estimates: Callable[[Animal], Iterable[Estimate]], kind: str, parts: Parts, cell: float | None
) -> Densities:
    """Put every animal's `estimates` on a grid, in threads. One that is never active is left out, with a warning."""

    def gridded(animal: Animal) -> list[tuple[Any, Density | None]]:
        results = []
        for estimate in estimates(animal):
            density = None
            if estimate.kernels.weight.any():
                density = estimate.gridded(kind, parts.names, cell, parts.count, parts.crs, parts.files)
            results.append((estimate.key, density))
        return results

    densities = Densities()
    for key, density in itertools.chain.from_iterable(in_threads(gridded, herd)):
        if density:
            densities[key] = density
            warn_if_coarsened(density, cell, stacklevel=4)
        else:
            warnings.warn(f"{key!r} is never active, so it has no density.", stacklevel=3)
    if not densities:
        raise WorkbenchError("No animal is ever active. Give activity=False to count all of their time.")
    return densities


def require_densities(densities: object, name: str = "densities") -> None:
    """Refuse anything but a mapping of one or more densities."""
    if (
        not isinstance(densities, Mapping)
        or not densities
        or not all(isinstance(density, Density) for density in densities.values())
    ):
        raise WorkbenchError(
            f"Densities are needed, from kernel_density or bridge_density, but {name} is of type "
            f"{type(densities).__name__}."
        )


def _index(densities: Mapping[Any, Density]) -> pd.Index:
    names = next(iter(densities.values())).names
    has_own_keys = all(key == density.key and density.names == names for key, density in densities.items())
    return index_of(list(densities), names) if has_own_keys else pd.Index(list(densities))


def _overlap_both_ways(
    method: str, p: np.ndarray, q: np.ndarray, in_p: np.ndarray, in_q: np.ndarray
) -> tuple[float, float]:
    """Compute an index both ways round, from two densities' masses in the same cells. "hr" is still in cells."""
    if method == "phr":
        return q[in_p].sum(), p[in_q].sum()
    if method == "vi":
        value = np.minimum(p, q).sum()
    elif method in ("ba", "hd"):
        value = np.sqrt(p * q).sum()
    elif method == "udoi":
        value = (in_p & in_q).sum() * (p @ q)
    else:
        value = (in_p & in_q).sum()
    return value, value


def overlap(densities: Mapping[Any, Density], method: str = "ba", level: float = 0.95) -> pd.DataFrame:
    """Compute how much each animal's use of space overlaps with each other's.

    Two densities are compared on the finer of their grids. This corresponds to `kerneloverlaphr` in R's
    adehabitatHR.

    Parameters
    ----------
    densities : Densities or mapping of Density
        Up to 1,000 densities, from `bridge_density` or `kernel_density`.
    method : {"ba", "vi", "hd", "udoi", "hr", "phr"}, default "ba"
        The index of overlap:

        - "ba" is Bhattacharyya's affinity, from 0 for no overlap to 1 for identical densities.
        - "vi" is the volume of intersection, from 0 to 1.
        - "hd" is Hellinger's distance, from 0 for identical densities to √2.
        - "udoi" is the utilisation distribution overlap index, which is 0 for no overlap and can pass 1.
        - "hr" is the share of the row's home range that the column's home range covers.
        - "phr" is the share of the column's density that lies in the row's home range.
    level : float, default 0.95
        The share of a density that makes its home range, for "udoi", "hr" and "phr".

    Returns
    -------
    pandas.DataFrame
        A square table, with a row and a column for each density. ``attrs["method"]`` names the index.

    References
    ----------
    Fieberg and Kochanny (2005). Quantifying home-range overlap: the importance of the utilization distribution.
    Journal of Wildlife Management 69, 1346–1359.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> table = wb.spaceuse.overlap(ranges)
    >>> table.shape, round(float(table.loc[0, 0]), 3)
    ((2, 2), 1.0)
    """
    require_densities(densities)
    method = one_of(str(method).lower(), "method", OVERLAPS)
    if len(densities) > MAX_OVERLAPPING:
        raise WorkbenchError(f"Overlap is for up to {MAX_OVERLAPPING:,} densities, not {len(densities):,}.")
    members = list(densities.values())
    thresholds = [level_cutoffs(density.tiles, one_level(level))[1][0] for density in members]
    matrix = np.zeros((len(members), len(members)))
    sizes = np.zeros(len(members))
    order = np.argsort([density.cell for density in members], kind="stable")

    def compare_with_coarser(place: int) -> None:
        i = order[place]
        column, row, p = members[i].tiles.cells()
        x, y, cell = column * members[i].cell, row * members[i].cell, members[i].cell
        sizes[i] = (p > thresholds[i]).sum() * cell**2
        for j in order[place:]:
            q = members[j].tiles.at(*moved(x, y, members[i].crs, members[j].crs))
            both = np.flatnonzero(q)
            ranges = p[both] > thresholds[i], q[both] > thresholds[j]
            pair = _overlap_both_ways(method, p[both], q[both] * (cell / members[j].cell) ** 2, *ranges)
            matrix[i, j], matrix[j, i] = np.multiply(pair, cell**2 if method == "hr" else 1)

    in_threads(compare_with_coarser, range(len(order)))
    if method == "hr":
        matrix = matrix / sizes[:, None]
    if method != "udoi":
        matrix = np.minimum(matrix, 1)
    if method == "hd":
        matrix = np.sqrt(2 - 2 * matrix) * (1 - np.eye(len(members)))
    table = pd.DataFrame(matrix, _index(densities), _index(densities))
    table.attrs["method"] = method
    return table
