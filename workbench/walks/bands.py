"""A band that holds a whole curve of mean squared displacement, and not only one step of it."""

import numpy as np
import pandas as pd

from workbench.utils.intervals import LEVEL, NORMAL, ratio
from workbench.walks.walk import Walk, mean_squared_displacement

DRAWS = 2000
MAX_STEPS, MAX_WALKERS = 200, 500  # from which the correlation between the steps' errors is measured


def _widening(walk: Walk) -> float:
    """Find how many times wider than each step's interval the band must be, by a multiplier bootstrap."""
    x, y = (axis[:MAX_WALKERS] for axis in walk.positions)
    # Errors change fastest in the first steps, so those are taken most closely.
    steps = np.unique(np.geomspace(1, x.shape[1] - 1, MAX_STEPS).round().astype(int))
    with np.errstate(over="ignore", invalid="ignore"):
        squares = x[:, steps] ** 2 + y[:, steps] ** 2
        errors = squares - squares.mean(axis=0)
        errors = np.nan_to_num(ratio(errors, np.linalg.norm(errors, axis=0)))
    bootstrapped = np.random.default_rng(0).standard_normal((DRAWS, len(errors))) @ errors
    return max(float(np.quantile(np.abs(bootstrapped).max(axis=1), LEVEL)) / NORMAL, 1)


def spread_with_band(walk: Walk, points: int | None = None) -> pd.DataFrame:
    """Compute the mean squared net displacement, with a band that holds the whole true curve 95% of the time.

    The same walkers make every step of the curve, so a sample that is low at one step is low at many. The true curve
    therefore leaves the steps' own 95% intervals in about half of all samples, and often for long.

    Parameters
    ----------
    walk : Walk
        A whole walk, as from `wb.walks.correlated`.
    points : int, optional
        The most rows to give. By default there is one for every step.

    Returns
    -------
    pandas.DataFrame
        The table of `mean_squared_displacement`, and the band from `curve_low` to `curve_high`, in m².
    """
    table = mean_squared_displacement(walk, points)
    widening = _widening(walk)
    for end in "low", "high":
        limit = table[f"msd_{end}"]
        table[f"curve_{end}"] = limit.mask(table["msd"] > 0, table["msd"] * (limit / table["msd"]) ** widening)
    return table
