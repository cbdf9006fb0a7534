"""Two worker threads beside one, which should be at least 1.8 times as fast. On an idle machine:

uv run python -m tests.benchmarks.experiments [SCALE]

Two processes share no interpreter lock, so they show what the machine allows. SCALE multiplies the generations.
"""

import math
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import workbench as wb
from workbench.experiments import sweep

# Generations, and pairs of runs. The runs of a pair share a seed, so that neither worker is left idle at the end.
JOBS = {"classroom": (200, 2), "homogeneous": (100, 1), "patchy": (50, 1)}


def timed(scenario, pairs, **where):
    twins = {
        f"pair {number}": scenario.updated({"landscape.seed": scenario.landscape.seed + number})
        for number in range(pairs)
    }
    began = time.perf_counter()
    experiment = sweep(twins, {"season.year": [2001, 2002]}, seed=1, paired=True, progress=False, **where)
    return time.perf_counter() - began, experiment


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        places = {"workers": 1}, {"workers": 2}, {"executor": processes}
        for where in places:
            timed(wb.Scenario.preset("classroom").updated({"evolution.generations": 10}), 2, **where)
        for name, (generations, pairs) in JOBS.items():
            scenario = wb.Scenario.preset(name).updated({"evolution.generations": math.ceil(scale * generations)})
            (one, alone), (two, shared), (apart, separate) = (timed(scenario, pairs, **where) for where in places)
            assert alone.table.equals(shared.table) and alone.table.equals(separate.table)
            began = time.perf_counter()
            alone.run(0)
            opening = time.perf_counter() - began
            print(
                f"{name:<11} one thread {one:5.1f} s, two {two:5.1f} s: {one / two:.2f}× "
                f"(two processes {one / apart:.2f}×); a row opens in {opening:.2f} s"
            )
