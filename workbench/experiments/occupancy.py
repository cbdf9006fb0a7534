"""Where elk spend their time, counting those that die."""

import numpy as np

from workbench.runs import Replay

BOUTS_AT_ONCE = 2_000_000


def time_spent(replay: Replay) -> np.ndarray:
    """Hours in each cell for each elk released, rest included, as [row, column].

    An elk counts until it starves or leaves the map, and each hour by its chance of having escaped predators so far.
    """
    world, elk = replay.world, replay.end.outcome
    risk, hours = world.maps["risk"].values.reshape(-1), np.zeros(world.grid.rows * world.grid.columns)
    batches = np.cumsum(elk["decisions"] + elk["days"]) // BOUTS_AT_ONCE
    for batch in np.unique(batches):
        bouts = replay.bouts(np.flatnonzero(batches == batch).tolist())
        cells = bouts["row"].to_numpy(np.int64) * world.grid.columns + bouts["column"].to_numpy()
        lasting = bouts["duration"] / 3600
        danger = world.scenario.predation.hazard * lasting * risk[cells] * (bouts["behaviour"] != "rest")
        before = danger.groupby(bouts["id"]).cumsum() - danger
        within = (-np.expm1(-danger) / danger).fillna(1)  # the mean chance of lasting through the bout
        hours += np.bincount(cells, lasting * np.exp(-before) * within, len(hours))
    return hours.reshape(world.grid.shape) / len(elk)
