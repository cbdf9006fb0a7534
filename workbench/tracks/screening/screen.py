"""The order in which an animal's fixes are judged."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.tracks.schedule import burst_leads, own_interval
from workbench.tracks.screening.clock import misdated, repeats
from workbench.tracks.screening.movement import judge_movement
from workbench.tracks.screening.path import ENOUGH_FIXES, GPS_ERROR, Path, norm
from workbench.tracks.screening.reasons import CODES, Doubt
from workbench.tracks.screening.spikes import find_spikes
from workbench.tracks.screening.stores import find_stores, never_worn, stored
from workbench.utils.threads import in_threads

MINUTE = 60
LONG_TRACK = 10_000  # fixes


class Verdicts(NamedTuple):
    """What screening found."""

    codes: np.ndarray  # for each fix, the code of the reason to set it aside, or 0
    doubts: list[tuple[int, Doubt]]  # with each one's animal


def _spans(animal: np.ndarray) -> list[slice]:
    """Each animal's rows."""
    starts = np.r_[0, np.flatnonzero(animal[1:] != animal[:-1]) + 1, len(animal)] if len(animal) else []
    return [slice(start, end) for start, end in itertools.pairwise(starts)]


def _by_group(path: Path, leads: np.ndarray, interval: float) -> tuple[np.ndarray, list[Doubt]]:
    """Judge each group of fixes, from one of the `leads` to the next, as one fix at its median.

    A fix far from the rest of its group is wild too.
    """
    if leads.sum() < 3:
        return np.zeros(len(path), np.int8), []
    if leads.all():
        return judge_movement(path)[:2]
    group = np.cumsum(leads) - 1
    centres = pd.DataFrame(path.points).groupby(group).quantile(0.5, interpolation="lower").to_numpy()
    codes, doubts, reach = judge_movement(Path(path.seconds[leads], centres, interval))
    codes = codes[group]
    codes[(codes == 0) & (norm(path.points - centres[group]) > reach)] = CODES["spike"]
    return codes, doubts


def _by_movement(path: Path) -> tuple[np.ndarray, list[Doubt]]:
    """A burst is judged as one fix. So is a minute of quicker fixes, since a vehicle's steps are then short."""
    if not path.interval < MINUTE or path.duration <= ENOUGH_FIXES * MINUTE:
        return _by_group(path, burst_leads(path.lags, path.interval), path.interval)
    codes, doubts = _by_group(path, np.diff(path.seconds // MINUTE, prepend=-np.inf) > 0, MINUTE)
    if path.lengths.max() <= GPS_ERROR:  # a dash out and back is seen all the way, and an error is not
        codes[codes == CODES["spike"]] = 0
    rows = np.flatnonzero(codes == 0)
    if len(rows) > ENOUGH_FIXES:
        wild = find_spikes(path[rows], np.ones(len(rows) - 1, bool))[0]
        codes[rows[wild]] = CODES["spike"]
    return codes, doubts


def _screen_animal(seconds: np.ndarray, points: np.ndarray, dates_only: bool) -> tuple[np.ndarray, list[Doubt]]:
    codes = misdated(seconds) * np.int8(CODES["wrong_clock"])
    path = Path(seconds, points, own_interval(np.diff(seconds)))
    rows = np.flatnonzero(codes == 0)
    if len(rows) < len(path):
        path = path[rows]
    if not dates_only and (again := repeats(path)).any():
        codes[rows[again]] = CODES["repeated_time"]
        rows, path = rows[~again], path[~again]
    codes[rows], doubts = _by_movement(path)
    return codes, doubts


def screen(
    animal: np.ndarray, seconds: np.ndarray, points: np.ndarray, dates_only: bool, settled: np.ndarray | None = None
) -> Verdicts:
    """Judge every animal's fixes by their times, and against its own movement.

    Parameters
    ----------
    animal, seconds : numpy.ndarray
        Each fix's animal, as a number, and its time. They are in order of animal and time.
    points : numpy.ndarray
        Positions as [fix, axis], where straight distances are true metres.
    dates_only : bool
        Whether the times are dates, which fixes may share.
    settled : numpy.ndarray, optional
        For each fix, whether its animal is beyond doubt. It can still have repeated times, from joining files.

    Returns
    -------
    Verdicts
    """
    codes, doubts = np.zeros(len(animal), np.int8), {}
    spans = []
    for rows in _spans(animal):
        if settled is None or not settled[rows.start]:
            spans.append(rows)
        elif not dates_only:
            codes[rows] = repeats(Path(seconds[rows], points[rows], np.nan)) * CODES["repeated_time"]

    def judge(rows: slice) -> None:
        codes[rows], doubts[rows.start] = _screen_animal(seconds[rows], points[rows], dates_only)

    # On short arrays, threads would only wait for each other.
    in_threads(judge, [rows for rows in spans if rows.stop - rows.start >= LONG_TRACK])
    for rows in spans:
        if rows.stop - rows.start < LONG_TRACK:
            judge(rows)
    stores = find_stores([(points[rows], codes[rows]) for rows in spans])
    for rows in spans if len(stores) else ():
        if (in_store := stored(Path(seconds[rows], points[rows], np.nan), codes[rows], stores)).any():
            own = np.flatnonzero(in_store == 0) + rows.start
            codes[rows] = in_store
            codes[own], doubts[rows.start] = _screen_animal(seconds[own], points[own], dates_only)
    for rows in itertools.compress(spans, never_worn([Path(seconds[rows], points[rows], np.nan) for rows in spans])):
        codes[rows], doubts[rows.start] = CODES["stationary"], []
    return Verdicts(codes, [(int(animal[start]), doubt) for start, own in sorted(doubts.items()) for doubt in own])
