"""How each measure of a path changes with the scale at which it is observed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.paths.rediscretisation import rediscretise
from workbench.paths.residence import circle_use, first_passage_time
from workbench.paths.steps_and_turns import STILL, steps
from workbench.paths.tortuosity import analysis_form, statistics_of_steps
from workbench.tracks import Tracks
from workbench.tracks.resampling import at_one_interval, usual_interval
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, metres, seconds, several

CIRCLES = 1000  # an animal, for mean residence time and visits
MULTIPLES = np.array([1, 2, 3, 6, 12, 24, 48, 96])  # of the usual interval, so that each falls on the schedule


def _moves(tracks: Tracks) -> pd.DataFrame:
    moves = steps(at_one_interval(tracks)).query(f"length >= {STILL:f}")
    if moves.empty:
        raise WorkbenchError("No animal moves, so the tracks have no scale.")
    return moves


def _lengths(tracks: Tracks) -> np.ndarray:
    """From the usual step, doubling five times. Far shorter steps would only trace the lines between fixes."""
    return float(f"{_moves(tracks)['length'].mean():.1g}") * 2.0 ** np.arange(6)


def by_interval(tracks: Tracks, intervals: Sequence[Duration] | None = None) -> pd.DataFrame:
    """`statistics` of the tracks sampled at each interval (s): by default, from their own to a tenth of their span."""
    require_tracks(tracks)
    if intervals is None:
        fitting, span = MULTIPLES * usual_interval(tracks), tracks.animals["span"].max().total_seconds()
        intervals = list(fitting[: max(1, (fitting <= span / 10).sum())])
    every = [seconds(interval, "interval") for interval in several(intervals)]
    tables = {each: statistics_of_steps(at_one_interval(tracks, each)) for each in every}
    return pd.concat(tables, names=["interval"]).drop(columns="interval")


def by_step_length(tracks: Tracks, lengths: Sequence[float] | None = None) -> pd.DataFrame:
    """`statistics` of the tracks rediscretised at each length (m), with `analysis_sinuosity` too."""
    chosen = _lengths(tracks) if lengths is None else [metres(one, "step_length") for one in several(lengths)]
    tables = {each: statistics_of_steps(rediscretise(tracks, each)) for each in chosen}
    table = pd.concat(tables, names=["step_length"]).drop(columns="interval")
    return table.assign(analysis_sinuosity=analysis_form(table))


def by_radius(tracks: Tracks, radii: Sequence[float] | None = None, max_absence: Duration = 0) -> pd.DataFrame:
    """Each animal's mean residence time, visits and first-passage time, for circles of each radius (m).

    A peak in `log_passage_variance` marks the scale of area-restricted search.
    """
    passages, tables = first_passage_time(tracks, several(_lengths(tracks) if radii is None else radii)), {}
    for radius, passage in passages.items():
        use = pd.DataFrame(circle_use(tracks, radius, max_absence, True, CIRCLES), columns=["residence_time", "visits"])
        table = use.assign(first_passage_time=passage).groupby(tracks.animal).mean()
        table["log_passage_variance"] = np.log(passage).groupby(tracks.animal).var()
        tables[radius] = table.set_axis(tracks.animals.index)
    return pd.concat(tables, names=["radius"])
