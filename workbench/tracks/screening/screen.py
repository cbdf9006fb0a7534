"""Screening each animal's fixes: by their times, by its own movement, and against the other collars."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.tracks.schedule import burst_leads, own_interval
from workbench.tracks.screening.clock import misdated, repeats
from workbench.tracks.screening.movement import screen_movement
from workbench.tracks.screening.path import ENOUGH_FIXES, GPS_ERROR, AnimalPath, norm
from workbench.tracks.screening.reasons import CODES, Doubt
from workbench.tracks.screening.spikes import find_spikes
from workbench.tracks.screening.stores import find_storage_places, never_worn, stored
from workbench.utils.threads import in_threads

MINUTE = 60
LONG_TRACK = 10_000  # fixes


class ScreeningResult(NamedTuple):
    """What screening found."""

    codes: np.ndarray  # for each fix, the code of the reason to set it aside, or 0
    doubts: list[tuple[int, Doubt]]  # with each one's animal


def _spans(animal: np.ndarray) -> list[slice]:
    """Give each animal's rows."""
    starts = np.r_[0, np.flatnonzero(animal[1:] != animal[:-1]) + 1, len(animal)] if len(animal) else []
    return [slice(start, end) for start, end in itertools.pairwise(starts)]


def _screen_groups(path: AnimalPath, leads: np.ndarray, interval: float) -> tuple[np.ndarray, list[Doubt]]:
    """Judge each group of fixes, from one of the `leads` to the next, as one fix at its median.

    A fix far from the rest of its group is wild too.
    """
    if leads.sum() < 3:
        return np.zeros(len(path), np.int8), []
    if leads.all():
        return screen_movement(path)[:2]
    group = np.cumsum(leads) - 1
    centres = pd.DataFrame(path.points).groupby(group).quantile(0.5, interpolation="lower").to_numpy()
    codes, doubts, reach = screen_movement(AnimalPath(path.seconds[leads], centres, interval))
    codes = codes[group]
    codes[(codes == 0) & (norm(path.points - centres[group]) > reach)] = CODES["spike"]
    return codes, doubts


def _screen_bursts(path: AnimalPath) -> tuple[np.ndarray, list[Doubt]]:
    """A burst is judged as one fix. So is a minute of quicker fixes, since a vehicle's steps are then short."""
    if not path.interval < MINUTE or path.duration <= ENOUGH_FIXES * MINUTE:
        return _screen_groups(path, burst_leads(path.lags, path.interval), path.interval)
    codes, doubts = _screen_groups(path, np.diff(path.seconds // MINUTE, prepend=-np.inf) > 0, MINUTE)
    if path.lengths.max() <= GPS_ERROR:  # a dash out and back is seen all the way, and an error is not
        codes[codes == CODES["spike"]] = 0
    rows = np.flatnonzero(codes == 0)
    if len(rows) > ENOUGH_FIXES:
        wild = find_spikes(path[rows], np.ones(len(rows) - 1, bool))[0]
        codes[rows[wild]] = CODES["spike"]
    return codes, doubts


def _screen_animal(seconds: np.ndarray, points: np.ndarray, dates_only: bool) -> tuple[np.ndarray, list[Doubt]]:
    codes = misdated(seconds) * np.int8(CODES["wrong_clock"])
    path = AnimalPath(seconds, points, own_interval(np.diff(seconds)))
    rows = np.flatnonzero(codes == 0)
    if len(rows) < len(path):
        path = path[rows]
    if not dates_only and (repeated := repeats(path)).any():
        codes[rows[repeated]] = CODES["repeated_time"]
        rows, path = rows[~repeated], path[~repeated]
    codes[rows], doubts = _screen_bursts(path)
    return codes, doubts


def screen(
    animal: np.ndarray, seconds: np.ndarray, points: np.ndarray, dates_only: bool, exempt: np.ndarray | None = None
) -> ScreeningResult:
    """Screen every animal's fixes by their times, and against its own movement.

    Parameters
    ----------
    animal, seconds : numpy.ndarray
        Each fix's animal, as a number, and its time. They are in order of animal and time.
    points : numpy.ndarray
        Positions as [fix, axis], where straight distances are true metres.
    dates_only : bool
        Whether the times are dates, which fixes may share.
    exempt : numpy.ndarray, optional
        For each fix, whether its animal needs no screening. It can still have repeated times, from joining files.

    Returns
    -------
    ScreeningResult
    """
    codes, doubts = np.zeros(len(animal), np.int8), {}
    spans = []
    for rows in _spans(animal):
        if exempt is None or not exempt[rows.start]:
            spans.append(rows)
        elif not dates_only:
            codes[rows] = repeats(AnimalPath(seconds[rows], points[rows], np.nan)) * CODES["repeated_time"]

    def screen_rows(rows: slice) -> None:
        codes[rows], doubts[rows.start] = _screen_animal(seconds[rows], points[rows], dates_only)

    # On short arrays, threads would only wait for each other.
    in_threads(screen_rows, [rows for rows in spans if rows.stop - rows.start >= LONG_TRACK])
    for rows in spans:
        if rows.stop - rows.start < LONG_TRACK:
            screen_rows(rows)
    stores = find_storage_places([(points[rows], codes[rows]) for rows in spans])
    paths = [AnimalPath(seconds[rows], points[rows], np.nan) for rows in spans]
    if len(stores):
        for rows, path in zip(spans, paths, strict=True):
            in_store = stored(path, codes[rows], stores)
            if in_store.any():
                worn = np.flatnonzero(in_store == 0) + rows.start
                codes[rows] = in_store
                codes[worn], doubts[rows.start] = _screen_animal(seconds[worn], points[worn], dates_only)
    for rows in itertools.compress(spans, never_worn(paths)):
        codes[rows], doubts[rows.start] = CODES["stationary"], []
    return ScreeningResult(
        codes,
        [(int(animal[start]), doubt) for start, animal_doubts in sorted(doubts.items()) for doubt in animal_doubts],
    )
