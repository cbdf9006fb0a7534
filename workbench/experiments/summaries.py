"""Means across replicate runs, with Student's intervals."""

import pandas as pd

from workbench.utils.intervals import margin


def summarise(table: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """Summarise each measure in each group of runs, in the table's order, with the columns of `Experiment.summary`."""
    values = table.melt(by, measures, "measure", ignore_index=False).sort_index(kind="stable")
    groups = values.groupby([*by, "measure"], sort=False, dropna=False)["value"]
    summary = groups.agg(mean="mean", median="median", sd="std", runs="count").reset_index()
    half_width = margin(summary["sd"], summary["runs"])
    summary = summary.assign(low=summary["mean"] - half_width, high=summary["mean"] + half_width)
    return summary[[*by, "measure", "mean", "low", "high", "median", "sd", "runs"]]
