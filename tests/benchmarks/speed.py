"""The figures of docs/performance.md. On an idle machine:

uv run python -m tests.benchmarks.speed [twin] [baseline] [behaviours] [scaling] [start] [paper]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import psutil
from support.twin import Twin

import workbench as wb
from workbench.engine.genetics import genes_of, genomes_from

BASELINE = Path(__file__).parents[3] / "shared" / "baseline" / "plain_numba.py"
SEEDS = (1, 2, 3, 4, 5)
GENERATIONS = {"homogeneous": 200, "patchy": 40}


def scenario(preset, generations, seed=1, **changes):
    changes = {name.replace("__", "."): value for name, value in changes.items()}
    return wb.Scenario.preset(preset).updated({"seed": seed, "evolution.generations": generations} | changes)


def timed_run(scenario, population=None):
    """The run, and its CPU seconds: breeding and bookkeeping included, building the maps and compiling left out."""
    run = wb.Run.start(scenario, population)
    run.world.compile()
    began = time.process_time()
    for _ in run.steps():
        pass
    return run, time.process_time() - began


def ns_per_decision(scenario, population=None):
    run, seconds = timed_run(scenario, population)
    return 1e9 * seconds / run.fitness["decisions"].sum()


def twin():
    for preset in GENERATIONS:
        home, _ = timed_run(scenario(preset, 30))
        ours = ns_per_decision(scenario(preset, 20), home)
        brief = scenario(preset, 1, season__days=10)
        starts = np.random.default_rng(1).integers(282, 598, (100, 2))
        naive = Twin(brief, home.maps, home.genomes(), starts)
        began = time.process_time()
        decisions = naive.live_freely(np.random.default_rng(1))
        theirs = 1e9 * (time.process_time() - began) / decisions
        print(f"{preset}: {ours:.0f} ns a decision, the twin {theirs:,.0f} ns: {theirs / ours:,.0f} times as fast")


def baseline():
    if not BASELINE.exists():
        return print("skipped: the plain numba draft is outside data, in ../shared")
    for preset, generations in GENERATIONS.items():
        totals = np.zeros(4)
        for seed in SEEDS:
            command = [sys.executable, BASELINE, preset, str(generations), str(seed)]
            theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            run, seconds = timed_run(scenario(preset, generations, seed))
            decisions = run.fitness["decisions"].sum()
            totals += seconds, decisions, theirs["cpu_seconds"], theirs["decisions"]
            ours = 1e9 * seconds / decisions
            print(
                f"  {preset} seed {seed}: {ours:.0f} ns, baseline {theirs['ns_per_decision']:.0f} ns:"
                f" {ours / theirs['ns_per_decision']:.2f}; fitness {run.fitness['mean'].iloc[-1]:.0f} and"
                f" {theirs['fitness']:.0f}; {decisions / generations:,.0f} and"
                f" {theirs['decisions'] / generations:,.0f} decisions a generation"
            )
        ours, theirs = 1e9 * totals[::2] / totals[1::2]
        print(f"{preset}: {ours:.0f} ns a decision, baseline {theirs:.0f} ns: ratio {ours / theirs:.2f}")


def behaviours():
    """Evolved elk, with their switch networks wired to one behaviour."""
    home, _ = timed_run(scenario("patchy", 40))
    world = wb.Run.start(scenario("patchy", 1, landscape__edge="barrier")).world
    season = world.new_season()
    cases = {"foraging": (0, 150, False), "exploring": (1, 8, False), "exploring, no answer reused": (1, 8, True)}
    for name, (output, days, watched) in cases.items():
        genomes = genomes_from(genes_of(home.last.genomes), world.layout)
        genomes["switch_hidden"][:, 1] = 1000  # fat, which is never 0
        genomes["switch_output"][:, :, :2] = 0
        genomes["switch_output"][:, :, output] = 1
        costs = []
        for generation in range(1, 8):
            world.release(season, generation, genomes)
            season.herd.elk["watched"] = watched
            began = time.process_time()
            season.live(days)
            costs.append(1e9 * (time.process_time() - began) / season.herd.elk["decisions"].sum())
        print(f"{name}: {np.median(costs):.0f} ns a decision")


def scaling():
    """The same evolved elk, on ten times the land with the same density of patches, and ten of each."""
    for preset, generations in GENERATIONS.items():
        home, _ = timed_run(scenario(preset, generations))
        patches = {"landscape__patches": 300, "landscape__territories": 10 * home.scenario.landscape.territories}
        wide = {"landscape__rows": 2783, "landscape__columns": 2783, **patches}
        usual, cells, elk = (
            min(ns_per_decision(scenario(preset, generations // part, 2, **changes), home) for _ in range(3))
            for part, changes in ((2, {}), (2, wide), (10, {"evolution__elk": 1000}))
        )
        print(f"{preset}: {usual:.0f} ns; ten times the cells {cells / usual:.2f}, ten times the elk {elk / usual:.2f}")


def command(*args, **env):
    """Wall seconds and peak MB of a workbench command."""
    began, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "workbench", *map(str, args)]
    with psutil.Popen(line, env=os.environ | env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0, line
    return time.perf_counter() - began, peak / 1e6


def start():
    with tempfile.TemporaryDirectory() as folder:
        options = "--generations", 1, "--seed", 1, "--out", Path(folder) / "run.nc", "--overwrite"
        for state in "compiling", "compiled":
            seconds, peak = command("evolve", "patchy", *options, NUMBA_CACHE_DIR=folder)
            print(f"one patchy generation, saved, {state}: {seconds:.1f} s, {peak:.0f} MB")
    print(f"--help: {command('--help')[0]:.2f} s")
    seconds = [timed_run(scenario("classroom", 200, seed))[1] for seed in SEEDS]
    print(f"classroom: {min(seconds):.1f} to {max(seconds):.1f} s")


def paper():
    for preset in "homogeneous", "patchy", "foothills":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "run.nc"
            seconds, peak = command("evolve", preset, "--seed", 1, "--out", path)
            run, began = wb.load_run(path), time.perf_counter()
            replay = run.replay(999)  # the furthest from a keyframe
            bouts, _ = replay.bouts(), replay.grass(75)
            print(
                f"{preset}: {seconds:.0f} s, {peak:.0f} MB of memory, a file of {path.stat().st_size / 1e6:.1f} MB,"
                f" fitness {run.fitness['mean'][-50:].mean():.0f} kg, {run.fitness['decisions'].mean():,.0f} decisions"
                f" a generation; {len(bouts):,} bouts and a day's grass replayed in {time.perf_counter() - began:.2f} s"
            )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "No elk survived")
    parts = {part.__name__: part for part in (twin, baseline, behaviours, scaling, start, paper)}
    for name in sys.argv[1:] or parts:
        print(f"== {name}")
        parts[name]()
