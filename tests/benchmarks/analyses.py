"""The path analyses' figures in docs/performance.md. On an idle machine, with adehabitatLT's Rscript if there is one:

uv run python -m tests.benchmarks.analyses [RSCRIPT]
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import workbench as wb
from workbench import paths

PEERS = Path(__file__).parents[3] / "shared" / "data" / "peers"
MOVEHMM_SECONDS = 17  # stored with the track; moveHMM cannot be installed beside the others
RACES = {
    "residence": lambda tracks: paths.residence_time(tracks, 300, "2h"),
    "redis": lambda tracks: paths.rediscretise(tracks, 100),
    "fpt": lambda tracks: paths.first_passage_time(tracks, 300 * np.arange(0.5, 5.1, 0.5)),
    "hmm": paths.hidden_markov,
}
ANALYSES = RACES | {
    "steps": paths.steps,
    "sample": lambda tracks: tracks.sample("1D"),
    "patterns": paths.pattern_intervals,
    "kernels": paths.redistribution_kernels,
    "visits": lambda tracks: paths.visits(tracks, 300, "2h"),
    "phases": paths.phases,
    "scales": lambda tracks: (paths.by_interval(tracks), paths.by_step_length(tracks), paths.by_radius(tracks)),
}


def cpu_seconds(analysis, fixes, crs=None):
    tracks = wb.Tracks(fixes, crs)  # afresh, so that nothing is cached
    began = time.process_time()
    analysis(tracks)
    return time.process_time() - began


def against_r(rscript):
    file = PEERS / "synthetic20k.csv.gz"
    if not file.exists():
        return print("skipped: the 20,000-fix track is outside data, in ../shared")
    fixes = pd.read_csv(file, parse_dates=["time"])
    for task, analysis in RACES.items():
        ours, theirs = np.median([cpu_seconds(analysis, fixes) for _ in range(7)]), MOVEHMM_SECONDS
        if task != "hmm":
            line = [rscript, PEERS / "time_peer.R", file, task]
            theirs = float(subprocess.run(line, capture_output=True, check=True).stdout) if rscript else np.nan
        print(f"{task}: {ours * 1000:.1f} ms, R {theirs * 1000:,.0f} ms: {theirs / ours:,.1f} times as fast")


def herd(animals, fixes):
    """Half-hourly fixes of animals that keep a home range, and alternate between slow and fast."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(1)
    pace = np.where(np.cumsum(rng.random(animals * fixes) < 0.03) % 2, 300, 40)
    moves = (rng.normal(size=(2, animals * fixes)) * pace).reshape(2, animals, fixes)
    x, y = lfilter([1], [1, -0.998], moves).reshape(2, -1)
    times = pd.date_range("2000-01-01", periods=fixes, freq="30min", tz="UTC").take(np.tile(np.arange(fixes), animals))
    return pd.DataFrame({"id": np.arange(animals).repeat(fixes), "time": times, "x": x + 594_000, "y": y + 5_728_000})


def by_size():
    herds = {"14 × 10,000": herd(14, 10_000), "140 × 10,000": herd(140, 10_000), "14 × 100,000": herd(14, 100_000)}
    print("animals × fixes:", *herds, sep="  ")
    for name, analysis in ANALYSES.items():
        cpu_seconds(analysis, herd(3, 1000), 26911)
        print(f"{name}:", *(f"{cpu_seconds(analysis, fixes, 26911):.2f} s" for fixes in herds.values()), sep="  ")
    memory = psutil.Process().memory_info()
    print(f"memory at the end: {memory.rss / 1e6:.0f} MB")


if __name__ == "__main__":
    against_r(sys.argv[1] if sys.argv[1:] else None)
    by_size()
