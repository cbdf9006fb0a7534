"""How often 95% intervals hold the truth: the tables in docs/intervals.md. It takes about half an hour.

uv run python -m tests.benchmarks.intervals
"""

import numpy as np
import pandas as pd
from support.populations import KINDS, Population, daily_moves

from workbench import walks
from workbench.walks.search_race import mean_finds

SEED = 9000  # the methods were tuned on seeds below 1,000
ANIMALS, SAMPLES = (3, 5, 8, 30), 1000
FEWEST_GIVEN = 100  # intervals, to state how often they hold


def summary(trials):
    """Of one population and number of animals, by quantity."""
    given = trials.dropna().assign(width=trials["high"] - trials["low"], error=trials["value"] - trials["truth"])
    rows = given.groupby(["quantity", "row"])
    scatter = rows["error"].quantile(0.975) - rows["error"].quantile(0.025)
    enough = rows.size() >= FEWEST_GIVEN
    table = {
        "held": 100 * given.groupby("quantity")["held"].mean().where(given.groupby("quantity").size() >= FEWEST_GIVEN),
        "worst row": 100 * rows["held"].mean()[enough].groupby("quantity").min(),
        "given": 100 * trials["held"].notna().groupby(trials["quantity"]).mean(),
        "width": (rows["width"].median() / scatter)[enough].groupby("quantity").median(),
    }
    return pd.DataFrame(table)


def of_tracks():
    tables = {}
    for number, kind in enumerate(KINDS):
        rng = np.random.default_rng(SEED + number)
        population = Population(daily_moves(kind, 10_000, rng))
        for animals in ANIMALS:
            tables[kind, animals] = summary(population.trials(animals, SAMPLES, rng))
    return pd.concat(tables, names=["population", "animals"])


def of_walks():
    """The band against theory, over all of 100 steps."""
    held = {}
    for name in "brownian", "correlated", "biased", "biased_correlated", "composite", "truncated_levy":
        for walkers in ANIMALS:
            simulated = (walks.WALKS[name](walkers, 100, seed=SEED + seed) for seed in range(SAMPLES))
            rows = pd.concat(walks.mean_squared_displacement(walk).loc[2:] for walk in simulated).dropna()
            held[name, walkers] = 100 * rows["theory"].between(rows["msd_low"], rows["msd_high"]).mean()
    return pd.Series(held).unstack()


def of_searches():
    """Against the mean of 5,000 searches."""
    rng, held = np.random.default_rng(SEED), {}
    for prey in walks.patchy_prey(seed=SEED), walks.uniform_prey(seed=SEED):
        for duration in 200, 1000, 10_000:
            race = walks.search(prey, replicates=5000, duration=duration, seed=SEED)
            for searcher, found in race.replicates["found"].groupby("searcher"):
                for replicates in ANIMALS:
                    _, low, high = mean_finds(rng.choice(found, (SAMPLES, replicates)), race.straight * duration)
                    hits = (low <= found.mean()) & (found.mean() <= high)
                    held[prey.name, duration, searcher, replicates] = 100 * hits.mean()
    return pd.Series(held).unstack()


if __name__ == "__main__":
    table = of_tracks()
    print(table.round(1).to_string())
    by_quantity = table.groupby(["quantity", "animals"])
    print("Held, in the worst population", by_quantity["held"].min().unstack().round(1), sep="\n")
    print("Held, in the mean", by_quantity["held"].mean().unstack().round(1), sep="\n")
    print("Width over the estimates' own scatter", by_quantity["width"].median().unstack().round(1), sep="\n")
    print("Walks", of_walks().round(1), sep="\n")
    print("Searches", of_searches().agg(["min", "mean"]).round(1), sep="\n")
