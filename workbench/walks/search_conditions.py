"""Is scale-free search usually poor beside cue-driven search? The race, run under each of the lecture's conditions."""

import dataclasses
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from workbench.utils.errors import seeded, whole_number
from workbench.utils.intervals import FEWEST
from workbench.utils.units import Duration
from workbench.walks.prey import patchy_prey, uniform_prey
from workbench.walks.search_race import MAX_REPLICATES, Searcher, search

DETECTION = {"certain": (1, None), "p = 0.1, scan cost 1": (0.1, 1), "p = 0.1, scan cost 10": (0.1, 10)}
SCALE_FREE = [Searcher(kind, mu=mu) for kind in ("levy", "truncated_levy") for mu in (1.1, 1.5, 2, 2.5, 3)]
CUE_DRIVEN = [Searcher("cue_driven", step_length=step, giving_up=far) for step in (2, 5, 10) for far in (20, 50, 150)]


def _entrants(searchers: Iterable[Searcher], may_scan: bool) -> dict[str, Searcher]:
    named = {}
    for one, scans in itertools.product(searchers, (False, True) if may_scan else (False,)):
        tuning = (
            f"{one.step_length:g} m, gives up at {one.giving_up:g} m" if one.kind == "cue_driven" else f"mu {one.mu:g}"
        )
        named[f"{one.kind}, {tuning}{', scans' * scans}"] = dataclasses.replace(one, scans=scans)
    return named


def _contest(seeds: list[int], replicates: int, **setting: Any) -> dict[str, Any]:
    """Each side's best in the heats runs again, so that luck in being chosen does not flatter it."""
    finalists = {}
    for side in CUE_DRIVEN, SCALE_FREE:
        entrants = _entrants(side, setting["scan_cost"] is not None)
        heats = search(searchers=entrants, replicates=max(replicates // 4, 1), seed=seeds[0], **setting)
        best = heats.efficiency["efficiency"].idxmax()
        finalists[best] = entrants[best]
    final = search(searchers=finalists, replicates=replicates, seed=seeds[1], **setting)
    (cued, cued_low, cued_high), (free, free_low, free_high) = final.efficiency.to_numpy()
    cued_name, free_name = finalists
    with np.errstate(divide="ignore", invalid="ignore"):
        # The two are independent, so on a log scale their margins add as squares.
        ratio = cued / free
        low = ratio / np.exp(np.hypot(np.log(cued / cued_low), np.log(free_high / free)))
        high = ratio * np.exp(np.hypot(np.log(cued_high / cued), np.log(free / free_low)))
    return {
        "better": "cue-driven" if low > 1 else "scale-free" if high < 1 else "neither",
        **{"ratio": ratio, "ratio_low": low, "ratio_high": high, "cue_driven": cued, "scale_free": free},
        **{"best_cue_driven": cued_name, "best_scale_free": free_name},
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
    """By prey, supply and detection: the best cue-driven efficiency over the best scale-free one, with its interval."""
    seed, replicates = seeded(seed), whole_number(replicates, "replicates", FEWEST, MAX_REPLICATES)
    rng, rows = np.random.default_rng(seed), {}
    fields = {
        "patchy": patchy_prey(density=density, patch_items=patch_items, patch_radius=patch_radius, seed=seed),
        "uniform": uniform_prey(density=density, seed=seed),
    }
    supplies = {"depleted": None, "renewing": renewal}
    for prey, supply, senses in itertools.product(fields, supplies, DETECTION):
        setting = dict(zip(("detection", "scan_cost"), DETECTION[senses], strict=True))
        seeds = rng.integers(2**63, size=2).tolist()
        rows[prey, supply, senses] = _contest(
            seeds, replicates, prey=fields[prey], renewal=supplies[supply], duration=duration, **setting
        )
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["prey", "supply", "detection"]).sort_index()
    table.attrs["seed"] = seed
    return table
