"""Means across replicate runs, with Student's intervals."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from workbench.paths.bootstrap import LEVEL


def margin(sd: Any, runs: Any) -> Any:
    """Half the width of a mean's 95% interval. NaN with fewer than two runs."""
    return stdtrit(runs - 1, (1 + LEVEL) / 2) * sd / np.sqrt(runs)


def summarised(table: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """A row for each group and measure, in the table's order."""
    values = table.melt(by, measures, "measure", ignore_index=False).sort_index(kind="stable")
    groups = values.groupby([*by, "measure"], sort=False, dropna=False)["value"]
    found = groups.agg(mean="mean", median="median", sd="std", runs="count").reset_index()
    half = margin(found["sd"], found["runs"])
    found = found.assign(low=found["mean"] - half, high=found["mean"] + half)
    return found[[*by, "measure", "mean", "low", "high", "median", "sd", "runs"]]
