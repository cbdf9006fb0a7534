"""What a sense is worth: the same season, lived without it.

A blinded input is held at its mean, not at zero. The networks have no biases, so any steady input serves as one, and
zero would take away that as well as what the sense tells.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from workbench.engine.season import Season
from workbench.engine.senses import SENSES
from workbench.runs.generation import HISTORY, Generation
from workbench.runs.inspection import NETWORKS
from workbench.runs.world import most_bouts_a_day
from workbench.scenario import Scenario
from workbench.utils.errors import one_of
from workbench.utils.intervals import margin

Blindfold = dict[str, np.ndarray]  # by network, a value for each input
BLINDABLE = {"risk": "risk.*", "far vision": r".*_[39]", "position": "x|y", "date": "date"}  # the inputs' names
MAX_BOUTS_A_DAY = 50_000  # that the means are taken over


def mean_senses(season: Season, scenario: Scenario) -> Blindfold:
    """Simulate a season that has just been released, and return the mean of each network's inputs."""
    everyone = np.arange(scenario.evolution.elk)
    totals = {name: np.zeros(len(SENSES[name])) for name in ("switch", "forage", "explore")}
    counts = dict.fromkeys(totals, 0)
    season.watch(everyone, min(MAX_BOUTS_A_DAY, len(everyone) * most_bouts_a_day(scenario)), activations=True)
    for day in range(scenario.season.days):
        season.pasture.today["bouts"] = 0
        season.live(day + 1)
        behaviour = season.bouts()["behaviour"]
        for name, total in totals.items():
            was_used = np.isin(behaviour, NETWORKS[name][0])
            total += was_used.astype(np.float32) @ season.log.activations[f"{name}_senses"][: len(was_used)]
            counts[name] += was_used.sum()
    return {name: total / max(counts[name], 1) for name, total in totals.items()}


def blindfold(sense: str, means: Blindfold, already: Blindfold | None) -> Blindfold:
    """Return the values at which one sense's inputs are held, on top of any that are held `already`."""
    one_of(sense, "sense", BLINDABLE)
    is_held = {
        name: [bool(re.fullmatch(BLINDABLE[sense], input_name)) for input_name in SENSES[name]] for name in means
    }
    return {name: np.where(is_held[name], mean, already[name] if already else np.nan) for name, mean in means.items()}


def worth(sighted: Generation, blinded: Mapping[str, Generation]) -> pd.DataFrame:
    """Tabulate the fitness lost without each sense. Each elk is compared with itself, from the same release point."""
    seasons = {"none": sighted, **blinded}
    history = np.array([season.history_row() for season in seasons.values()], HISTORY)
    table = pd.DataFrame(history, pd.Index(seasons, name="blind to"))
    fitness = sighted.outcome["fitness"]
    lost = pd.DataFrame({name: fitness - season.outcome["fitness"] for name, season in blinded.items()})
    half = margin(lost.std(), len(lost))
    table = table.assign(worth=lost.mean(), worth_low=lost.mean() - half, worth_high=lost.mean() + half)
    return table[["mean", "worth", "worth_low", "worth_high", "survivors", "starved", "left_map", "predation"]]
