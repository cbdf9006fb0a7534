"""The order in which an animal's fixes are judged."""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.tracks.schedule import burst_leads, own_interval
from workbench.tracks.screening.clock import misdated, repeats
from workbench.tracks.screening.movement import judge_movement
from workbench.tracks.screening.path import Path, norm
from workbench.tracks.screening.reasons import CODES, Doubt
from workbench.tracks.screening.stores import find_stores, stored


class Verdicts(NamedTuple):
    """What screening found."""

    codes: np.ndarray  # for each fix, the code of the reason to set it aside, or 0
    doubts: list[tuple[int, Doubt]]  # with each one's animal


def _spans(animal: np.ndarray) -> list[slice]:
    """Each animal's rows."""
    starts = np.flatnonzero(np.diff(animal, prepend=-1, append=-1))
    return [slice(start, end) for start, end in itertools.pairwise(starts)]


def _by_burst(path: Path) -> tuple[np.ndarray, list[Doubt]]:
    """Judge each burst as one fix, at its median. A fix far from the rest of its burst is wild too."""
    leads = burst_leads(path.lags, path.interval)
    if leads.sum() < 3:
        return np.zeros(len(path), np.int8), []
    if leads.all():
        return judge_movement(path)[:2]
    burst = np.cumsum(leads) - 1
    centres = pd.DataFrame(path.points).groupby(burst).quantile(0.5, interpolation="lower").to_numpy()
    codes, doubts, reach = judge_movement(Path(path.seconds[leads], centres, path.interval))
    codes = codes[burst]
    codes[(codes == 0) & (norm(path.points - centres[burst]) > reach)] = CODES["spike"]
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
    codes[rows], doubts = _by_burst(path)
    return codes, doubts


def screen_repeats(animal: np.ndarray, seconds: np.ndarray, points: np.ndarray, dates_only: bool) -> Verdicts:
    """Look only for repeated times, which joining files can give to fixes that are otherwise beyond doubt."""
    codes = np.zeros(len(animal), np.int8)
    if not dates_only and ((np.diff(seconds) == 0) & (np.diff(animal) == 0)).any():
        for rows in _spans(animal):
            codes[rows] = repeats(Path(seconds[rows], points[rows], np.nan)) * CODES["repeated_time"]
    return Verdicts(codes, [])


def screen(animal: np.ndarray, seconds: np.ndarray, points: np.ndarray, dates_only: bool) -> Verdicts:
    """Judge every animal's fixes by their times, and against its own movement.

    Parameters
    ----------
    animal, seconds : numpy.ndarray
        Each fix's animal, as a number, and its time. They are in order of animal and time.
    points : numpy.ndarray
        Positions as [fix, axis], where straight distances are true metres.
    dates_only : bool
        Whether the times are dates, which fixes may share.

    Returns
    -------
    Verdicts
    """
    codes, doubts = np.zeros(len(animal), np.int8), {}
    spans = _spans(animal)
    for rows in spans:
        codes[rows], doubts[rows.start] = _screen_animal(seconds[rows], points[rows], dates_only)
    stores = find_stores([(points[rows], codes[rows]) for rows in spans])
    for rows in spans if len(stores) else ():
        if (in_store := stored(Path(seconds[rows], points[rows], np.nan), codes[rows], stores)).any():
            own = np.flatnonzero(in_store == 0) + rows.start
            codes[rows] = in_store
            codes[own], doubts[rows.start] = _screen_animal(seconds[own], points[own], dates_only)
    return Verdicts(codes, [(int(animal[start]), doubt) for start, own in doubts.items() for doubt in own])
