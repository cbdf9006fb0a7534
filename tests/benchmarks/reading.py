"""Reading a plain CSV, beside pandas.read_csv with its dates parsed. On an idle machine:

uv run python -m tests.benchmarks.reading [FIXES]...
"""

import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from workbench.tracks import read_tracks

FORMS = {"ISO": "%Y-%m-%d %H:%M:%S", "ISO with Z": "%Y-%m-%dT%H:%M:%SZ", "month first": "%m/%d/%Y %H:%M:%S"}


def write_collars(path, fixes, form, animals=100):
    rng = np.random.default_rng(1)
    shape = animals, fixes // animals
    seconds = 3600 * np.arange(shape[1]) + rng.integers(0, 180, shape)
    lon, lat = np.array([-115.5, 51.7])[:, None, None] + rng.normal(0, 0.002, (2, *shape)).cumsum(axis=2)
    times = (pd.Timestamp("2004-05-13") + pd.to_timedelta(seconds.ravel(), unit="s")).strftime(form)
    ids = np.repeat([f"E{one}" for one in range(animals)], shape[1])
    pd.DataFrame({"id": ids, "time": times, "lon": lon.ravel(), "lat": lat.ravel()}).round(6).to_csv(path, index=False)


def peak_memory(path):
    """GB, of a process that does nothing else."""
    script = "import sys; from workbench.tracks import read_tracks; read_tracks(sys.argv[1]).summary()"
    process, peak = psutil.Popen([sys.executable, "-c", script, path], stdin=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0
    return peak / 1e9


def reading(fixes, form):
    """The best of three times for each reader, in seconds, and our peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "collars.csv"
        write_collars(path, fixes, form)
        readers = lambda: read_tracks(path), lambda: pd.read_csv(path, parse_dates=["time"])
        return *(min(timeit.repeat(reader, number=1, repeat=3)) for reader in readers), peak_memory(path)


if __name__ == "__main__":
    for fixes in map(int, sys.argv[1:] or (140_000, 1_400_000)):
        for name, form in FORMS.items():
            ours, plain, memory = reading(fixes, form)
            ratio = f"{ours:5.2f} s, pandas {plain:5.2f} s: {ours / plain:.2f}×"
            print(f"{fixes:>9,} fixes, {name:<11} {ratio}, {memory:.2f} GB")
