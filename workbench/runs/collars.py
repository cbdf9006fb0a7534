"""Virtual collars: what GPS would have recorded of a simulated season, beside the truth."""

import numpy as np
import pandas as pd

from workbench.runs.clock import clock_times
from workbench.runs.generation import Generation
from workbench.runs.world import World
from workbench.utils.errors import WorkbenchError, number
from workbench.utils.units import Duration, metres, seconds

MAX_FIXES = 10_000_000


def scheduled_fixes(world: World, end: Generation, bouts: pd.DataFrame, every: Duration) -> pd.DataFrame:
    """Return where each elk of these bouts was at each scheduled time, and what it was doing, until it was lost."""
    interval = seconds(every, "every")
    if interval > 366 * 86_400:
        raise WorkbenchError(f"every can be at most a year, not {every!r}.")
    release = clock_times(world, np.zeros(1))[0]
    bouts = bouts.sort_values("id", kind="stable")
    starts = (bouts["time"] - release).dt.total_seconds().to_numpy()
    last = np.diff(bouts["id"], append=-1) != 0
    ends = np.where(last, (starts + bouts["duration"]).round(4), np.roll(starts, -1))
    # A survivor's season closes on a morning, which is the last fix of its last bout.
    survived = end.outcome["days"][bouts["id"]] == world.scenario.season.days
    ends = np.where(last & survived, ends + 1e-3, ends)
    first, beyond = (np.ceil(np.round(times / interval, 9)).astype(np.int64) for times in (starts, ends))
    fixes_per_bout = beyond - first
    count = int(fixes_per_bout.sum())
    if count > MAX_FIXES:
        raise WorkbenchError(f"That is {count:,} fixes, past the limit of {MAX_FIXES:,}. Raise every.")
    bout = np.arange(len(bouts)).repeat(fixes_per_bout)
    fixes_before_bout = np.cumsum(fixes_per_bout) - fixes_per_bout
    slot = first[bout] + np.arange(count) - fixes_before_bout[bout]
    fixes = bouts[["id", "x", "y", "behaviour"]].take(bout).reset_index(drop=True)
    fixes.insert(1, "time", release + np.rint(slot * interval * 1e6).astype("timedelta64[us]"))
    closing = (slot * interval == 86_400 * world.scenario.season.days).nonzero()[0]
    for name, mornings in zip("xy", end.positions(world), strict=True):  # after a 24-hour day, its last step
        fixes.loc[closing, name] = mornings[-1, fixes["id"][closing]]
    return fixes.assign(slot=fixes["time"])


def checked_collar_errors(gps_error: object, missed: object) -> tuple[float, float]:
    """Return a collar's error in metres and its chance of missing a fix, or refuse either by name."""
    return metres(gps_error, "gps_error", zero=True), number(missed, "missed", 0, 0.999)


def as_recorded(fixes: pd.DataFrame, gps_error: float, missed: float, rng: np.random.Generator) -> pd.DataFrame:
    """Add Gaussian error with an SD of `gps_error` metres on each axis, and drop each fix with chance `missed`."""
    error = rng.normal(0, gps_error, (2, len(fixes)))
    true_x, true_y = fixes["x"], fixes["y"]
    recorded = fixes.assign(x=true_x + error[0], y=true_y + error[1], true_x=true_x, true_y=true_y)
    return recorded[rng.random(len(fixes)) >= missed]
