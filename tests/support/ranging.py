"""Synthetic animals for the tests of space use."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import workbench as wb

START = pd.Timestamp("2020-01-01", tz="UTC")


def fixes_of(name, hours, x, y, **columns):
    time = START + pd.to_timedelta(np.rint(np.asarray(hours, float) * 3600), "s")
    return pd.DataFrame({"id": name, "time": time, "x": x, "y": y, **columns})


def tracks_of(*fixes, crs=None):
    return wb.Tracks(pd.concat(fixes), crs)


def hourly(xy, crs=None):
    """From [x or y, animal, fix]."""
    each = (fixes_of(name, np.arange(len(x)), x, y) for name, (x, y) in enumerate(zip(*xy, strict=True)))
    return tracks_of(*each, crs=crs)


def residents(animals, fixes, seed=0, memory=0.9):
    """[x or y, animal, fix], in steps of about 100 m round the origin."""
    steps = np.random.default_rng(seed).normal(0, 100, (2, animals, fixes + 100))
    return lfilter([1], [1, -memory], steps)[:, :, 100:]


def mass(density):
    grid = density.grid
    return float(grid.sum()) * grid.attrs["cell_size"] ** 2
