"""Tracks made by hand, with no help from the package's own walks."""

import numpy as np
import pandas as pd

import workbench as wb

START = pd.Timestamp("2004-05-01 07:00", tz="UTC")


def track(points, times=None, unit="D", ids="A", crs=None):
    x, y = np.array(points, float).T
    times = START + pd.to_timedelta(range(len(x)) if times is None else times, unit=unit)
    return wb.Tracks(pd.DataFrame({"id": ids, "time": times, "x": x, "y": y}), crs)


def walkers(count, steps, cosine, seed=0, lengths=lambda rng, shape: np.full(shape, 100.0)):
    """Correlated random walks with a step a day."""
    rng = np.random.default_rng(seed)
    turns = rng.normal(0, np.sqrt(-2 * np.log(cosine)), (count, steps))
    moves = lengths(rng, turns.shape) * np.exp(1j * (turns.cumsum(1) + rng.uniform(0, 7, (count, 1))))
    places = np.pad(moves, ((0, 0), (1, 0))).cumsum(1).ravel()
    return track(
        np.c_[places.real, places.imag], np.tile(range(steps + 1), count), ids=np.arange(count).repeat(steps + 1)
    )
