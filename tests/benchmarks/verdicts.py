"""How often verdicts are wrong: the tables in docs/modes.md, encounters.md and walks.md.

uv run python -m tests.benchmarks.verdicts [large_scale | companions | shifts | move_lengths]
"""

import itertools
import sys

import numpy as np
import pandas as pd
from support import pairs
from support.collared_walks import by_collar, verdict
from support.lifestyles import RIGHT, lifestyle
from support.ranging import hourly, residents

from workbench import paths, spaceuse, walks

SEED = 9000  # the rules were tuned on seeds below 1,000


def large_scale():
    """Percentages of 200 animals of each kind."""
    rows = {}
    for number, (kind, patches) in enumerate(itertools.product(RIGHT, (True, False))):
        tracks = lifestyle(kind, 200, SEED + number, patches)
        found = paths.large_scale_movement(tracks, paths.phases(tracks))["movement"]
        right, none = found == RIGHT[kind], found.isin(["too few patches", "unclear"])
        rows[kind, patches] = {"right": right.mean(), "no verdict": none.mean(), "wrong": (~right & ~none).mean()}
    return (100 * pd.DataFrame(rows).T).rename_axis(["animal", "patches"]).round(1)


def companions():
    """Time within 100 m: the mean of 20 pairs of each kind, and its standard deviation."""
    rng, rows = np.random.default_rng(SEED), []
    for kind, _ in itertools.product(pairs.KINDS, range(20)):
        pair = pairs.true_pair(kind, rng)
        row = {"pair": kind, "truth": (np.abs(pair[0] - pair[1]) <= 100).mean()}
        for schedule in pairs.SCHEDULES:
            row[schedule] = spaceuse.time_within(pairs.collared(pair, schedule, rng, 10), 100, gps_error=10).iloc[0]
        rows.append(row)
    return pd.DataFrame(rows).groupby("pair", sort=False).agg(["mean", "std"]).round(3)


def shifts():
    """The percentage of 300 herds of six independent animals in which any pair is given a verdict."""
    hours = np.arange(24 * 90)
    shared = {
        "a range": 0 * hours,
        "a daily commute": 1500 * np.sin(hours * np.pi / 12),
        "a migration": 8000 * (hours > 1000),
        "a range that drifts 25 m a day": 0.74 * hours,
        "a range that drifts 100 m a day": 2.95 * hours,
    }
    rows = {}
    for (name, course), window in itertools.product(shared.items(), (3, 11)):
        herds = (hourly(residents(6, len(hours), SEED + seed) + course) for seed in range(300))
        found = [(spaceuse.shift_test(herd, 150, window=window)["verdict"] != "no evidence").any() for herd in herds]
        rows[name, window] = 100 * np.mean(found)
    return pd.Series(rows).unstack().round(1)


def move_lengths():
    """Percentages of 100 walks of each kind with each collar, of 500 or 3,000 moves."""
    rng, rows = np.random.default_rng(SEED), []
    kinds = {
        "levy": lambda: {"mu": rng.uniform(1.8, 3)},
        "truncated_levy": lambda: {"mu": rng.uniform(1.5, 2.5)},
        "composite": lambda: {"ratio": rng.uniform(5, 30), "p_inter": rng.uniform(0.03, 0.3)},
    }
    for (name, settings), noisy, _ in itertools.product(kinds.items(), (False, True), range(100)):
        seed, every = SEED + len(rows), int(rng.choice([5, 20, 60]))
        walk = walks.WALKS[name](1, int(rng.choice([500, 3000])), seed=seed, **settings())
        error = every * (rng.uniform(0.1, 1) if noisy else rng.uniform(0, 0.05))
        rows.append((name, "large error" if noisy else "small error", verdict(by_collar(walk, every, error, seed))))
    table = pd.DataFrame(rows, columns=["walk", "collar", "verdict"])
    return pd.crosstab([table["walk"], table["collar"]], table["verdict"])


if __name__ == "__main__":
    for measure in large_scale, companions, shifts, move_lengths:
        if measure.__name__ in sys.argv or len(sys.argv) == 1:
            print(measure.__doc__, measure().to_string(), sep="\n", flush=True)
