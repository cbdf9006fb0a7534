"""The diffusion coefficient of bridges, from how far each fix lies off the line between its neighbours."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.spaceuse.animals import Animal, animals, weighted_quantile
from workbench.tracks import Tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, metres

Diffusion: TypeAlias = float | Mapping[Any, float] | pd.Series | None
JITTER = 30  # m, more than most steps between the fixes of a collar that lies still
MIN_TRIPLETS = 5  # triplets for an estimate that a bridge is built on


def _triplet_estimates(animal: Animal, gps_error: float = 0) -> np.ndarray:
    """Estimate D at each fix with two neighbours. It is NaN unless both steps are bridged and take time."""
    active = np.where(animal.bridged, animal.active, 0)
    first, second = active[:-1], active[1:]
    first = np.where((first > 0) & (second > 0), first, np.nan)
    share, xy = first / (first + second), animal.xy
    squared_offset = ((xy[:, 1:-1] - xy[:, :-2] - share * (xy[:, 2:] - xy[:, :-2])) ** 2).sum(axis=0)
    return (squared_offset - 2 * gps_error**2 * (1 + share**2 + (1 - share) ** 2)) / (4 * share * second)


def _is_steady(animal: Animal, min_step: float) -> np.ndarray:
    """Mark triplets that could be one biased walk: two real moves, within a factor of two in length and time."""

    def alike(values: np.ndarray) -> np.ndarray:
        return (values[:-1] < 2 * values[1:]) & (values[1:] < 2 * values[:-1])

    moves = animal.lengths > min_step
    if animal.activity is not None:
        moves &= ~np.isnan(animal.activity)
    return moves[:-1] & moves[1:] & alike(animal.lengths) & alike(animal.active)


def pause_length(animal: Animal, min_step: float | None) -> float:
    """Give `min_step` in metres: by default a quarter of the median step, or enough to leave out GPS jitter."""
    if min_step is not None:
        return metres(min_step, "min_step", zero=True)
    time = animal.lags * animal.bridged
    usual, travelling = (weighted_quantile(animal.lengths, 0.5, weights) for weights in (time, time * animal.lengths))
    return float(f"{max(usual / 4, min(travelling / 4, JITTER)):.2g}")


def diffusion(
    tracks: Tracks, max_gap: Duration | None = None, min_step: float | None = None, activity: str | bool | None = None
) -> pd.Series:
    """Estimate each animal's diffusion coefficient D, in m²/s, for biased random bridges.

    D measures how far each fix lies off the line between its two neighbours. Three fixes in a row are used if
    their two steps are within a factor of two, both in length and in time. This corresponds to `BRB.D` in R's
    adehabitatHR.

    Parameters
    ----------
    tracks : Tracks
        The animals' fixes, from `wb.read_tracks`, a run or a walk.
    max_gap : float, str or timedelta, optional
        The three fixes must span less than this, in seconds or as text such as "3h". The default is that of
        `bridge_density`.
    min_step : float, optional
        Both steps must be longer than this, in metres. The default is that of `bridge_density`.
    activity : str or bool, optional
        The column that holds the active share, from 0 to 1, of the step that leaves each fix. Resting time then
        does not count. By default a column named "activity" is used if there is one. True insists on that
        column, and False uses none.

    Returns
    -------
    pandas.Series
        D in m²/s, by id. It is NaN for an animal with no three fixes that qualify.

    References
    ----------
    Benhamou (2011). Dynamic approach to space and habitat use based on biased random bridges. PLoS ONE 6,
    e14592.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> coefficients = wb.spaceuse.diffusion(herd, max_gap="3h", min_step=50)
    >>> bool((coefficients > 0).all())
    True
    """
    coefficients = {}
    for with_bursts in animals(tracks, max_gap, activity):
        animal = with_bursts.without_bursts()
        brief = animal.lags[:-1] + animal.lags[1:] < animal.max_gap
        used = brief & _is_steady(animal, pause_length(animal, min_step))
        coefficients[animal.id] = pd.Series(_triplet_estimates(animal)[used]).mean()
    return pd.Series(coefficients, name="diffusion").rename_axis("id")


def _given_diffusion(animal: Animal, given: Diffusion) -> float:
    """Check the D that the user gave for this animal. It is NaN if there is none."""
    if isinstance(given, Mapping | pd.Series):
        if animal.id not in given:
            raise WorkbenchError(f"diffusion has no value for animal {animal.id!r}.")
        given = given[animal.id]
        if pd.isna(given):
            return np.nan
    elif given is None:
        return np.nan
    if isinstance(given, bool) or not isinstance(given, Real) or not 0 <= float(given) < 1e9:
        raise WorkbenchError(f"diffusion must be a number of m²/s, or one for each animal, not {given!r}.")
    return float(given)


def diffusion_of(
    animal: Animal, given: Diffusion, min_step: float | None, by_time: bool = True, gps_error: float = 0
) -> tuple[float, list[str]]:
    """Give the D to build an animal's bridges with, in m²/s, and any notes on it.

    Unless `given`, it is estimated from steady moves, or from all moves if `min_step` is None.
    """
    value = _given_diffusion(animal, given)
    if not np.isnan(value):
        return value, []
    animal = animal.without_bursts() if by_time else animal
    estimates = _triplet_estimates(animal, gps_error)
    used = ~np.isnan(estimates)
    if min_step is not None:
        used &= _is_steady(animal, min_step)
    if used.sum() >= MIN_TRIPLETS:
        weights = np.minimum(animal.active[:-1], animal.active[1:])[used] if by_time else None
        return max(float(np.average(estimates[used], weights=weights)), 0), []
    time = animal.active[animal.bridged].sum()
    rough = (animal.lengths[animal.bridged] ** 2).sum() / (4 * time) if time else 0.0
    return rough, ["too few steady moves, so D is a rough one from step lengths"]
