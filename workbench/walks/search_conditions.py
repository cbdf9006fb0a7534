"""Comparing cue-driven with scale-free search, under each condition in Benhamou's 2016 lecture."""

import dataclasses
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from workbench.utils.errors import seeded, whole_number
from workbench.utils.intervals import FEWEST
from workbench.utils.units import Duration, seconds
from workbench.walks.prey import patchy_prey, uniform_prey
from workbench.walks.search_race import MAX_REPLICATES, Searcher, search

DETECTION = {"certain": (1, None), "p = 0.1, scan cost 1": (0.1, 1), "p = 0.1, scan cost 10": (0.1, 10)}
SCALE_FREE = [Searcher(kind, mu=mu) for kind in ("levy", "truncated_levy") for mu in (1.1, 1.5, 2, 2.5, 3)]
CUE_DRIVEN = [Searcher("cue_driven", step_length=step, giving_up=far) for step in (2, 5, 10) for far in (20, 50, 150)]


def _candidates(searchers: Iterable[Searcher], may_scan: bool) -> dict[str, Searcher]:
    """Name each searcher by its tuning, and add a copy that scans if it may. The names seed their random numbers."""
    candidates = {}
    for searcher in searchers:
        if searcher.kind == "cue_driven":
            name = f"{searcher.kind}, {searcher.step_length:g} m, gives up at {searcher.giving_up:g} m"
        else:
            name = f"{searcher.kind}, mu {searcher.mu:g}"
        candidates[name] = dataclasses.replace(searcher, scans=False)
        if may_scan:
            candidates[f"{name}, scans"] = dataclasses.replace(searcher, scans=True)
    return candidates


def _compare_best(seeds: list[int], replicates: int, **conditions: Any) -> dict[str, Any]:
    """Find each family's best searcher, and race the two afresh, so that luck in being chosen does not flatter them."""
    finalists = {}
    for family in CUE_DRIVEN, SCALE_FREE:
        candidates = _candidates(family, conditions["scan_cost"] is not None)
        trial = search(searchers=candidates, replicates=max(replicates // 4, 1), seed=seeds[0], **conditions)
        best = trial.efficiency["efficiency"].idxmax()
        finalists[best] = candidates[best]
    final = search(searchers=finalists, replicates=replicates, seed=seeds[1], **conditions)
    (cued, cued_low, cued_high), (free, free_low, free_high) = final.efficiency.to_numpy()
    cued_name, free_name = finalists
    with np.errstate(divide="ignore", invalid="ignore"):
        # The two are independent, so on a log scale their margins add as squares.
        ratio = cued / free
        low = ratio / np.exp(np.hypot(np.log(cued / cued_low), np.log(free_high / free)))
        high = ratio * np.exp(np.hypot(np.log(cued_high / cued), np.log(free / free_low)))
    if low > 1:
        better = "cue-driven"
    elif high < 1:
        better = "scale-free"
    else:
        better = "neither"
    return {
        "better": better,
        "ratio": ratio,
        "ratio_low": low,
        "ratio_high": high,
        "cue_driven": cued,
        "scale_free": free,
        "best_cue_driven": cued_name,
        "best_scale_free": free_name,
    }


def cue_driven_advantage(
    *,
    density: float = 0.005,
    patch_items: int = 50,
    patch_radius: float = 10,
    renewal: Duration = 100,
    replicates: int = 200,
    duration: Duration = 10_000,
    seed: int | None = None,
) -> pd.DataFrame:
    """Compare the best cue-driven searcher with the best scale-free one, under twelve conditions.

    The prey is patchy or uniform, and depleted or renewing. Detection is certain, or has a probability of 0.1 with
    scans that take 1 s or 10 s. Each family is tuned for each condition, and its best searcher then races afresh.

    Parameters
    ----------
    density : float, default 0.005
        The items per m², over the whole plane.
    patch_items : int, default 50
        The number of items in a patch.
    patch_radius : float, default 10
        The radius of a patch, in metres.
    renewal : duration, default 100
        The seconds after which renewing prey is back.
    replicates : int, default 200
        The number of searches by each finalist. Tuning takes a quarter as many for each candidate.
    duration : duration, default 10000
        The time that each search lasts, in seconds or as text such as ``"3h"``.
    seed : int, optional
        The seed of the random numbers. By default a new one is drawn, and kept in the result's `attrs`.

    Returns
    -------
    pandas.DataFrame
        By `prey`, `supply` and `detection`: the two efficiencies `cue_driven` and `scale_free` (items a second), the
        `ratio` of the first to the second, and its 95% interval from `ratio_low` to `ratio_high`. `better` is
        "cue-driven", "scale-free" or "neither", by that interval. `best_cue_driven` and `best_scale_free` name the two
        searchers.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> table = wb.walks.cue_driven_advantage(replicates=4, duration=200, seed=1)
    >>> len(table)
    12
    """
    seed = seeded(seed)
    replicates = whole_number(replicates, "replicates", FEWEST, MAX_REPLICATES)
    rng = np.random.default_rng(seed)
    rows = {}
    fields = {
        "patchy": patchy_prey(density=density, patch_items=patch_items, patch_radius=patch_radius, seed=seed),
        "uniform": uniform_prey(density=density, seed=seed),
    }
    supplies = {"depleted": None, "renewing": seconds(renewal, "renewal")}
    for prey, supply, label in itertools.product(fields, supplies, DETECTION):
        detection, scan_cost = DETECTION[label]
        seeds = rng.integers(2**63, size=2).tolist()
        rows[prey, supply, label] = _compare_best(
            seeds,
            replicates,
            prey=fields[prey],
            renewal=supplies[supply],
            duration=duration,
            detection=detection,
            scan_cost=scan_cost,
        )
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["prey", "supply", "detection"]).sort_index()
    table.attrs["seed"] = seed
    return table
