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
from workbench.utils.errors import UnknownParameterError, WorkbenchError, one_of, seeded, whole_number
from workbench.utils.units import several

MAX_RUNS = 100_000

Design: TypeAlias = pd.DataFrame | Mapping[str, Iterable[Any]]


def _checked_values(name: str, values: Iterable[Any], argument: str) -> list[Any]:
    """Return a parameter's values as a scenario would hold them. `argument` is where the user gave them."""
    if name == "seed":
        raise WorkbenchError("Each run's seed comes from the experiment's, so it cannot be varied. Use replicates.")
    declared: Any = Scenario.declarations().get(name)
    try:
        scratch = Scenario().updated({str(name): getattr(declared, "default", None)})
    except UnknownParameterError as error:
        raise UnknownParameterError(f"Check the names in {argument}. {error}") from None
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not listed or (isinstance(declared, PerClass) and not np.iterable(listed[0])):
        raise WorkbenchError(f"{name} needs a list of values to try, as in {[declared.default]}, not {values!r}.")
    group_name, _, leaf = name.partition(".")
    group = getattr(scratch, group_name)
    checked = []
    for value in listed:
        is_unset = declared.allow_None and isinstance(value, float) and math.isnan(value)
        setattr(group, leaf, None if is_unset else value)
        checked.append(getattr(group, leaf))
    return checked


def grid(values: Mapping[str, Iterable[Any]]) -> pd.DataFrame:
    """Make the design that has every combination of some parameters' values."""
    axes = {name: _checked_values(name, axis, "design") for name, axis in values.items()}
    points = math.prod(len(axis) for axis in axes.values())
    if points > MAX_RUNS:
        raise WorkbenchError(f"The grid has {points:,} points, past the limit of {MAX_RUNS:,}. Try space_filling.")
    return pd.DataFrame(itertools.product(*axes.values()), pd.RangeIndex(points, name="point"), list(axes))


class ParameterSpace:
    """Ranges of parameters, mapped onto the unit cube."""

    def __init__(self, ranges: Mapping[str, Any], log: Collection[str] = ()) -> None:
        if not isinstance(ranges, Mapping) or not ranges:
            raise WorkbenchError(f'Ranges are needed, as in {{"grass.maturing": (0.05, 0.5)}}, not {ranges!r}.')
        self.ranges = {name: _checked_values(name, ends, "ranges") for name, ends in ranges.items()}
        self.log = {one_of(name, "Each name in log", ranges) for name in several(() if log is None else log)}
        self.numeric = [name for name in ranges if isinstance(Scenario.declarations()[name], param.Number)]
        for name in self.numeric:
            ends = self.ranges[name]
            if len(ends) != 2 or None in ends or not ends[0] < ends[1]:
                raise WorkbenchError(f"{name} needs a range, as (low, high), not {ranges[name]!r}.")
        for name in self.log:
            if name not in self.numeric or self.ranges[name][0] <= 0:
                raise WorkbenchError(f"{name} is to be on a log scale, so it needs a range above zero.")

    def sobol(self, points: int, seed: int) -> np.ndarray:
        """Fill the unit cube, as [point, parameter]. More points from the same seed begin with these."""
        from scipy.stats import qmc  # slow to import

        sampler = qmc.Sobol(len(self.ranges), seed=np.random.default_rng(seed))
        return sampler.random_base2(math.ceil(math.log2(points)))[:points]

    def design(self, cube: np.ndarray) -> pd.DataFrame:
        """Turn points of the unit cube into a table of parameter values."""
        columns = {name: self._values_at(name, shares) for name, shares in zip(self.ranges, cube.T, strict=True)}
        return pd.DataFrame(columns).rename_axis("point")

    def _values_at(self, name: str, shares: np.ndarray) -> Any:
        if name not in self.numeric:
            choices = self.ranges[name]
            return [choices[int(share * len(choices))] for share in shares]
        low, high = self.ranges[name]
        is_whole = isinstance(low, int)
        top = high + 1 if is_whole else high  # so that the highest whole number has its share
        values = low * (top / low) ** shares if name in self.log else low + (top - low) * shares
        if is_whole:
            return np.floor(values).astype(np.int64).clip(low, high)
        # Rounded, so that the design is the same on any processor, and can be typed.
        return np.array([float(f"{value:.6g}") for value in values]).clip(low, high)


def space_filling(ranges: Mapping[str, Any], points: int, *, log: Collection[str] = (), seed: int = 0) -> pd.DataFrame:
    """Spread points evenly through ranges of parameters, as a design for `sweep`.

    The points are those of a scrambled Sobol sequence, so more points from the same seed begin with these.

    Parameters
    ----------
    ranges : dict
        By full name, ``(low, high)`` in its own unit for a parameter that is a number, and a list of choices for any
        other.
    points : int
        How many points to make, up to 100,000. A power of two fills the ranges most evenly.
    log : collection of str, default none
        The parameters to spread evenly in their logarithm. Their ranges must lie above zero.
    seed : int, default 0
        The seed of the scrambling.

    Returns
    -------
    pandas.DataFrame
        A row for each point, and a column for each parameter. Numbers are rounded to six digits.

    References
    ----------
    Sobol' (1967). On the distribution of points in a cube and the approximate evaluation of integrals. USSR
    Computational Mathematics and Mathematical Physics 7, 86–112.

    Examples
    --------
    >>> ranges = {"grass.usable_share": (0.02, 0.5), "landscape.edge": ["lost", "barrier"]}
    >>> design = wb.experiments.space_filling(ranges, 8, log=["grass.usable_share"])
    >>> design.shape
    (8, 2)
    >>> int((design["grass.usable_share"] < 0.1).sum())
    4
    """
    space = ParameterSpace(ranges, log)
    return space.design(space.sobol(whole_number(points, "points", 1, MAX_RUNS), seeded(seed)))


def points_of(design: Design | None) -> list[dict[str, Any]]:
    """List each point's values by name. A mapping is a grid, and no design is one point that changes nothing."""
    if design is None or isinstance(design, Mapping):
        design = grid(design or {})
    if not isinstance(design, pd.DataFrame) or not len(design) or design.columns.has_duplicates:
        raise WorkbenchError(
            'A design is values to combine, as in {"grass.maturing": [0.1, 0.25]}, '
            "or a DataFrame with a row for each point and one column for each parameter."
        )
    columns = {name: _checked_values(name, design[name].tolist(), "design") for name in design}
    return [{name: values[point] for name, values in columns.items()} for point in range(len(design))]
