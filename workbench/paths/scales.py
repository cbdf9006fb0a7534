"""How each measure of a path changes with the scale at which it is observed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.paths.rediscretisation import rediscretise
from workbench.paths.residence import circle_use, first_passage_time, lengths_given
from workbench.paths.steps_and_turns import STILL, steps
from workbench.paths.tortuosity import analysis_form, statistics_of_steps
from workbench.tracks import Tracks
from workbench.tracks.resampling import at_one_interval, usual_interval
from workbench.tracks.track_data import LONGEST_INTERVAL
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.units import Duration, seconds, several

MAX_CIRCLES = 1000  # an animal, for mean residence time and visits
MULTIPLES = np.array([1, 2, 3, 6, 12, 24, 48, 96])  # of the usual interval, so that each falls on the schedule


def _moves(tracks: Tracks) -> pd.DataFrame:
    moves = steps(at_one_interval(tracks)).query(f"length >= {STILL:f}")
    if moves.empty:
        raise WorkbenchError("No animal moves, so the tracks have no scale.")
    return moves


def _default_lengths(tracks: Tracks) -> list[float]:
    """Default scales, from the usual step doubled five times. Far shorter would only trace the lines between fixes."""
    mean_step = _moves(tracks)["length"].mean()
    shortest = float(f"{mean_step:.1g}")  # to one significant digit
    return [shortest * 2**doublings for doublings in range(6)]


def _default_intervals(tracks: Tracks) -> list[float]:
    """From the usual interval up to a tenth of the longest track."""
    multiples = MULTIPLES * usual_interval(tracks)
    span = tracks.animals["span"].max().total_seconds()
    count = max(1, (multiples <= span / 10).sum())
    return [float(interval) for interval in multiples[:count]]


def _intervals_given(intervals: Sequence[Duration]) -> list[float]:
    checked = [seconds(interval, "Each of intervals") for interval in several(intervals)]
    if not checked or max(checked) > LONGEST_INTERVAL:
        raise WorkbenchError(f"intervals must be one or more durations, of at most {LONGEST_INTERVAL:g} seconds.")
    return checked


def by_interval(tracks: Tracks, intervals: Sequence[Duration] | None = None) -> pd.DataFrame:
    """Tabulate each animal's path statistics at several sampling intervals, to show how they depend on the interval.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    intervals : sequence of durations, optional
        The intervals, in seconds or as text such as "3h". By default they are 1, 2, 3, 6, 12, 24, 48 and 96 times the
        `usual_interval`, up to a tenth of the longest track's span.

    Returns
    -------
    pandas.DataFrame
        The columns of `statistics`, indexed by `interval` (s) and `id`. `wb.plots.by_scale` draws any of them.

    References
    ----------
    Benhamou (2016). Animal movements at various scales. Lecture at a summer school, CIRM, Marseille.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> wb.paths.by_interval(line, ["1h", "3h"])["mean_step"].round().tolist()
    [10.0, 30.0]
    """
    require_tracks(tracks)
    chosen = _default_intervals(tracks) if intervals is None else _intervals_given(intervals)
    tables = {interval: statistics_of_steps(at_one_interval(tracks, interval)) for interval in chosen}
    return pd.concat(tables, names=["interval"]).drop(columns="interval")


def by_step_length(tracks: Tracks, lengths: Sequence[float] | None = None) -> pd.DataFrame:
    """Tabulate each animal's path statistics after rediscretising its path at several step lengths.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    lengths : sequence of float, optional
        The step lengths, in metres. By default there are six, which start near the mean step and double each time.

    Returns
    -------
    pandas.DataFrame
        Indexed by `step_length` (m) and `id`. It has the columns of `statistics` except `interval`, and
        `analysis_sinuosity` (1/√m), the analysis form of `sinuosity`. `wb.plots.by_scale` draws any of them.

    References
    ----------
    Bovet and Benhamou (1988). Spatial analysis of animals' movements using a correlated random walk model. Journal of
    Theoretical Biology 131, 419–433.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> wb.paths.by_step_length(line, [30, 90])["steps"].tolist()
    [33, 11]
    """
    chosen = _default_lengths(tracks) if lengths is None else lengths_given(lengths, "lengths")
    tables = {length: statistics_of_steps(rediscretise(tracks, length)) for length in chosen}
    table = pd.concat(tables, names=["step_length"]).drop(columns="interval")
    return table.assign(analysis_sinuosity=analysis_form(table))


def by_radius(tracks: Tracks, radii: Sequence[float] | None = None, max_absence: Duration = 0) -> pd.DataFrame:
    """Tabulate each animal's mean residence time, visits and first-passage time, for circles of several radii.

    Parameters
    ----------
    tracks : Tracks
        Any tracks.
    radii : sequence of float, optional
        The radii, in metres. By default there are six, which start near the mean step and double each time.
    max_absence : duration, default 0
        The longest that the animal may be outside a circle without ending its stay, in seconds or as text such as "2h".

    Returns
    -------
    pandas.DataFrame
        Indexed by `radius` (m) and `id`. It has the mean `residence_time` (s) and `visits`, over at most 1,000 circles
        an animal; the mean `first_passage_time` (s); and `log_passage_variance`, the variance of the logarithm of
        first-passage time, whose peak marks the scale of area-restricted search.

    References
    ----------
    Fauchald and Tveraa (2003). Using first-passage time in the analysis of area-restricted search and habitat
    selection. Ecology 84, 282–288.

    Examples
    --------
    >>> line = wb.walks.correlated(1, 100, step_length=10, mean_cosine=1, seed=1)  # straight, at 10 m an hour
    >>> (wb.paths.by_radius(line, [50, 100])["first_passage_time"] / 3600).round().tolist()
    [10.0, 20.0]
    """
    chosen = _default_lengths(tracks) if radii is None else lengths_given(radii, "radii")
    passages = first_passage_time(tracks, chosen)
    tables = {}
    for radius, passage in passages.items():
        use = circle_use(tracks, radius, max_absence, count_visits=True, max_circles=MAX_CIRCLES)
        by_fix = pd.DataFrame(use, columns=["residence_time", "visits"]).assign(first_passage_time=passage)
        table = by_fix.groupby(tracks.animal).mean()
        table["log_passage_variance"] = np.log(passage).groupby(tracks.animal).var()
        tables[radius] = table.set_axis(tracks.animals.index)
    return pd.concat(tables, names=["radius"])
