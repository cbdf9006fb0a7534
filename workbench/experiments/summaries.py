"""Means across replicate runs, with Student's intervals."""

import pandas as pd

from workbench.utils.intervals import margin


def summarised(table: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """A row for each group and measure, in the table's order."""
    values = table.melt(by, measures, "measure", ignore_index=False).sort_index(kind="stable")
    groups = values.groupby([*by, "measure"], sort=False, dropna=False)["value"]
    found = groups.agg(mean="mean", median="median", sd="std", runs="count").reset_index()
    half = margin(found["sd"], found["runs"])
    found = found.assign(low=found["mean"] - half, high=found["mean"] + half)
    return found[[*by, "measure", "mean", "low", "high", "median", "sd", "runs"]]
