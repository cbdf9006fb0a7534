"""Densities beside adehabitatHR, on the real elk, and at ten times the size. On an idle machine:

uv run python -m tests.benchmarks.spaceuse [RSCRIPT] [--slow]

R's recursion distribution of 20,000 fixes takes nearly two minutes, so it is run only with --slow.
"""

import argparse
import functools
import resource
import subprocess

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.analyses import PEERS, cpu_seconds, herd
from workbench import spaceuse

SETTINGS = {
    "diffusion": 7.33,
    "h_min": 100,
    "max_gap": "3h",
    "min_step": 50,
    "tau": 300,
    "radius": 300,
    "max_absence": "2h",
}
RACES = {
    "kernelud": spaceuse.kernel_density,
    **{f"brb_{kind}": functools.partial(spaceuse.bridge_density, kind=kind, **SETTINGS) for kind in ("ud", "id", "rd")},
}
# For each file: the cells on a side of R's grid, and how many times as fast each task should be.
TARGETS = {
    "buffalo.csv": (200, {"kernelud": 2, "brb_ud": 2, "brb_id": 2, "brb_rd": 2}),
    "synthetic20k.csv.gz": (500, {"kernelud": 20, "brb_ud": 5, "brb_rd": 50}),
}


def against_r(rscript, slow):
    for name, (side, targets) in TARGETS.items():
        fixes = pd.read_csv(PEERS / name, parse_dates=["time"])[["id", "time", "x", "y"]]
        cell = 1.2 * np.ptp(fixes[["x", "y"]].to_numpy(), axis=0).max() / (side - 1)  # as R is given
        for task, target in targets.items():

            def grids(tracks, task=task, cell=cell):
                return [density.grid for density in RACES[task](tracks, cell=cell).values()]

            ours = np.median([cpu_seconds(grids, fixes) for _ in range(7)])
            verdict = "R not run"
            if rscript and (slow or (side, task) != (500, "brb_rd")):
                line = [rscript, PEERS / "time_peer.R", PEERS / name, task, f"grid={side}"]
                theirs = float(subprocess.run(line, capture_output=True, check=True).stdout)
                verdict = f"R {theirs * 1000:,.0f} ms: {theirs / ours:,.1f} times as fast"
            print(f"{name} {task}: {ours * 1000:.1f} ms, {verdict} (target {target})")


def all_three(tracks):
    return [spaceuse.bridge_density(tracks, kind) for kind in ("ud", "id", "rd")]


def real_elk():
    elk = wb.read_tracks(PEERS.parent / "yahatinda" / "Elk_GPS_data.csv.gz")
    took, peak = cpu_seconds(all_three, elk.fixes, elk.crs), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(elk.animals)} elk, UD, ID and RD: {took:.1f} s (target 20), {peak:.2f} GB at most (target 2)")
    for analysis in spaceuse.time_within, spaceuse.contact_rates, spaceuse.shift_test:
        took = cpu_seconds(functools.partial(analysis, distance=100), elk.fixes, elk.crs)
        print(f"{analysis.__name__}, every pair: {took:.1f} s")


def by_size():
    small = np.median([cpu_seconds(all_three, herd(3, 10_000), 26911) for _ in range(3)])
    for name, size in ("animals", (30, 10_000)), ("length of track", (3, 100_000)):
        print(
            f"ten times the {name}: {cpu_seconds(all_three, herd(*size), 26911) / small:.1f} times as long (target 15)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rscript", nargs="?")
    parser.add_argument("--slow", action="store_true")
    arguments = parser.parse_args()
    if PEERS.exists():
        against_r(arguments.rscript, arguments.slow)
        real_elk()
    else:
        print("skipped: the peers' tracks and the elk are outside data, in ../shared")
    by_size()
