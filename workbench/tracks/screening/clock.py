"""Fixes whose time cannot be right."""

import numpy as np

from workbench.tracks.screening.path import DAY, SHORT_RUN, AnimalPath

YEAR = 365.25 * DAY
# A few fixes are misdated if they are ten months and three times the track's span from the others, or five years.
LEAST_GAP, GAP_IN_SPANS, SURE_GAP = 300 * DAY, 3, 5 * YEAR
FEW, FEW_OF_SHORT = 0.02, 0.1  # of the fixes; and for a short run, of a short track's
MAX_COLLAR_AGE = 15 * YEAR  # no collar lasts so long, but a clock that is reset jumps further
ROLLOVER = 1024 * 7 * DAY  # by which a receiver falls back when its count of GPS weeks runs out


def misdated(seconds: np.ndarray) -> np.ndarray:
    """Mark those of one animal's fixes that are dated far before or after its track."""
    wrong, lags = np.zeros(len(seconds), bool), np.diff(seconds)
    gaps = np.flatnonzero(lags > LEAST_GAP)
    if not len(gaps):
        return wrong
    first_part_goes_on = abs(seconds[0] + ROLLOVER - seconds[-1]) < 30 * DAY
    if first_part_goes_on and lags.max() > MAX_COLLAR_AGE:
        return np.arange(len(seconds)) <= lags.argmax()
    # The track grows outwards from its fullest part, for as long as what lies beyond the next gap belongs to it.
    edges = np.r_[0, gaps + 1, len(seconds)]
    fullest = np.argmax(np.diff(edges))
    start, end = edges[fullest], edges[fullest + 1]
    if end - start <= SHORT_RUN:  # fixes are months apart throughout
        return wrong

    def is_too_far(gap: float, beyond: int) -> bool:
        few = beyond <= max(FEW * len(seconds), min(SHORT_RUN, FEW_OF_SHORT * len(seconds)))
        return gap > MAX_COLLAR_AGE or (few and gap > min(SURE_GAP, GAP_IN_SPANS * (seconds[end - 1] - seconds[start])))

    for edge in edges[fullest + 2 :]:
        if is_too_far(lags[end - 1], len(seconds) - end):
            break
        end = edge
    for edge in edges[:fullest][::-1]:
        if is_too_far(lags[start - 1], start):
            break
        start = edge
    wrong[:start] = wrong[end:] = True
    return wrong


def repeats(path: AnimalPath) -> np.ndarray:
    """Mark, of fixes that share a time, all but the one that lies best between the fixes around them."""
    repeated = np.append(False, path.lags == 0)
    if not repeated.any():
        return repeated
    firsts, moment = np.flatnonzero(~repeated), np.cumsum(~repeated) - 1
    shared = np.flatnonzero(repeated | np.append(repeated[1:], False))
    detour = np.zeros(len(shared))
    for side in -1, 1:
        beside = firsts[(moment[shared] + side).clip(0, len(firsts) - 1)]
        detour += (moment[beside] != moment[shared]) * path.distance(shared, beside)
    ranked = shared[np.lexsort((detour, moment[shared]))]
    repeated[ranked] = np.append(False, np.diff(moment[ranked]) == 0)
    return repeated
