"""Which parameter values to try: a table with a row for each point, and a column for each parameter."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import param

from workbench.scenario import Scenario
from workbench.scenario.declare import PerClass
from workbench.utils.errors import WorkbenchError, one_of, require, seeded, whole_number
from workbench.utils.units import several

MAX_RUNS = 100_000

Design: TypeAlias = pd.DataFrame | Mapping[str, Iterable[Any]]


def checked_values(name: str, values: Iterable[Any]) -> list[Any]:
    """Each as the parameter holds it, or a refusal that names the parameter."""
    if name == "seed":
        raise WorkbenchError("Each run's seed comes from the experiment's, so it cannot be varied. Use replicates.")
    declared = Scenario.declarations().get(name)
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    scratch = Scenario().updated({str(name): getattr(declared, "default", None)})
    if not listed or (isinstance(declared, PerClass) and not np.iterable(listed[0])):
        raise WorkbenchError(f"{name} needs a list of values to try, as in {[declared.default]}, not {values!r}.")  # type: ignore[union-attr]
    group, _, leaf = name.partition(".")
    holder, held = getattr(scratch, group), []
    for value in listed:
        unset = declared.allow_None and isinstance(value, float) and math.isnan(value)  # type: ignore[union-attr]
        setattr(holder, leaf, None if unset else value)
        held.append(getattr(holder, leaf))
    return held


def grid(values: Mapping[str, Iterable[Any]]) -> pd.DataFrame:
    """Every combination, as in `grid({"grass.maturing": [0.1, 0.25], "landscape.edge": ["lost", "barrier"]})`."""
    require(values, "values", Mapping, 'values by parameter, as in {"grass.maturing": [0.1, 0.25]}')
    axes = {name: checked_values(name, each) for name, each in values.items()}
    if (points := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise WorkbenchError(f"The grid has {points:,} points, past the limit of {MAX_RUNS:,}. Try space_filling.")
    return pd.DataFrame(itertools.product(*axes.values()), pd.RangeIndex(points, name="point"), list(axes))


class Space:
    """Ranges of parameters, as a unit cube."""

    def __init__(self, ranges: Mapping[str, Any], log: Collection[str] = ()) -> None:
        if not isinstance(ranges, Mapping) or not ranges:
            raise WorkbenchError(f'Ranges are needed, as in {{"grass.maturing": (0.05, 0.5)}}, not {ranges!r}.')
        self.ranges = {name: checked_values(name, ends) for name, ends in ranges.items()}
        self.log = {one_of(name, "Each name in log", ranges) for name in several(() if log is None else log)}
        self.numeric = [name for name in ranges if isinstance(Scenario.declarations()[name], param.Number)]
        for name in self.numeric:
            if len(ends := self.ranges[name]) != 2 or None in ends or not ends[0] < ends[1]:
                raise WorkbenchError(f"{name} needs a range, as (low, high), not {ranges[name]!r}.")
        for name in self.log:
            if name not in self.numeric or self.ranges[name][0] <= 0:
                raise WorkbenchError(f"{name} is to be on a log scale, so it needs a range above zero.")

    def sobol(self, points: int, seed: int) -> np.ndarray:
        """[point, parameter]. More points from the same seed begin with these."""
        from scipy.stats import qmc  # slow to import

        sampler = qmc.Sobol(len(self.ranges), seed=np.random.default_rng(seed))
        return sampler.random_base2(math.ceil(math.log2(points)))[:points]

    def design(self, cube: np.ndarray) -> pd.DataFrame:
        columns = {name: self._along(name, shares) for name, shares in zip(self.ranges, cube.T, strict=True)}
        return pd.DataFrame(columns).rename_axis("point")

    def _along(self, name: str, shares: np.ndarray) -> Any:
        options = self.ranges[name]
        if name not in self.numeric:
            return [options[int(share * len(options))] for share in shares]
        low, high = options
        whole = isinstance(low, int)
        top = high + whole  # so that the highest whole number has its share
        values = low * (top / low) ** shares if name in self.log else low + (top - low) * shares
        # Rounded, so that the design is the same on any processor, and can be typed.
        values = np.floor(values).astype(np.int64) if whole else np.array([float(f"{one:.6g}") for one in values])
        return values.clip(low, high)


def space_filling(ranges: Mapping[str, Any], points: int, *, log: Collection[str] = (), seed: int = 0) -> pd.DataFrame:
    """A scrambled Sobol design. A number takes (low, high), and any other parameter a list of choices.

    Parameters named in `log` are spread evenly in their logarithm. A power of two is the best number of points.
    """
    space = Space(ranges, log)
    return space.design(space.sobol(whole_number(points, "points", 1, MAX_RUNS), seeded(seed)))


def points_of(design: Design | None) -> list[dict[str, Any]]:
    """Each point's values. A mapping is a grid, and no design is one point that changes nothing."""
    if design is None or isinstance(design, Mapping):
        design = grid(design or {})
    if not isinstance(design, pd.DataFrame) or not len(design) or design.columns.has_duplicates:
        raise WorkbenchError(
            'A design is values to combine, as in {"grass.maturing": [0.1, 0.25]}, '
            "or a DataFrame with a row for each point and one column for each parameter."
        )
    columns = {name: checked_values(name, design[name].tolist()) for name in design}
    return [{name: values[point] for name, values in columns.items()} for point in range(len(design))]
