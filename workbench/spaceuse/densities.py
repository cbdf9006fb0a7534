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
    cut,
    one_level,
    round_down,
)
from workbench.spaceuse.tiles import Kernels, spread
from workbench.spaceuse.writing import write_densities
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, one_of
from workbench.utils.files import PathLike
from workbench.utils.projections import moved
from workbench.utils.threads import in_threads
from workbench.utils.units import metres

if TYPE_CHECKING:
    import geopandas

ALL_CELLS = 250_000_000  # of all the densities from one call, which is 1 GB
SAMPLE = 20_000  # kernels kept, to tell how the area grows
OVERLAPS = ("ba", "vi", "hr", "phr", "udoi", "hd")
MAX_OVERLAPPING = 1000


class Estimate(NamedTuple):
    """A density that is not yet on a grid."""

    key: Any
    crs: Any
    kernels: Kernels
    cell: float  # the coarsest that does it justice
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
        kernels, notes = self.kernels, self.notes
        wanted = round_down(self.cell) if cell is None else metres(cell, "cell")
        tiles = spread(kernels, wanted, min(USUAL_CELLS if cell is None else MAX_CELLS, ALL_CELLS / among))
        if cell is not None and tiles.cell != wanted:
            notes = [*notes, f"{wanted:g} m cells would be too many, so they are {tiles.cell:g} m"]
        if len(kernels.x) > SAMPLE:
            kernels = kernels.take(evenly(kernels.weight, SAMPLE))._replace(weight=np.ones(SAMPLE))
        return Density(self.key, names, kind, self.crs, tracks_crs, tiles, kernels, self.facts, notes, files)


def warn_if_coarsened(density: Density, cell: float | None, stacklevel: int) -> None:
    if cell not in (None, density.cell):
        warnings.warn(f"For {density.key!r}, {density.notes[-1]}.", stacklevel=stacklevel)


class Densities(dict[Any, Density]):
    """By id, or by (id, label, ...) if the tracks were split."""

    @classmethod
    def of(
        cls,
        herd: list[Animal],
        estimates: Callable[[Animal], Iterable[Estimate]],
        kind: str,
        parts: Parts,
        cell: float | None,
    ) -> "Densities":
        def gridded(animal: Animal) -> list[tuple[Any, Density | None]]:
            grid = kind, parts.names, cell, parts.count, parts.crs, parts.files
            return [(one.key, one.gridded(*grid) if one.kernels.weight.any() else None) for one in estimates(animal)]

        found = cls()
        for key, density in itertools.chain.from_iterable(in_threads(gridded, herd)):
            if density:
                found[key] = density
                warn_if_coarsened(density, cell, stacklevel=4)
            else:
                warnings.warn(f"{key!r} is never active, so it has no density.", stacklevel=3)
        if not found:
            raise WorkbenchError("No animal is ever active. Give activity=False to count all of their time.")
        return found

    def __missing__(self, key: Any) -> Density:
        animal = str(key[0] if isinstance(key, tuple) else key)
        near = [one for one in self if str(one[0] if isinstance(one, tuple) else one) == animal] or list(self)
        raise KeyError(f"There is no density for {key!r}. Try {', '.join(map(repr, near[:8]))}.")

    def areas(self, level: Levels = (0.5, 0.95)) -> pd.DataFrame:
        """Areas, whether they have levelled off, what they rest on and every setting used, in metres and seconds."""
        return pd.DataFrame(in_threads(lambda density: density.summary(level), self.values()), _index(self))

    def contours(self, level: Levels = (0.5, 0.95)) -> "geopandas.GeoDataFrame":
        """Every density's `contour`, in the tracks' CRS."""
        each = list(self.values())
        return contour_table(each, level, each[0].tracks_crs)

    def save(self, path: PathLike, level: Levels = (0.5, 0.95), overwrite: bool = False) -> None:
        """All contours in one GeoPackage (.gpkg), or a GeoTIFF each: "ud.tif" gives "ud-YL58.tif" and so on."""
        each = {"-" + density.name.replace(", ", "-"): density for density in self.values()}
        if len(each) < len(self):
            raise WorkbenchError("Two of these densities have the same name. Save them one at a time.")
        write_densities(path, each, lambda: self.contours(level), overwrite)

    def __repr__(self) -> str:
        return "\n".join([*map(repr, itertools.islice(self.values(), 10)), *["…"] * (len(self) > 10)])

    def _repr_html_(self) -> str:
        first = dict(itertools.islice(self.items(), 60))
        kind = KINDS[next(iter(self.values())).kind].capitalize()
        heading = f"{kind}: {len(first):,} of {len(self):,}"
        return display.cell(heading, Densities(first).areas(), notes=["Units are metres and seconds."], rows=None)


def require_densities(densities: object) -> None:
    if (
        not isinstance(densities, Mapping)
        or not densities
        or not all(isinstance(one, Density) for one in densities.values())
    ):
        given = "Tracks" if isinstance(densities, Tracks) else f"a {type(densities).__name__}"
        raise WorkbenchError(f"Densities are needed, from kernel_density or bridge_density, not {given}.")


def _index(densities: Mapping[Any, Density]) -> pd.Index:
    names = next(iter(densities.values())).names
    own = all(key == density.key and density.names == names for key, density in densities.items())
    return index_of(list(densities), names) if own else pd.Index(list(densities))


def _indices(method: str, p: np.ndarray, q: np.ndarray, in_p: np.ndarray, in_q: np.ndarray) -> tuple[float, float]:
    """Both ways round, from two densities' masses in the same cells. "hr" is still in cells."""
    if method == "phr":
        return q[in_p].sum(), p[in_q].sum()
    if method == "vi":
        return (np.minimum(p, q).sum(),) * 2
    if method in ("ba", "hd"):
        return (np.sqrt(p * q).sum(),) * 2
    return ((in_p & in_q).sum() * (p @ q if method == "udoi" else 1),) * 2


def overlap(densities: Mapping[Any, Density], method: str = "ba", level: float = 0.95) -> pd.DataFrame:
    """Each with each, on the finer grid of the two. A home range is the area at `level`.

    "ba" is Bhattacharyya's affinity, "vi" the volume of intersection, "hd" Hellinger's distance and "udoi" the UD
    overlap index. "hr" is the share of the row's range that the column's covers, and "phr" the share of the column's
    mass that lies in the row's range.
    """
    require_densities(densities)
    method = one_of(str(method).lower(), "method", OVERLAPS)
    if len(densities) > MAX_OVERLAPPING:
        raise WorkbenchError(f"Overlap is for up to {MAX_OVERLAPPING:,} densities, not {len(densities):,}.")
    each = list(densities.values())
    least = [cut(one.tiles, one_level(level))[1][0] for one in each]
    found, sizes = np.zeros((len(each), len(each))), np.zeros(len(each))
    order = np.argsort([one.cell for one in each], kind="stable")

    def with_the_coarser(place: int) -> None:
        i = order[place]
        column, row, p = each[i].tiles.cells()
        x, y, cell = column * each[i].cell, row * each[i].cell, each[i].cell
        sizes[i] = (p > least[i]).sum() * cell**2
        for j in order[place:]:
            q = each[j].tiles.at(*moved(x, y, each[i].crs, each[j].crs))
            both = np.flatnonzero(q)
            ranges = p[both] > least[i], q[both] > least[j]
            pair = _indices(method, p[both], q[both] * (cell / each[j].cell) ** 2, *ranges)
            found[i, j], found[j, i] = np.multiply(pair, cell**2 if method == "hr" else 1)

    in_threads(with_the_coarser, range(len(order)))
    if method != "udoi":
        found = np.minimum(found / sizes[:, None] if method == "hr" else found, 1)
    if method == "hd":
        found = np.sqrt(2 - 2 * found) * (1 - np.eye(len(each)))
    table = pd.DataFrame(found, _index(densities), _index(densities))
    table.attrs["method"] = method
    return table
