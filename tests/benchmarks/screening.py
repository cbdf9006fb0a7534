"""How well screening finds planted faults, and keeps real fixes. It prints the tables in docs/screening.md.

uv run python -m tests.benchmarks.screening [FIRST SEED] [REPEATS]
"""

import sys

import pandas as pd
from support import planting

MEASURES = ["mean_step", "sinuosity", "diffusion", "area"]


def scores(trials):
    """The cells of one row of a table."""
    return [
        f"{len(trials):,}",
        "–" if trials["found"].isna().all() else f"{trials['found'].mean():.1%}",
        f"{trials['lost'].sum() / trials['real'].sum():.3%}",
        f"{trials[MEASURES].all(axis=1).mean():.1%}",
    ]


if __name__ == "__main__":
    first_seed, repeats = map(int, sys.argv[1:] or (1_000_000, 10))
    trials: pd.DataFrame = planting.trials(first_seed, repeats)
    for column in "fault", "life", "schedule":
        print(f"\n| {column} | Collars | Faults found | Real fixes lost | All four within 5% |\n" + "| --- " * 5 + "|")
        for name, group in [*trials.groupby(column, sort=False), ("all", trials)]:
            print("|", " | ".join([name, *scores(group)]), "|")
    print("\nWithin 5%:", trials[MEASURES].mean().round(4).to_dict())
    missed = trials[trials["found"] == 0]
    print(f"Of {len(missed)} faults that were missed, {(missed['doubts'] > 0).sum()} left a doubt.")
