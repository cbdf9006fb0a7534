"""Twenty of the paper's results, and whether the median of our runs bears each out."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from workbench.experiments.paper_patterns import PAPER
from workbench.experiments.targets import PAPER_DAYS, as_target
from workbench.utils.errors import WorkbenchError, require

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
GAIN, BY_GENERATION = 0.9, 200
SMOOTHING = 11  # generations, so that one lucky season is not taken for a gain


def climb(fitness: pd.Series) -> pd.Series:
    """From mean fitness by generation: `final_fitness`, over the last tenth, and the generation that it is `learnt_by`.

    That is the first whose running mean has made 90% of the gain since generation 1. It is NaN if nothing was gained.
    """
    require(fitness, "fitness", pd.Series, 'fitness by generation, such as run.fitness["mean"]')
    first, final = fitness.iloc[0], fitness.tail(math.ceil(len(fitness) / 10)).mean()
    reached = fitness.rolling(SMOOTHING, center=True, min_periods=1).mean() >= first + GAIN * (final - first)
    learnt_by = reached.idxmax() if final > first and reached.any() else math.nan
    return pd.Series({"final_fitness": final, "learnt_by": learnt_by})


def _digits(value: float) -> str:
    if math.isnan(value):
        return "–"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _range(low: float, high: float, strict: bool) -> str:
    if high == math.inf:
        return f"over {_digits(low)}" if strict else f"{_digits(low)} or more"
    return f"up to {_digits(high)}" if low <= 0 else f"{_digits(low)} to {_digits(high)}"


def _ours(samples: list[pd.Series]) -> dict[str, str]:
    quartiles = [sample.quantile([0.25, 0.75]) for sample in samples if sample.count() > 1]
    spreads = [" to ".join(map(_digits, pair)) for pair in quartiles] if len(quartiles) == len(samples) else "–"
    return {"median": "; ".join(_digits(sample.median()) for sample in samples), "quartiles": "; ".join(spreads)}


def _landscape_rows(landscape: str, runs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    limits = as_target(landscape, PAPER_DAYS).table
    for result, patterns in ROWS.items():
        paper = PAPER[landscape][patterns[0]]
        least, most = paper if isinstance(paper, tuple) else limits.loc[patterns[0], ["least", "most"]]
        medians, strict = runs[patterns].median(), most == math.inf and patterns != ["msd_growth"]
        holds = medians > least if strict else medians.between(least, most)
        wanted = ("each " if len(patterns) > 1 else "") + _range(least, most, strict)
        stated = "both" if len(patterns) > 1 else wanted if isinstance(paper, tuple) else f"{paper:g}"
        yield (
            {"landscape": landscape, "result": result, "paper": stated, "holds_when": wanted}
            | _ours([runs[pattern] for pattern in patterns])
            | {"holds": bool(holds.all())}
        )


def _across_landscapes(runs: dict[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    fitness, learnt = ([runs[landscape][name] for landscape in LANDSCAPES] for name in ("final_fitness", "learnt_by"))
    homogeneous, patchy, foothills = (sample.median() for sample in fitness)
    yield (
        {"landscape": ACROSS, "result": "final fitness (kg)", "paper": "homogeneous highest", "holds_when": "the same"}
        | _ours(fitness)
        | {"holds": bool(homogeneous > patchy and homogeneous > foothills)}
    )
    homogeneous, patchy, foothills = (sample.median() for sample in learnt)
    wanted = f"patchy last, others by {BY_GENERATION}"
    yield (
        {"landscape": ACROSS, "result": "generations to 90% of gain", "paper": "200; 500; 200", "holds_when": wanted}
        | _ours(learnt)
        | {"holds": all(other <= BY_GENERATION and other < patchy for other in (homogeneous, foothills))}
    )


def scorecard(runs: pd.DataFrame) -> pd.DataFrame:
    """Rows 1 to 20, from a table like `Study.runs`. A row that the runs give no value for does not hold.

    Values are text, as some rows have several. `fitted` marks the rows that rest on the synthetic foothills map.
    """
    if not isinstance(runs, pd.DataFrame) or "landscape" not in runs:
        raise WorkbenchError("A scorecard is made from a table like study.runs.")
    each = {landscape: runs[runs["landscape"] == landscape] for landscape in LANDSCAPES}
    rows = [row for landscape in LANDSCAPES for row in _landscape_rows(landscape, each[landscape])]
    table = pd.DataFrame([*rows, *_across_landscapes(each)], pd.RangeIndex(1, len(rows) + 3, name="row"))
    return table.assign(fitted=table["landscape"].isin([FITTED, ACROSS]))


def readable(card: pd.DataFrame) -> pd.DataFrame:
    verdict = card["holds"].map({True: "holds", False: "FAILS"}) + card["fitted"].map({True: " (fitted)", False: ""})
    shown = card.drop(columns=["holds", "fitted"]).assign(verdict=verdict)
    return shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
