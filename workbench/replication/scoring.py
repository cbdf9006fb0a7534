"""Twenty of the paper's results, and whether the median of our runs bears each out."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench.experiments.paper_patterns import PAPER
from workbench.experiments.targets import PAPER_DAYS, as_target

LANDSCAPES = tuple(PAPER)
FITTED = "foothills"  # its map is ours, and was shaped to meet these rows
ACROSS = "all three"
# For each of a landscape's rows, the patterns that must all be in range.
ROWS = {
    "daily displacement (m)": ["displacement_mean"],
    "its CV": ["displacement_cv"],
    "returns": ["returns"],
    "Weibull shape": ["weibull_shape"],
    "MSD growth": ["msd_growth"],
    "turns forward; back": ["turns_forward", "turns_back"],
}
SHARE_OF_GAIN = 0.9  # by which elk have learnt
BY_GENERATION = 200  # by which they have done so in the paper, except among patches
SMOOTHING = 11  # generations, so that one lucky season is not taken for a gain


def fitness_gain(fitness: pd.Series) -> pd.Series:
    """Measure how high mean fitness rose, and how soon.

    Parameters
    ----------
    fitness : pandas.Series
        Mean fitness in kg, by generation.

    Returns
    -------
    pandas.Series
        `final_fitness` is the mean over the last tenth of the generations. `learnt_by` is the first generation whose
        running mean has made 90% of the gain since generation 1, or NaN if nothing was gained.
    """
    first = fitness.iloc[0]
    final = fitness.tail(math.ceil(len(fitness) / 10)).mean()
    running_mean = fitness.rolling(SMOOTHING, center=True, min_periods=1).mean()
    reached = running_mean >= first + SHARE_OF_GAIN * (final - first)
    learnt_by = reached.idxmax() if final > first and reached.any() else math.nan
    return pd.Series({"final_fitness": final, "learnt_by": learnt_by})


def _format_number(value: float) -> str:
    if math.isnan(value):
        return "–"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _format_range(low: float, high: float, strict: bool) -> str:
    if high == math.inf:
        return f"over {_format_number(low)}" if strict else f"{_format_number(low)} or more"
    if low <= 0:
        return f"up to {_format_number(high)}"
    return f"{_format_number(low)} to {_format_number(high)}"


def _median_and_quartiles(samples: list[pd.Series]) -> dict[str, str]:
    medians = "; ".join(_format_number(sample.median()) for sample in samples)
    if any(sample.count() < 2 for sample in samples):
        return {"median": medians, "quartiles": "–"}
    quartiles = [" to ".join(map(_format_number, sample.quantile([0.25, 0.75]))) for sample in samples]
    return {"median": medians, "quartiles": "; ".join(quartiles)}


def _landscape_rows(landscape: str, runs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    limits = as_target(landscape, PAPER_DAYS).table
    for result, patterns in ROWS.items():
        paper = PAPER[landscape][patterns[0]]
        least, most = paper if isinstance(paper, tuple) else limits.loc[patterns[0], ["least", "most"]]
        medians = runs[patterns].median()
        strict = most == math.inf and patterns != ["msd_growth"]
        holds = medians > least if strict else medians.between(least, most)
        holds_when = _format_range(least, most, strict)
        if len(patterns) > 1:
            stated = "both"
            holds_when = f"each {holds_when}"
        elif isinstance(paper, tuple):
            stated = holds_when
        else:
            stated = f"{paper:g}"
        yield {
            "landscape": landscape,
            "result": result,
            "paper": stated,
            "holds_when": holds_when,
            **_median_and_quartiles([runs[pattern] for pattern in patterns]),
            "holds": bool(holds.all()),
        }


def _rows_across_landscapes(runs: dict[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    fitness = [runs[landscape]["final_fitness"] for landscape in LANDSCAPES]
    homogeneous, patchy, foothills = (sample.median() for sample in fitness)
    yield {
        "landscape": ACROSS,
        "result": "final fitness (kg)",
        "paper": "homogeneous highest",
        "holds_when": "the same",
        **_median_and_quartiles(fitness),
        "holds": bool(homogeneous > patchy and homogeneous > foothills),
    }
    learnt_by = [runs[landscape]["learnt_by"] for landscape in LANDSCAPES]
    homogeneous, patchy, foothills = (sample.median() for sample in learnt_by)
    yield {
        "landscape": ACROSS,
        "result": "generations to 90% of gain",
        "paper": "200; 500; 200",
        "holds_when": f"patchy last, others by {BY_GENERATION}",
        **_median_and_quartiles(learnt_by),
        "holds": all(other <= BY_GENERATION and other < patchy for other in (homogeneous, foothills)),
    }


def scorecard(runs: pd.DataFrame) -> pd.DataFrame:
    """Make `Study.scorecard` from a table like `Study.runs`. A row that the runs give no value for does not hold."""
    by_landscape = {landscape: runs[runs["landscape"] == landscape] for landscape in LANDSCAPES}
    rows = [row for landscape in LANDSCAPES for row in _landscape_rows(landscape, by_landscape[landscape])]
    rows += _rows_across_landscapes(by_landscape)
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="row"))
    return table.assign(fitted=table["landscape"].isin([FITTED, ACROSS]))


def readable(card: pd.DataFrame) -> pd.DataFrame:
    """Return a scorecard for display, with each verdict in words and plain headings."""
    verdict = card["holds"].map({True: "holds", False: "FAILS"}) + card["fitted"].map({True: " (fitted)", False: ""})
    shown = card.drop(columns=["holds", "fitted"]).assign(verdict=verdict)
    return shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
